#include "nn/checkpoint.hpp"

#include <algorithm>
#include <utility>

#include "nn/history.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/nn/activations.hpp"
#include "reion/nn/dropout.hpp"
#include "reion/nn/image_layers.hpp"
#include "reion/nn/safetensors.hpp"

namespace reion::nn {
namespace {

constexpr auto version_key = "reion_checkpoint_version";
constexpr auto version = "1";

std::string shown(Size2d size) { return join(' ', size.height, 'x', size.width); }

template <class Pool>
std::string window_of(const Pool& pool) {
  return shown(pool.kernel_size) + shown(pool.stride.value_or(pool.kernel_size)) +
         shown(pool.padding);
}

/// What sets a built-in layer apart from others with the same shapes.
std::string settings_of(const AnyLayer& layer) {
  if (layer.as<Relu>() != nullptr) return " Relu";
  if (layer.as<Tanh>() != nullptr) return " Tanh";
  if (layer.as<Sigmoid>() != nullptr) return " Sigmoid";
  if (layer.as<AdaptiveMaxPool2d>() != nullptr) return " AdaptiveMaxPool2d";
  if (layer.as<AdaptiveAvgPool2d>() != nullptr) return " AdaptiveAvgPool2d";
  if (const auto* it = layer.as<LeakyRelu>()) return join(" LeakyRelu ", it->negative_slope);
  if (const auto* it = layer.as<Elu>()) return join(" Elu ", it->alpha);
  if (const auto* it = layer.as<Dropout>()) return join(" Dropout ", it->p);
  if (const auto* it = layer.as<BatchNorm2d>())
    return join(" BatchNorm2d ", it->eps, ' ', it->momentum);
  if (const auto* it = layer.as<MaxPool2d>()) return " MaxPool2d" + window_of(*it);
  if (const auto* it = layer.as<AvgPool2d>())
    return join(" AvgPool2d", window_of(*it), ' ', it->count_include_pad);
  if (const auto* it = layer.as<Conv2d>())
    return " Conv2d" + shown(it->stride) + shown(it->padding) + shown(it->dilation);
  return "";
}

std::map<std::string, std::string> identity_of(const Network& network, const SampleSource& training,
                                               const TrainingOptions& options) {
  std::map<std::string, std::string> identity{
      {"batch_size", join(options.batch_size)},
      {"seed", join(options.seed)},
      {"number of training samples", join(training.count)},
      {"number of validation samples", join(options.validation ? options.validation->count : 0)},
      {"optimizer's state_size", join(options.optimizer.state_size)},
      {"target shape", join(training.target_shape)},
      {"network's depth", join(network.stages().size())}};
  for (const Network::Stage& stage : network.stages()) {
    std::string text =
        join(stage.input_shape, " to ", stage.output_shape, settings_of(stage.layer));
    for (const Parameter& parameter :
         std::span(network.parameters()).subspan(stage.first_parameter, stage.parameter_count)) {
      text += join(", ", parameter.name, ' ', parameter.values.shape());
    }
    identity["network's layer " + stage.name] = text;
  }
  return identity;
}

/// The means and then the deviations.
Tensor tensor_of(const Scaling& scaling) {
  Tensor tensor({std::ssize(scaling.mean) + std::ssize(scaling.deviation)});
  std::ranges::copy(scaling.deviation, std::ranges::copy(scaling.mean, tensor.begin()).out);
  return tensor;
}

/// One character to an element, since a long history would not fit in the file's header.
Tensor tensor_of(const std::string& text) {
  Tensor tensor({std::ssize(text)});
  std::ranges::copy(text, tensor.begin());
  return tensor;
}

std::string text_of(const Tensor& tensor) {
  std::string text;
  for (const float code : tensor) text += code > 0 && code < 128 ? static_cast<char>(code) : '?';
  return text;
}

std::map<std::string, Tensor> scalings_of(const Model& model) {
  return {{"input_scaling", tensor_of(model.input_scaling)},
          {"output_scaling", tensor_of(model.output_scaling)}};
}

/// Calls `visit(name in the file, tensor)`.
template <class State, class Visit>
void for_each_tensor(State& state, const Visit& visit) {
  for (auto& parameter : state.parameters) visit("last." + parameter.name, parameter.values);
  for (auto& parameter : state.best_parameters) visit("best." + parameter.name, parameter.values);
  if (state.optimizer.size() > 0) visit("optimizer", state.optimizer);
}

}  // namespace

Checkpoint::Checkpoint(const Model& model, const SampleSource& training,
                       const TrainingOptions& options)
    : model_(&model), options_(&options), identity_(identity_of(model.network, training, options)) {
  require_writable(options.checkpoint);
}

void Checkpoint::resume(TrainingState& state) {
  if (!std::filesystem::exists(options_->checkpoint)) return;
  TensorFile file = read_safetensors(options_->checkpoint);
  const std::string name = "the checkpoint " + options_->checkpoint.string();
  constexpr auto advice = ": remove it, or choose another path, to start afresh";
  require(file.metadata.contains(version_key), options_->checkpoint.string(),
          " is not a training checkpoint");
  require(file.metadata[version_key] == version, name, " has format version ",
          file.metadata[version_key], ", but this library reads version ", version);
  for (const auto& [key, value] : identity_) {
    const std::string& saved = file.metadata[key];
    require(saved == value, name, " is of another run, whose ", key, " is ",
            saved.empty() ? "absent" : saved, " and not ", value, advice);
  }
  for (const auto& [key, scaling] : scalings_of(*model_)) {
    require(file.tensors[key] == scaling, name, " is of a run with another ", key,
            ", as from other samples", advice);
  }
  auto history = parse_history(text_of(file.tensors["history"]));
  require(history.has_value(), name, " has a damaged history", advice);
  require(std::ssize(*history) <= options_->epochs, "epochs is ", options_->epochs, ", but ", name,
          " already holds ", history->size(), advice);
  for_each_tensor(state, [&](const std::string& key, Tensor& tensor) {
    Tensor& saved = file.tensors[key];
    require(saved.shape() == tensor.shape(), name, " lacks ", key, " of shape ", tensor.shape(),
            advice);
    if (key != "optimizer") require_finite(join(name, ", in ", key), saved);
    tensor = std::move(saved);
  });
  state.history = std::move(*history);
  saved_epochs_ = std::ssize(state.history);
}

void Checkpoint::save(const TrainingState& state) {
  if (std::ssize(state.history) == saved_epochs_) return;
  TensorFile file{.tensors = scalings_of(*model_), .metadata = identity_};
  file.metadata[version_key] = version;
  file.tensors["history"] = tensor_of(history_csv(state.history));
  for_each_tensor(
      state, [&](const std::string& key, const Tensor& tensor) { file.tensors[key] = tensor; });
  write_safetensors(options_->checkpoint, file);
  saved_epochs_ = std::ssize(state.history);
  saved_at_ = Clock::now();
}

bool Checkpoint::due() const {
  return std::chrono::duration<double>(Clock::now() - saved_at_).count() >=
         options_->checkpoint_interval_seconds;
}

}  // namespace reion::nn

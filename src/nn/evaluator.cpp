#include "reion/nn/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "nn/image/stack.hpp"

namespace reion::nn {
namespace {

constexpr std::string_view inputs_name = "the network's inputs";

/// The share of these stages in a list with one entry for each parameter.
template <class List>
auto own(List& list, std::span<const Network::Stage> stages) {
  const std::size_t first = stages.front().first_parameter;
  return std::span(list).subspan(
      first, stages.back().first_parameter + stages.back().parameter_count - first);
}

}  // namespace

Evaluator::Evaluator(const Network& network, const Workspace& workspace, Precision precision)
    : network_(&network), workspace_(&workspace), precision_(precision), input_gradients_(2) {
  require(is_supported(precision),
          "bf16 needs a processor with AVX-512 BF16 or AMX, and this one has neither: use fp32");
  for (std::span rest(network.stages()); !rest.empty();) {
    const std::size_t fused = ImageStack::run_length(rest);
    Step& step = steps_.emplace_back(Step{.stages = rest.first(std::max<std::size_t>(fused, 1))});
    if (fused > 0) step.images = std::make_unique<ImageStack>(step.stages);
    rest = rest.subspan(step.stages.size());
  }
  for (const Parameter& parameter : network.parameters()) {
    next_values_.push_back(parameter.trainable ? Tensor() : parameter.values);
  }
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

ConstView Evaluator::forward(ConstView inputs, Mode mode, std::uint64_t seed) {
  inputs_ = {};
  require_batch_shape(inputs_name, inputs, network_->input_shape());
  rows_.clear();
  return run(inputs, mode, seed);
}

ConstView Evaluator::forward(ConstView samples, std::span<const Index> rows, Mode mode,
                             std::uint64_t seed) {
  inputs_ = {};
  require_batch_shape(inputs_name, samples, network_->input_shape());
  for (const Index row : rows) {
    require(row >= 0 && row < samples.shape()[0], "there is no sample ", row, " among ",
            samples.shape()[0]);
  }
  if (steps_.front().images && !rows.empty()) {
    rows_.assign(rows.begin(), rows.end());
    return run(samples, mode, seed);
  }
  gathered_.resize(network_->input_shape().batched(std::ssize(rows)));
  for (float* next = gathered_.data(); const Index row : rows) {
    next = std::ranges::copy(samples.rows(row, 1), next).out;
  }
  return forward(gathered_, mode, seed);
}

ConstView Evaluator::run(ConstView inputs, Mode mode, std::uint64_t seed) {
  const Index batch_size = rows_.empty() ? inputs.shape()[0] : std::ssize(rows_);
  require(batch_size > 0, "a batch needs at least one sample");
  // Image layers look at their input as they read it, which saves a pass over memory.
  if (!steps_.front().images) require_finite(inputs_name, inputs);
  select_plan(batch_size);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    Step& step = steps_[i];
    step.output.resize(step.stages.back().output_shape.batched(batch_size));
    const Forward pass{.input = i == 0 ? inputs : input_of(i),
                       .output = step.output,
                       .parameters = own(network_->parameters(), step.stages),
                       .training = mode == Mode::training,
                       .next_values = own(next_values_, step.stages),
                       .seed = mode == Mode::training ? RandomStream(seed, i)() : 0,
                       .precision = precision_,
                       .workspace = *workspace_};
    if (!step.images) {
      plans_.front().kernels[i]->forward(pass);
    } else if (i > 0) {
      step.images->forward(pass);
    } else if (!step.images->forward(pass, rows_)) {
      require_finite(inputs_name, inputs);
    }
  }
  inputs_ = inputs;
  mode_ = mode;
  return steps_.back().output;
}

void Evaluator::backward(ConstView output_gradient, Gradients wanted) {
  require(!inputs_.empty(), "a backward pass needs a forward pass before it");
  const Extents& shape = steps_.back().output.shape();
  require(output_gradient.shape() == shape, "the output gradient has shape ",
          output_gradient.shape(), ", but the outputs have ", shape);
  while (parameter_gradients_.size() < network_->parameters().size()) {
    const Parameter& parameter = network_->parameters()[parameter_gradients_.size()];
    parameter_gradients_.emplace_back(parameter.values.shape());
  }
  for (std::size_t i = steps_.size(); i-- > 0;) {
    const Step& step = steps_[i];
    const bool wants_input_gradient = i > 0 || wanted != Gradients::of_parameters;
    Tensor& input_gradient = input_gradients_[i % 2];
    // A batch of images can take most of the memory, and a built-in layer writes nothing unasked.
    const bool unused = step.images && !wants_input_gradient;
    if (!unused) input_gradient.resize(step.stages.front().input_shape.batched(shape[0]));
    const Backward pass{.input = input_of(i),
                        .output = step.output,
                        .output_gradient = output_gradient,
                        .input_gradient = input_gradient,
                        .parameters = own(network_->parameters(), step.stages),
                        .parameter_gradients = own(parameter_gradients_, step.stages),
                        .wants_input_gradient = wants_input_gradient,
                        .wants_parameter_gradients = wanted != Gradients::of_inputs,
                        .workspace = *workspace_};
    if (step.images) {
      step.images->backward(pass);
    } else {
      plans_.front().kernels[i]->backward(pass);
    }
    output_gradient = input_gradient;
  }
}

void Evaluator::update_statistics(Network& network) const {
  require(&network == network_, "the statistics are those of another network");
  require(!inputs_.empty() && mode_ == Mode::training,
          "statistics need a forward pass in training before them");
  for (std::size_t i = 0; i < next_values_.size(); ++i) {
    std::ranges::copy(next_values_[i], network.parameter(i).begin());
  }
}

void Evaluator::select_plan(Index batch_size) {
  // Training needs three: the full batch, and the short last ones of training and of validation.
  constexpr std::size_t most_plans = 8;
  auto plan = std::ranges::find(plans_, batch_size, &Plan::batch_size);
  if (plan == plans_.end()) {
    Plan made{.batch_size = batch_size};
    for (const Step& step : steps_) {
      const Network::Stage& stage = step.stages.front();
      made.kernels.push_back(step.images ? nullptr
                                         : std::make_unique<AnyKernel>(stage.layer.prepare(
                                               stage.input_shape.batched(batch_size))));
    }
    if (plans_.size() == most_plans) plans_.pop_back();
    plan = plans_.insert(plans_.end(), std::move(made));
  }
  std::rotate(plans_.begin(), plan, plan + 1);
}

ConstView Evaluator::input_of(std::size_t step) const {
  return step == 0 ? inputs_ : ConstView(steps_[step - 1].output);
}

}  // namespace reion::nn

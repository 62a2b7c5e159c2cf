/// The cases of network_cases.json, which peers/torch_cases.py reads too and describes.

#include <filesystem>

#include "cases.hpp"
#include "reion/core/json.hpp"
#include "reion/nn/architecture.hpp"
#include "reion/nn/predictor.hpp"
#include "reion/nn/train.hpp"

namespace reion::bench {
namespace {

/// As for the peer: one to warm up, and two more.
constexpr std::size_t min_repeats = 3;

Json read_description(const std::filesystem::path& name) {
  return read_json(REION_BENCHMARKS / name);
}

nn::Precision precision_of(const Json& entry) {
  return entry.value("bf16", false) ? nn::Precision::bf16 : nn::Precision::fp32;
}

nn::Tensor noise(const nn::Extents& shape, std::uint64_t seed) {
  nn::Tensor values(shape);
  RandomStream random(seed);
  for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
  return values;
}

/// Each repeat is an epoch of one call to `train`, so only the first pays for plans and buffers.
std::vector<double> time_epochs(nn::Model& model, const nn::Samples& samples, const Json& entry,
                                const Workspace& workspace) {
  Stopwatch watch;
  nn::TrainingOptions options;
  options.epochs = 1'000'000;  // The stopwatch ends it long before.
  options.batch_size = entry.at("batch_size").get<Index>();
  options.precision = precision_of(entry);
  options.on_epoch = [&](const nn::Epoch& /*epoch*/) {
    watch.lap();
    return !watch.has(min_repeats, case_seconds);
  };
  std::ignore = nn::train(model, samples, options, workspace);
  return watch.seconds();
}

/// Each repeat is the mean of `calls` predictions.
std::vector<double> time_predictions(const nn::Model& model, nn::ConstView inputs,
                                     nn::MutableView outputs, Index calls,
                                     const Workspace& workspace) {
  nn::Predictor predictor(model, workspace);
  const auto predict = [&] {
    for (Index call = 0; call < calls; ++call) predictor.predict(inputs, outputs);
  };
  std::vector<double> seconds = time_calls(predict, min_repeats, case_seconds);
  for (double& repeat : seconds) repeat /= static_cast<double>(calls);
  return seconds;
}

SelfTimed prepare(const Json& entry, const Workspace& workspace) {
  nn::Extents shape;
  for (const Json& length : entry.at("inputs")) shape.append(length.get<Index>());
  const Json layers =
      read_description(join("networks/", entry.at("network").get<std::string>(), ".json"));
  nn::Model model{nn::read_network(layers, shape.sample())};
  nn::Tensor outputs = noise(model.network.output_shape().batched(shape[0]), 2);
  return {[entry, &workspace, model = std::move(model), inputs = noise(shape, 1),
           outputs = std::move(outputs)]() mutable {
    return entry.at("task") == "train"
               ? time_epochs(model, {.inputs = inputs, .targets = outputs}, entry, workspace)
               : time_predictions(model, inputs, outputs, entry.value("calls", 1), workspace);
  }};
}

}  // namespace

void add_network_cases(Cases& all) {
  const Json table = read_description("network_cases.json");
  for (const auto& item : table.items()) {
    const Json& entry = item.value();
    all.push_back(
        {.name = item.key(),
         .setup = [entry](Workspace& workspace) { return prepare(entry, workspace); },
         .obstacle = nn::is_supported(precision_of(entry)) ? "" : "this processor has no bf16"});
  }
}

}  // namespace reion::bench

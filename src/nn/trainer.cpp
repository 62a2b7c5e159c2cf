#include "nn/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "nn/kernels.hpp"

namespace reion::nn {
namespace {

/// Checks the samples' shapes, and returns the scaling of their targets.
Scaling checked_target_scaling(const Model& model, const SampleSource& training,
                               const TrainingOptions& options) {
  const Extents& outputs = model.network.output_shape();
  const auto* mixture = options.loss.target<GaussianMixtureLoss>();
  Extents targets = training.target_shape;
  if (mixture != nullptr) targets = {MixtureLayout::of(outputs, mixture->components).targets};
  if (options.loss.target<MeanSquaredError>() != nullptr || options.loss.target<Huber>() != nullptr)
    targets = outputs;
  require_samples("training", training, model.network.input_shape(), targets);
  if (options.validation)
    require_samples("validation", *options.validation, model.network.input_shape(), targets);

  if (mixture != nullptr) return mixture_target_scaling(model.output_scaling, mixture->components);
  if (targets == outputs) return model.output_scaling;
  require(model.output_scaling.is_identity(), "the outputs have shape ", outputs,
          " and the targets ", targets,
          ", so the model's output scaling cannot apply to both, and must be the identity");
  return Scaling::identity(targets);
}

Index count_batches(const Network& network, Index samples, Index batch_size) {
  const Index full = samples / batch_size;
  const Index left = samples % batch_size;
  // One sample's statistics are poor, and those of one pixel do not exist.
  const bool merges =
      left == 1 && full > 0 && !std::ranges::all_of(network.parameters(), &Parameter::trainable);
  return left == 0 || merges ? full : full + 1;
}

constexpr auto advice = ": try a lower learning rate, or standardise the samples";

}  // namespace

Trainer::Trainer(Model& model, const SampleSource& training, const TrainingOptions& options,
                 const Workspace& workspace)
    : network_(&model.network),
      training_(&training),
      options_(&options),
      workspace_(&workspace),
      batches_(training, model.input_scaling, checked_target_scaling(model, training, options),
               options.augmentation, workspace),
      evaluator_(model.network, workspace, options.precision),
      optimizer_(options.optimizer, model.network),
      batches_per_epoch_(count_batches(model.network, training.count, options.batch_size)) {}

Epoch Trainer::run_epoch(Index number, const std::function<void()>& after_batch) {
  Epoch epoch{.number = number, .rate_factor = options_->schedule(number - 1, options_->epochs)};
  require(epoch.rate_factor >= 0 && std::isfinite(epoch.rate_factor),
          "the schedule's factor in epoch ", number, " is ", epoch.rate_factor,
          ", but must be finite and not negative");

  // Streams counted from the top cannot meet those of the layers, which may have the same seed.
  RandomStream random(options_->seed, ~static_cast<std::uint64_t>(number));
  // Fisher and Yates's shuffle, since `std::shuffle` differs between standard libraries.
  put_in_order(training_->count);
  for (Index i = training_->count - 1; i > 0; --i)
    std::swap(order_[i], order_[random.below(i + 1)]);

  Batches::Request request{.name = "training",
                           .source = *training_,
                           .mode = Mode::training,
                           .augmentation_seed = random()};
  std::span<const Index> rest = order_;
  for (Index batch = 1; batch <= batches_per_epoch_; ++batch) {
    request.rows = batch < batches_per_epoch_ ? rest.first(options_->batch_size) : rest;
    request.dropout_seed = random();
    rest = rest.subspan(request.rows.size());
    epoch.training_loss += summed_loss(request, batch, number);
    evaluator_.backward(gradient_, Gradients::of_parameters);
    evaluator_.update_statistics(*network_);
    optimizer_.update(evaluator_.parameter_gradients(), (number - 1) * batches_per_epoch_ + batch,
                      epoch.rate_factor, *workspace_);
    after_batch();
  }
  epoch.training_loss /= static_cast<double>(training_->count);

  // No loss has yet seen the last step, and a ReLU can hide a NaN from every one.
  for (const Parameter& parameter : network_->parameters()) {
    if (kernels::all_finite(parameter.values.data(), parameter.values.size())) continue;
    throw Divergence(join("training diverged in epoch ", number, ", in ", parameter.name, advice));
  }
  if (options_->validation) epoch.validation_loss = validation_loss(*options_->validation, number);
  return epoch;
}

double Trainer::summed_loss(const Batches::Request& request, Index batch, Index epoch) {
  const ConstView outputs = batches_.forward(request, evaluator_);
  gradient_.resize(outputs.shape());
  const double loss = options_->loss(outputs, batches_.targets(), gradient_);
  if (!std::isfinite(loss)) {
    throw Divergence(join("the ", request.name, " loss is ", loss, " in batch ", batch,
                          " of epoch ", epoch, advice));
  }
  return loss * static_cast<double>(request.rows.size());
}

double Trainer::validation_loss(const SampleSource& samples, Index epoch) {
  put_in_order(samples.count);
  double sum = 0;
  std::span<const Index> rest = order_;
  for (Index batch = 1; !rest.empty(); ++batch) {
    const auto rows = rest.first(std::min(options_->batch_size, std::ssize(rest)));
    rest = rest.subspan(rows.size());
    sum += summed_loss({.name = "validation", .source = samples, .rows = rows}, batch, epoch);
  }
  return sum / static_cast<double>(samples.count);
}

void Trainer::put_in_order(Index count) {
  if (order_.capacity() < static_cast<std::size_t>(count)) {
    require_memory("the order of the samples", static_cast<double>(count) * sizeof(Index));
  }
  order_.resize(count);
  std::iota(order_.begin(), order_.end(), 0);
}

}  // namespace reion::nn

#include "reion/nn/samples.hpp"

#include <algorithm>

#include "nn/kernels.hpp"

namespace reion::nn {

Samples::operator SampleSource() const {
  return {.count = count(),
          .input_shape = inputs.shape().sample(),
          .target_shape = targets.shape().sample(),
          .read =
              [samples = *this](Index sample, MutableView input, MutableView target) {
                std::ranges::copy(samples.inputs.rows(sample, 1), input.begin());
                std::ranges::copy(samples.targets.rows(sample, 1), target.begin());
              },
          .in_memory = *this};
}

void SampleSource::read_finite(std::string_view name, Index sample, MutableView input,
                               MutableView target) const {
  read(sample, input, target);
  if (kernels::all_finite(input.data(), input.size()) &&
      kernels::all_finite(target.data(), target.size()))
    return;
  require_finite(join("the input of ", name, " sample ", sample), input);
  require_finite(join("the target of ", name, " sample ", sample), target);
}

void require_samples(std::string_view name, const SampleSource& samples, const Extents& input_shape,
                     const Extents& target_shape) {
  require(samples.count > 0, "there are no ", name, " samples");
  const std::string inputs = join("the ", name, " inputs");
  const std::string targets = join("the ", name, " targets");
  require(target_shape.rank() > 0 && target_shape.size() > 0, targets, " have shape ",
          samples.target_shape.batched(samples.count),
          ", but need an axis of samples and at least one column");
  if (const auto& held = samples.in_memory) {
    require_batch(inputs, held->inputs, input_shape);
    require_batch(targets, held->targets, target_shape);
    require(held->targets.shape()[0] == held->count(), "there are ", held->count(), ' ', name,
            " inputs, but ", held->targets.shape()[0], " targets");
    require(samples.count == held->count(), "the count of ", name, " samples is ", samples.count,
            ", but ", held->count(), " are in memory");
  } else {
    require(samples.read != nullptr, "the ", name, " samples have no function to read them");
  }
  require(samples.input_shape == input_shape, inputs, " each have shape ", samples.input_shape,
          ", but need ", input_shape);
  require(samples.target_shape == target_shape, targets, " each have shape ", samples.target_shape,
          ", but need ", target_shape);
}

}  // namespace reion::nn

#include "nn/batches.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace reion::nn {
namespace {

/// The last two axes.
Extents image_of(const Extents& shape) {
  return shape.rank() < 2 ? shape : Extents{shape[shape.rank() - 2], shape[shape.rank() - 1]};
}

Symmetry draw_symmetry(const Augmentation& augmentation, const Extents& image,
                       RandomStream& random) {
  Symmetry symmetry{.height = image[0], .width = image[1]};
  if (augmentation.rotations) {
    const Index quarter_turns = image[0] == image[1] ? random.below(4) : 2 * random.below(2);
    symmetry.transposes = quarter_turns % 2 == 1;
    symmetry.reverses_rows = quarter_turns >= 2;
    symmetry.reverses_columns = quarter_turns == 1 || quarter_turns == 2;
  }
  if (augmentation.flips) {
    symmetry.reverses_rows ^= random.below(2) == 1;
    symmetry.reverses_columns ^= random.below(2) == 1;
  }
  const auto first = [&](Index size, bool reversed) {
    if (augmentation.shifts) return random.below(size);
    return reversed ? size - 1 : 0;
  };
  symmetry.first_row = first(image[0], symmetry.reverses_rows);
  symmetry.first_column = first(image[1], symmetry.reverses_columns);
  return symmetry;
}

}  // namespace

Batches::Side::Side(std::string_view name, const Extents& sample_shape, Scaling sample_scaling)
    : shape(sample_shape),
      size(shape.size()),
      scaling(std::move(sample_scaling)),
      scales(!scaling.is_identity()) {
  require(std::ssize(scaling.mean) == shape[0] && std::ssize(scaling.deviation) == shape[0], "the ",
          name, " scaling has ", scaling.mean.size(), " means and ", scaling.deviation.size(),
          " deviations, but samples of shape ", shape, " need ", shape[0]);
}

void Batches::Side::place(const float* from, Index slot, const Symmetry* symmetry,
                          bool with_scaling) {
  float* const to = batch.data() + slot * size;
  const bool unscaled = scales && with_scaling;
  if (symmetry != nullptr && moves) {
    // With two axes the scaling runs along the image's rows, and has to follow the move.
    const bool fused = unscaled && shape.rank() > 2;
    const Index pixels = symmetry->height * symmetry->width;
    for (Index first = 0; first < size; first += pixels) {
      const Index channel = first / (size / shape[0]);
      move_image(*symmetry, from + first, to + first, fused ? scaling.mean[channel] : 0,
                 fused ? scaling.deviation[channel] : 1);
    }
    if (fused) return;
    from = to;
  }
  if (unscaled) {
    scale_samples(ScalingMap::apply, scaling, from, to, 1, size);
  } else if (from != to) {
    std::copy_n(from, size, to);
  }
}

Batches::Batches(const SampleSource& samples, Scaling input_scaling, Scaling target_scaling,
                 const Augmentation& augmentation, const Workspace& workspace)
    : inputs_("input", samples.input_shape, std::move(input_scaling)),
      targets_("output", samples.target_shape, std::move(target_scaling)),
      augmentation_(&augmentation),
      workspace_(&workspace) {
  if (!augmentation.moves_pixels()) return;
  require(inputs_.shape.rank() >= 2,
          "flips, rotations and shifts need images, but each input has shape ", inputs_.shape);
  inputs_.moves = true;
  targets_.moves = image_of(targets_.shape) == image_of(inputs_.shape);
  require(targets_.moves || targets_.shape.rank() < 3,
          "flips, rotations and shifts cannot move targets of shape ", targets_.shape,
          " with inputs of shape ", inputs_.shape, ": their last two axes must be equal");
}

ConstView Batches::forward(const Request& request, Evaluator& evaluator) {
  const Index count = std::ssize(request.rows);
  const auto& held = request.source.in_memory;
  targets_.batch.resize(targets_.shape.batched(count));
  if (held && !inputs_.scales && !augments(request)) {
    for (Index slot = 0; slot < count; ++slot) {
      targets_.place(&held->targets[request.rows[slot] * targets_.size], slot, nullptr, true);
    }
    return evaluator.forward(held->inputs, request.rows, request.mode, request.dropout_seed);
  }
  inputs_.batch.resize(inputs_.shape.batched(count));
  if (held) {
    load_from_memory(request, *held);
  } else {
    load_by_reading(request);
  }
  return evaluator.forward(inputs_.batch, request.mode, request.dropout_seed);
}

template <class Visit>
void Batches::for_slots(const Request& request, Index first, Index count,
                        const Visit& visit) const {
  const bool hooked = augments(request) && augmentation_->hook;
  if (!hooked && count * (inputs_.size + targets_.size) < 65536) {
    for (Index slot = first; slot < first + count; ++slot) visit(slot);
    return;
  }
  const auto task = [&](Index index, int /*thread*/) { visit(first + index); };
  workspace_->parallel_for(count, std::cref(task));
}

void Batches::load_from_memory(const Request& request, const Samples& samples) {
  const Index count = std::ssize(request.rows);
  for_slots(request, 0, count, [&](Index slot) {
    // Shuffled rows of a table are too short for the processor to foresee.
    if (constexpr Index ahead = 4; slot + ahead < count) {
      const Index row = request.rows[slot + ahead];
      __builtin_prefetch(&samples.targets[row * targets_.size]);
      for (Index i = 0; i < std::min<Index>(inputs_.size, 512); i += 16) {
        __builtin_prefetch(&samples.inputs[row * inputs_.size + i]);
      }
    }
    const Index row = request.rows[slot];
    finish(request, slot, &samples.inputs[row * inputs_.size],
           &samples.targets[row * targets_.size]);
  });
}

void Batches::load_by_reading(const Request& request) {
  const Index count = std::ssize(request.rows);
  // Samples are read in groups of about 1 MB, which are finished while they are in cache.
  const Index group =
      std::min(count, std::max<Index>(workspace_->threads(), (Index{1} << 18U) / inputs_.size));
  const bool stages = augments(request) && inputs_.moves;
  if (stages) {
    inputs_.staged.resize(inputs_.shape.batched(group));
    targets_.staged.resize(targets_.shape.batched(group));
  }
  const auto landing = [&](Side& side, Index slot) {
    return stages ? side.sample(side.staged, slot % group) : side.sample(side.batch, slot);
  };
  for (Index first = 0; first < count; first += group) {
    const Index end = std::min(first + group, count);
    for (Index slot = first; slot < end; ++slot) {
      request.source.read_finite(request.name, request.rows[slot], landing(inputs_, slot),
                                 landing(targets_, slot));
    }
    for_slots(request, first, end - first, [&](Index slot) {
      finish(request, slot, landing(inputs_, slot).data(), landing(targets_, slot).data());
    });
  }
}

void Batches::finish(const Request& request, Index slot, const float* input, const float* target) {
  if (augments(request)) {
    RandomStream random(request.augmentation_seed, request.rows[slot]);
    const Symmetry symmetry =
        inputs_.moves ? draw_symmetry(*augmentation_, image_of(inputs_.shape), random) : Symmetry{};
    const auto& hook = augmentation_->hook;
    inputs_.place(input, slot, &symmetry, !hook);
    targets_.place(target, slot, &symmetry, !hook);
    if (!hook) return;
    const MutableView own_input = inputs_.sample(inputs_.batch, slot);
    const MutableView own_target = targets_.sample(targets_.batch, slot);
    hook(own_input, own_target, random);
    require_finite("an input that the augmentation's hook changed", own_input);
    require_finite("a target that the augmentation's hook changed", own_target);
    input = own_input.data();
    target = own_target.data();
  }
  inputs_.place(input, slot, nullptr, true);
  targets_.place(target, slot, nullptr, true);
}

bool Batches::augments(const Request& request) const {
  return request.mode == Mode::training && (inputs_.moves || augmentation_->hook);
}

}  // namespace reion::nn

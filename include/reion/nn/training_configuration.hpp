#pragma once

#include "reion/core/section.hpp"
#include "reion/nn/train.hpp"

namespace reion::nn {

/// Reads epochs, batch_size, seed, patience, keep_best, precision, loss, optimizer, schedule and
/// augmentation, and refuses impossible values. Other keys of `section` are left to the caller.
[[nodiscard]] TrainingOptions read_training_options(Section& section);

}  // namespace reion::nn

#pragma once

#include <filesystem>

#include "reion/learning/input_rule.hpp"

namespace reion {

/// A .npy array or text table with a sample for each index along axis 0. A vector is one column.
[[nodiscard]] nn::Tensor read_batch(const std::filesystem::path& path);

/// Takes each sample of a batch through the rule's steps.
[[nodiscard]] nn::Tensor apply_to_batch(const InputRule& rule, nn::ConstView batch,
                                        const Workspace& workspace);

}  // namespace reion

#pragma once

#include <filesystem>
#include <span>

#include "reion/learning/estimator.hpp"
#include "reion/learning/examples.hpp"

namespace reion {

struct FitOptions {
  /// Holds checkpoints, and gets `history.csv`; empty for neither. A run resumes from there if its
  /// recipe, but for the epochs, and its `data` are those that made them, and otherwise starts
  /// afresh.
  std::filesystem::path folder;
  Json data;
  /// Counts the batches of each member in turn.
  Progress progress;
};

/// Trains the recipe's networks. The error bars are those of `validation`, which may have no
/// samples.
[[nodiscard]] Estimator fit(const Recipe& recipe, const nn::SampleSource& training,
                            const nn::SampleSource& validation, const FitOptions& options,
                            const Workspace& workspace);

/// The same on parts of data sets, which must agree in what the input means.
[[nodiscard]] Estimator fit(const Recipe& recipe, std::span<const Split> mix, FitOptions options,
                            const Workspace& workspace);

[[nodiscard]] Outcomes test(const Estimator& estimator, const Recipe& recipe,
                            const Selection& selection, const Workspace& workspace);

/// Tells one choice of samples, or one description, from another.
[[nodiscard]] std::uint64_t fingerprint(const Selection& selection);
[[nodiscard]] std::uint64_t fingerprint(const Json& description);

}  // namespace reion

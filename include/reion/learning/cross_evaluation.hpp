#pragma once

/// Does a network survive a simulator that it has not met? Any recipe, on any data sets.

#include <filesystem>
#include <span>
#include <vector>

#include "reion/learning/fit.hpp"

namespace reion {

/// The places, in the list of data sets, of those that a network is trained on.
using Mix = std::vector<std::size_t>;

/// Every choice of `size` among `sets`, in order.
[[nodiscard]] std::vector<Mix> mixes_of(std::size_t sets, std::size_t size);

struct MixResult {
  Mix mix;
  /// On each set's test samples, and on its validation samples.
  std::vector<Outcomes> test;
  std::vector<Outcomes> validation;
  /// Of each target.
  std::vector<double> training_mean;
  double seconds = 0;

  [[nodiscard]] bool includes(std::size_t set) const { return std::ranges::count(mix, set) > 0; }
  /// On one set's test samples: the mean squared error, and that of always giving the training
  /// mean.
  [[nodiscard]] double mse(std::size_t set, std::size_t target = 0) const;
  [[nodiscard]] double guess_mse(std::size_t set, std::size_t target = 0) const;
};

/// Means of a result's entries over the sets that its mix lacks, or has, and then over results.
struct TransferSummary {
  double out_of_distribution_mse = 0;
  double in_distribution_mse = 0;
  double guess_out_of_distribution_mse = 0;
  double guess_in_distribution_mse = 0;

  [[nodiscard]] static TransferSummary of(std::span<const MixResult> results,
                                          std::size_t target = 0);
};

class CrossEvaluation {
 public:
  /// Each mix has `samples` training samples, in equal parts from its sets; 0 takes as many as
  /// the smallest set has. Its validation samples are cut in the same way. With a `folder`,
  /// finished mixes are kept there, and a killed one resumes.
  CrossEvaluation(std::vector<Split> splits, Index samples, std::filesystem::path folder = {});

  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  [[nodiscard]] std::vector<Split> parts_of(const Mix& mix) const;

  /// Trains on the mix, and scores on every set.
  [[nodiscard]] MixResult run(const Recipe& recipe, const Mix& mix, const Workspace& workspace,
                              const Progress& progress = {}) const;
  /// A result for each set, trained on all the others.
  [[nodiscard]] std::vector<MixResult> leave_one_out(const Recipe& recipe,
                                                     const Workspace& workspace,
                                                     const Progress& progress = {}) const;

  /// The networks of `run`, from the folder if they are there.
  [[nodiscard]] Estimator estimator(const Recipe& recipe, const Mix& mix,
                                    const Workspace& workspace,
                                    const Progress& progress = {}) const;

 private:
  [[nodiscard]] std::filesystem::path folder_of(const Recipe& recipe, const Mix& mix) const;

  std::vector<Split> splits_;
  Index samples_;
  std::filesystem::path folder_;
};

/// The validation outcomes of each result on those of the sets `among` that its mix lacks, pooled.
[[nodiscard]] Outcomes left_out_outcomes(std::span<const MixResult> results, const Mix& among);

}  // namespace reion

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "reion/datasets/data_set.hpp"
#include "reion/learning/input_rule.hpp"
#include "reion/nn/samples.hpp"

namespace reion {

/// Some rows of a data set, which must outlive it.
struct Selection {
  const DataSet* set = nullptr;
  std::vector<Index> rows;
};

struct Split {
  Selection training;
  Selection validation;
  Selection test;
};

/// Of each data set: a share if below 1, or else a number of samples.
struct SplitSizes {
  double validation = 0.1;
  double test = 0.1;

  [[nodiscard]] static SplitSizes read(Section& section);
  /// The numbers among `samples`. A share that is not 0 gives at least one.
  [[nodiscard]] std::array<Index, 2> of(Index samples) const;
};

/// Splits each set so that no density seed is in two parts, of one set or of several. The parts
/// depend only on the seeds, and have exactly their sizes if no seed is shared. Samples with a
/// label that is not finite are in none.
[[nodiscard]] std::vector<Split> split_by_density(std::span<const DataSet> sets,
                                                  const std::vector<std::string>& labels,
                                                  const SplitSizes& sizes);

/// The selections as inputs and targets, one after the other. They are held in memory if they take
/// under a third of it, and are otherwise read as they are needed.
[[nodiscard]] nn::SampleSource load_examples(std::span<const Selection> selections,
                                             const InputRule& input,
                                             const std::vector<std::string>& labels,
                                             const Workspace& workspace);

/// Tensors as a source that owns them.
[[nodiscard]] nn::SampleSource hold_examples(nn::Tensor inputs, nn::Tensor targets);

[[nodiscard]] nn::Extents extents_of(std::span<const Index> shape);

}  // namespace reion

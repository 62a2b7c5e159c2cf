#pragma once

/// The data sets and recipes that the diversity and robust studies share.

#include "reion/learning/cross_evaluation.hpp"
#include "studies/study.hpp"

namespace reion::study {

inline constexpr std::array simulator_names{"cv", "fs", "mi", "zr"};

/// One of simulators/*.json, at the study's scale.
[[nodiscard]] Json simulator_plan(const Study& study, const std::string& name);

/// One of recipes/*.json, at the study's scale. `observed` gives it the telescope's products.
[[nodiscard]] Recipe recipe_named(const Study& study, const std::string& name,
                                  bool observed = false, std::uint64_t seed = 1);

/// The four sets, made if need be, and split.
class Simulators {
 public:
  explicit Simulators(const Study& study);

  [[nodiscard]] const std::vector<DataSet>& sets() const { return sets_; }
  [[nodiscard]] const CrossEvaluation& evaluation() const { return evaluation_; }
  /// Trains on each mix of `size` sets. The time counts under `stage`.
  [[nodiscard]] std::vector<MixResult> run(const Recipe& recipe, std::size_t size,
                                           const std::string& stage) const;

 private:
  const Study* study_;
  std::vector<DataSet> sets_;
  CrossEvaluation evaluation_;
};

/// "cv+mi"
[[nodiscard]] std::string name_of(const Mix& mix);
[[nodiscard]] std::vector<double> delta_z_of(const DataSet& set);
/// The acceptance of its prior, and the spread of its labels.
[[nodiscard]] Json summary_of(const DataSet& set);

}  // namespace reion::study

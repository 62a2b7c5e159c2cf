#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "reion/datasets/products.hpp"
#include "reion/inference/prior.hpp"

namespace reion {

/// Everything that defines a data set: a simulation's configuration, and the keys of
/// docs/datasets.md. Sample i depends only on these and on i.
class DataSetPlan {
 public:
  static constexpr Index max_count = 100'000'000;

  struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
  };

  explicit DataSetPlan(const Json& json, Registry registry = Registry::built_in());

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] const std::map<std::string, Prior>& priors() const { return priors_; }
  /// The ranges that a sample's labels must lie in.
  [[nodiscard]] const std::map<std::string, Range>& accepted() const { return accepted_; }
  [[nodiscard]] const std::vector<DataProduct>& products() const { return products_; }
  /// With the priors' medians, or where those are impossible, with the keys' own values.
  [[nodiscard]] const Configuration& typical() const { return typical_.value(); }
  /// With every default written out. It makes the same plan.
  [[nodiscard]] const Json& resolved() const { return resolved_; }

  [[nodiscard]] bool shares_densities() const { return densities_ > 0; }
  [[nodiscard]] std::uint64_t density_seed(Index index) const;
  /// For all else that is random in one sample.
  [[nodiscard]] std::uint64_t sample_seed(Index index) const;
  /// Attempts count the draws for one index, from 0.
  [[nodiscard]] NamedValues draw(Index index, Index attempt) const;
  [[nodiscard]] Configuration configuration(const NamedValues& parameters) const;

 private:
  void read_priors(Section& root);
  void read_simulation();
  void read_rule(Section& root);
  void read_products(Section& root);

  Registry registry_;
  Json simulation_;
  Json resolved_;
  std::optional<Configuration> typical_;
  Index count_ = 100;
  bool sobol_ = false;
  /// 0 for a new one in each sample.
  Index densities_ = 0;
  std::map<std::string, Prior> priors_;
  std::map<std::string, Range> accepted_;
  std::vector<DataProduct> products_;
};

}  // namespace reion

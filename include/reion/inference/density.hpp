#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "reion/core/json.hpp"
#include "reion/core/random.hpp"
#include "reion/inference/covariance.hpp"

namespace reion {

/// A smooth density that can follow samples along a thin, curved surface, such as the training set
/// of an emulator when that serves as the prior. Any number of threads can share one.
class GaussianMixtureDensity {
 public:
  struct Component {
    double weight = 1;  ///< In proportion to the others'.
    std::vector<double> mean;
    std::vector<double> covariance;  ///< Row by row.
  };

  explicit GaussianMixtureDensity(std::vector<Component> components);

  /// Fits a table that is stored row by row, by expectation-maximisation. It needs `columns` + 1
  /// rows for each component. None is thinner than 0.001 of a column's standard deviation.
  [[nodiscard]] static GaussianMixtureDensity fit(std::span<const double> rows, Index columns,
                                                  Index components, std::uint64_t seed = 1);

  [[nodiscard]] Index dimensions() const { return std::ssize(components_.front().mean); }
  [[nodiscard]] const std::vector<Component>& components() const { return components_; }

  /// Normalised.
  [[nodiscard]] double log_density(std::span<const double> point) const;
  /// The same, and it writes the share of that density that each component gives.
  double log_density(std::span<const double> point, std::span<double> shares) const;

  [[nodiscard]] std::vector<double> draw(RandomStream& random) const;

  /// The density of the other coordinates, where the last is `value`.
  [[nodiscard]] GaussianMixtureDensity given_last(double value) const;

  /// The round trip keeps every bit.
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] static GaussianMixtureDensity from_json(const Json& json);

 private:
  /// Components are evaluated side by side, in groups of this many.
  static constexpr Index lanes = 8;
  using Lanes = std::array<double, lanes>;

  /// The logarithms of a group's weighted densities.
  [[nodiscard]] Lanes log_terms(Index group, std::span<const double> point) const;

  std::vector<Component> components_;
  double total_weight_ = 0;
  std::vector<Cholesky> factors_;
  /// For each group: its log heights, and then for each row i of L⁻¹, -(L⁻¹ mean)ᵢ and the row's
  /// i + 1 entries.
  std::vector<Lanes> table_;
};

}  // namespace reion

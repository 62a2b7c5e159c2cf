#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// Densities are rounded to levels, 256 for each doubling of 1 + δ: the leading bits of a float.
struct DensityLevel {
  static constexpr float lowest = 0x1p-8F;
  static constexpr float highest = 0x1p16F;
  static constexpr int dropped_bits = 15;
  static constexpr int first = std::bit_cast<std::int32_t>(lowest) >> dropped_bits;
  static constexpr int count = (std::bit_cast<std::int32_t>(highest) >> dropped_bits) - first + 1;

  /// Level 0 is an empty cell.
  template <Real T>
  [[nodiscard]] static constexpr std::int32_t of(T overdensity) {
    const float density = std::min(std::max(static_cast<float>(1 + overdensity), lowest), highest);
    return (std::bit_cast<std::int32_t>(density) >> dropped_bits) - first;
  }

  /// 1 + δ in the middle of a level.
  [[nodiscard]] static constexpr double density(int level) {
    return std::bit_cast<float>(((level + first) << dropped_bits) + (1 << (dropped_bits - 1)));
  }
};

/// How the halos of each mass are shared among the cells of one density field.
class HaloWeights {
 public:
  /// `density` is contiguous.
  template <Real T>
  HaloWeights(Cosmology cosmology, double z, View<const T> density, Workspace& workspace);

  /// For each `DensityLevel`, the halos expected in a cell, where the mean over cells is `mean`.
  /// Levels that no cell has get 0.
  [[nodiscard]] std::vector<float> expected(double mass_msun, double mean) const;

 private:
  struct Level {
    int number;
    /// The share of all cells that are at this level.
    double share;
    double density;
    /// The linear overdensity that evolves to `density`.
    double linear;
  };

  struct Moments {
    double weight = 0;
    double first = 0;
    double second = 0;

    void add(double x, double its_weight) {
      weight += its_weight;
      first += its_weight * x;
      second += its_weight * x * x;
    }
    [[nodiscard]] double mean() const { return first / weight; }
    [[nodiscard]] double variance() const { return second / weight - mean() * mean(); }
  };

  /// The weight of each of `levels_`, and the linear overdensities at which that puts the halos.
  struct Hosts {
    std::vector<double> weights;
    Moments linear;
  };
  [[nodiscard]] Hosts hosts(double slope, double curvature) const;

  Cosmology cosmology_;
  double growth_;
  std::vector<Level> levels_;
  double linear_variance_ = 0;
};

}  // namespace reion

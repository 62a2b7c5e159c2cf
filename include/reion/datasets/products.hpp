#pragma once

/// What a data set keeps of each simulation.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reion/datasets/sample.hpp"
#include "reion/pipeline/configuration.hpp"

namespace reion {

/// A box or a lightcone to be measured. The fields that are not at hand are empty.
struct Sky {
  Box box;
  /// One for a box, or one for each slice.
  std::span<const double> redshifts;
  bool is_lightcone = false;
  View<const float> brightness_mk;
  View<const float> neutral_fraction;
  View<const float> density;
  const History* history = nullptr;
  /// The slices after which a simulated lightcone repeats its box; 0 if it does not.
  Index period = 0;
  /// Of the noise, the rays and the shifts.
  std::uint64_t seed = 1;
};

/// docs/datasets.md describes each kind and its keys.
struct DataProduct {
  enum class Kind : std::uint8_t { slices, power, bubbles, history, cube };
  enum class Of : std::uint8_t { brightness, neutral_fraction, density };

  std::string name;
  Kind kind = Kind::slices;
  Of field = Of::brightness;
  /// Whether the brightness is first seen through the configuration's telescope.
  bool telescope = false;
  /// How many planes of the line of sight are used, from the first; 0 for all.
  Index planes = 0;
  /// Of slices, or of chunks along the line of sight.
  Index count = 1;
  bool shift_repeats = false;
  /// Of spectra without edges, or of bubble sizes; 0 for one to each cell.
  Index bins = 0;
  std::vector<double> edges_per_mpc;
  Index rays = 1'000'000;

  void require_planes(Index available) const;

  /// Its `kind` is by default its name.
  [[nodiscard]] static DataProduct read(Section& section, const std::string& name,
                                        bool of_lightcone);
};

/// Adds the products' arrays to `sample`: each under its name, and its coordinates under longer
/// ones.
void measure_products(std::span<const DataProduct> products, const Sky& sky,
                      const Configuration& configuration, Workspace& workspace, Sample& sample);

/// The part of someone's brightness that stands for the configuration's, as far as the products use
/// it. `name` stands for it in the refusal of one whose cells or redshifts do not fit.
[[nodiscard]] Sky fit_sky(const std::string& name, Sky sky, std::span<const DataProduct> products,
                          const Configuration& configuration);

}  // namespace reion

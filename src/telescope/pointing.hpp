#pragma once

/// The geometry of baselines under a turning sky.

#include <cmath>
#include <numbers>
#include <span>

#include "reion/telescope/telescope.hpp"

namespace reion {

/// Visits the vector between each pair of stations, with one of its two signs.
template <class Visit>
void for_each_baseline(std::span<const Station> stations, const Visit& visit) {
  for (std::size_t i = 0; i < stations.size(); ++i) {
    for (const Station& to : stations.subspan(i + 1)) {
      const Station& from = stations[i];
      visit(Station{to.east_m - from.east_m, to.north_m - from.north_m, to.up_m - from.up_m});
    }
  }
}

struct Pointing {
  static constexpr double rad_per_deg = std::numbers::pi / 180;
  static constexpr double hour_angle_rad_per_s = 2 * std::numbers::pi / 86164.09;

  double latitude_rad;
  double declination_rad;
  double sin_latitude = std::sin(latitude_rad);
  double cos_latitude = std::cos(latitude_rad);
  double sin_declination = std::sin(declination_rad);
  double cos_declination = std::cos(declination_rad);

  explicit Pointing(const Telescope& telescope)
      : latitude_rad(rad_per_deg * telescope.latitude_deg),
        declination_rad(rad_per_deg * telescope.declination_deg.value_or(telescope.latitude_deg)) {}

  [[nodiscard]] bool is_above_horizon(double s_from_transit) const {
    const double cos_hour_angle = std::cos(hour_angle_rad_per_s * s_from_transit);
    return sin_latitude * sin_declination + cos_latitude * cos_declination * cos_hour_angle > 0;
  }
};

}  // namespace reion

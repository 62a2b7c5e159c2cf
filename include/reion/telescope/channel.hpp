#pragma once

#include "reion/cosmology/cosmology.hpp"
#include "reion/telescope/telescope.hpp"

namespace reion {

/// A telescope at one redshift: how its baselines and frequencies map to comoving modes, and how
/// well it measures them.
struct Channel {
  double frequency_mhz;
  double system_temperature_k;
  /// X: the comoving length of a radian.
  double distance_mpc;
  /// Y: the comoving depth of a megahertz.
  double depth_mpc_per_mhz;
  /// Ω′: the square of the primary beam's integral, over the integral of its square.
  double solid_angle_sr;
  /// The side of a uv cell, as a wavenumber across the line of sight.
  double uv_cell_per_mpc;
  double wedge_slope = 0;
  double wedge_buffer_per_mpc = 0;

  Channel(const Telescope& telescope, const Cosmology& cosmology, double redshift);

  /// The noise power X² Y Ω′ T² / 2t in a uv cell that was observed for `seconds`, with two
  /// polarisations.
  [[nodiscard]] double noise_power_mk2_mpc3(double seconds) const {
    const double temperature_mk = 1e3 * system_temperature_k;
    return distance_mpc * distance_mpc * depth_mpc_per_mhz * 1e-6 * solid_angle_sr *
           temperature_mk * temperature_mk / (2 * seconds);
  }

  /// Modes with a smaller |k| along the line of sight are lost to foregrounds.
  [[nodiscard]] double wedge_edge_per_mpc(double k_across_per_mpc) const {
    return wedge_slope * k_across_per_mpc + wedge_buffer_per_mpc;
  }
};

}  // namespace reion

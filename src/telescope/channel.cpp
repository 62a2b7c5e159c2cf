#include "reion/telescope/channel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reion/core/error.hpp"

namespace reion {

Channel::Channel(const Telescope& telescope, const Cosmology& cosmology, double redshift) {
  require_between("the observed redshift", redshift, 0.01, Cosmology::max_redshift);
  frequency_mhz = line_frequency_mhz(redshift);
  system_temperature_k = telescope.system_temperature.kelvin_at(frequency_mhz);
  distance_mpc = cosmology.comoving_distance_mpc(redshift);
  // From distances, which place a lightcone's slices and count the neutrinos that H(z) leaves out.
  const double step = 1e-3;
  depth_mpc_per_mhz = (cosmology.comoving_distance_mpc(redshift + step * (1 + redshift)) -
                       cosmology.comoving_distance_mpc(redshift - step * (1 + redshift))) /
                      (2 * step * frequency_mhz);
  solid_angle_sr = 2.26 * std::pow(telescope.beam_fwhm_rad(redshift), 2);
  const double cell_wavelengths = telescope.station_diameter_m / line_wavelength_m(redshift);
  uv_cell_per_mpc = 2 * std::numbers::pi * cell_wavelengths / distance_mpc;

  const double horizon_slope = distance_mpc / (depth_mpc_per_mhz * frequency_mhz);
  if (telescope.wedge == Wedge::optimistic) {
    wedge_slope = horizon_slope * std::sin(std::min(0.61 / cell_wavelengths, std::numbers::pi / 2));
  } else if (telescope.wedge != Wedge::foreground_free) {
    wedge_slope = horizon_slope;
    wedge_buffer_per_mpc = telescope.wedge_buffer_h_per_mpc * cosmology.parameters().h;
  }
}

}  // namespace reion

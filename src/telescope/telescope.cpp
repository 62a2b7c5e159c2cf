#include "reion/telescope/telescope.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reion/cosmology/cosmology.hpp"
#include "telescope/pointing.hpp"
#include "telescope/tables.hpp"

namespace reion {

void SystemTemperature::validate() const {
  require_between("telescope.system_temperature.sky_at_150_mhz_k", sky_at_150_mhz_k, 0, 1e9);
  require_between("telescope.system_temperature.sky_index", sky_index, -10, 0);
  require_between("telescope.system_temperature.receiver_k", receiver_k, 0, 1e9);
  require_positive("the sum of the sky's and the receiver's temperatures [K]",
                   sky_at_150_mhz_k + receiver_k);
  require(table_frequency_mhz.size() == table_k.size(), "the system-temperature table has ",
          table_frequency_mhz.size(), " frequencies, but ", table_k.size(), " temperatures");
  require_rising("the system-temperature table's frequency [MHz]", table_frequency_mhz);
  for (std::size_t i = 0; i < table_k.size(); ++i) {
    require_positive("a tabulated frequency [MHz]", table_frequency_mhz[i]);
    require_positive("a tabulated system temperature [K]", table_k[i]);
  }
}

double SystemTemperature::kelvin_at(double frequency_mhz) const {
  validate();
  if (table_k.empty())
    return sky_at_150_mhz_k * std::pow(frequency_mhz / 150, sky_index) + receiver_k;
  require(
      frequency_mhz >= table_frequency_mhz.front() && frequency_mhz <= table_frequency_mhz.back(),
      "the observed frequency is ", frequency_mhz,
      " MHz, but the system-temperature table runs from ", table_frequency_mhz.front(), " to ",
      table_frequency_mhz.back(), " MHz");
  const LogBracket at(table_frequency_mhz, frequency_mhz);
  return table_k[at.below] * std::pow(table_k[at.above] / table_k[at.below], at.fraction);
}

void Telescope::validate() const {
  require(stations.size() >= 2 && stations.size() <= max_stations, "the number of stations is ",
          stations.size(), ", but must lie between 2 and ", max_stations);
  for (const Station& station : stations) {
    for (const double metres : {station.east_m, station.north_m, station.up_m}) {
      require_between("a station's coordinate [m]", metres, -1e7, 1e7);
    }
  }
  require_between("telescope.station_diameter_m", station_diameter_m, 0.1, 1e4);
  const double longest_m = longest_baseline_m();
  require(longest_m > station_diameter_m / 2, "the longest baseline is ", longest_m,
          " m, but stations are ", station_diameter_m, " m wide: their places must be in metres");
  require_between("telescope.latitude_deg", latitude_deg, -90, 90);
  system_temperature.validate();

  if (declination_deg) require_between("telescope.declination_deg", *declination_deg, -90, 90);
  require_between("telescope.hours_per_day", hours_per_day, 1e-3, 24);
  if (tracking_hours) {
    require(scan == Scan::tracking, "telescope.tracking_hours is ", *tracking_hours,
            ", but a drifting telescope does not track");
    require_between("telescope.tracking_hours", *tracking_hours, 1e-3, hours_per_day);
  }
  require_between("telescope.days", days, 1e-3, 1e9);
  require_between("telescope.integration_s", integration_s, 1,
                  3600 * tracking_hours.value_or(hours_per_day));
  require_between("telescope.wedge_buffer_h_per_mpc", wedge_buffer_h_per_mpc, 0, 100);
}

double Telescope::longest_baseline_m() const {
  double longest_squared = 0;
  for_each_baseline(stations, [&](const Station& b) {
    longest_squared =
        std::max(longest_squared, b.east_m * b.east_m + b.north_m * b.north_m + b.up_m * b.up_m);
  });
  return std::sqrt(longest_squared);
}

double Telescope::beam_fwhm_rad(double redshift) const {
  require_redshift("redshift", redshift);
  return 1.0575 * line_wavelength_m(redshift) / station_diameter_m;
}

double Telescope::field_hours(double redshift) const {
  if (scan == Scan::tracking) return tracking_hours.value_or(hours_per_day);
  const double rad_per_hour = 2 * std::numbers::pi / 24 * Pointing(*this).cos_declination;
  return std::min(hours_per_day, beam_fwhm_rad(redshift) / rad_per_hour);
}

}  // namespace reion

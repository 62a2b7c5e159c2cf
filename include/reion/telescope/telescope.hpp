#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace reion {

/// A station's place on the local tangent plane, from any origin.
struct Station {
  double east_m = 0;
  double north_m = 0;
  double up_m = 0;
};

/// The 224 stations within 500 m of the centre of SKA1-Low, in the SKA Organisation's layout of
/// September 2016. Baselines run from 35.1 to 887.6 m.
[[nodiscard]] std::vector<Station> ska1_low_core();

/// A power-law sky plus a receiver, or else a table.
struct SystemTemperature {
  double sky_at_150_mhz_k = 260;
  double sky_index = -2.6;
  double receiver_k = 100;
  /// The whole system temperature at rising frequencies. Unless empty, it replaces the above. It is
  /// interpolated in the logarithms, and a frequency outside it is refused.
  std::vector<double> table_frequency_mhz;
  std::vector<double> table_k;

  void validate() const;
  [[nodiscard]] double kelvin_at(double frequency_mhz) const;
};

enum class Scan : std::uint8_t {
  tracking,
  /// A field is observed for as long as it takes to cross the primary beam.
  drifting
};

/// Which modes are lost to foregrounds.
enum class Wedge : std::uint8_t {
  /// Those below the horizon line, plus a buffer.
  moderate,
  /// Those below the line of the primary beam.
  optimistic,
  foreground_free,
  /// As `moderate`, and only redundant baselines add coherently.
  pessimistic
};

/// An interferometer and how it is used. The defaults are the set-up of Choudhury et al. (2025).
struct Telescope {
  static constexpr int max_stations = 4096;

  std::vector<Station> stations = ska1_low_core();
  double station_diameter_m = 38;
  double latitude_deg = -26.82485;
  SystemTemperature system_temperature;

  Scan scan = Scan::tracking;
  /// By default the fields pass overhead. Each is observed about its transit.
  std::optional<double> declination_deg;
  double hours_per_day = 6;
  /// How long one field is tracked before the next. By default there is only one.
  std::optional<double> tracking_hours;
  double days = 180;
  /// The time between samples of a baseline.
  double integration_s = 60;

  Wedge wedge = Wedge::moderate;
  /// For the moderate and pessimistic wedges.
  double wedge_buffer_h_per_mpc = 0.1;

  void validate() const;

  [[nodiscard]] double longest_baseline_m() const;
  /// The full width of the primary beam at half its maximum.
  [[nodiscard]] double beam_fwhm_rad(double redshift) const;
  /// The time spent on one field in a day.
  [[nodiscard]] double field_hours(double redshift) const;
};

/// Of the 21-cm line, as it is received.
[[nodiscard]] constexpr double line_frequency_mhz(double redshift) {
  return 1420.40575177 / (1 + redshift);
}
[[nodiscard]] constexpr double line_wavelength_m(double redshift) {
  return 299.792458 / line_frequency_mhz(redshift);
}

}  // namespace reion

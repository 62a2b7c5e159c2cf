#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace reion::io {

enum class WavenumberUnit : std::uint8_t { per_mpc, h_per_mpc };

/// One measurement of, or upper limit on, the 21-cm power spectrum.
struct Band {
  double k_low_per_mpc = 0;
  double k_high_per_mpc = 0;  ///< Equal to the low edge if the table gives only k.
  double delta2_mk2 = 0;      ///< Noise can make it negative.
  double error_mk2 = 0;       ///< One standard deviation, or 0 if the table gives none.
  bool upper_limit = false;

  bool operator==(const Band&) const = default;
};

/// Reads up to 10,000 bands at one redshift, in the file's order, from a table as people save it.
///
/// The unit of k is never guessed: a column's name, a row of units, a comment or `unit` must state
/// it, and all that do must agree. `h` converts h/Mpc. The empty bins of a measured spectrum (0
/// `modes` and no Δ²) are left out. What has two readings is refused, with its line and the cause.
[[nodiscard]] std::vector<Band> read_band_table(const std::filesystem::path& path, double h,
                                                std::optional<WavenumberUnit> unit = {});

}  // namespace reion::io

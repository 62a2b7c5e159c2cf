#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "reion/density/halos.hpp"

namespace reion::io {

/// What one unit of a table's masses, and of its positions, is worth.
struct HaloUnits {
  double msun = 1;
  double mpc = 1;

  /// From "msun" or "msun_h", a comma, and "mpc" or "mpc_h". The "_h" divides the unit by `h`.
  [[nodiscard]] static HaloUnits parse(std::string_view text, double h);
};

/// A .npy array or a text table with a row for each halo: its mass, which must be positive, then
/// its position along axes 0, 1 and 2. A table with a column for each halo, a lone halo and no
/// halos at all are read too.
[[nodiscard]] std::vector<Halo> read_halo_table(const std::filesystem::path& path,
                                                const HaloUnits& units = {});

}  // namespace reion::io

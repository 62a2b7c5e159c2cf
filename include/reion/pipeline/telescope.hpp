#pragma once

#include <filesystem>

#include "reion/core/section.hpp"
#include "reion/telescope/mock.hpp"
#include "reion/telescope/sensitivity.hpp"

namespace reion {

struct TelescopeSettings {
  Telescope telescope;
  SensitivityOptions sensitivity;
  MockOptions mock;
};

/// Reads and checks the keys that docs/telescope.md lists, and refuses any other.
[[nodiscard]] TelescopeSettings read_telescope(Section& section);

/// From a text table of east, north and optionally up [m].
[[nodiscard]] std::vector<Station> read_stations(const std::filesystem::path& path);

/// From a text table of frequency [MHz], rising or falling, and system temperature [K].
[[nodiscard]] SystemTemperature read_system_temperature(const std::filesystem::path& path);

}  // namespace reion

#pragma once

#include <filesystem>

#include "reion/ionization/profile/library.hpp"

namespace reion::io {

/// Writes the spectrum, the cosmology's parameters, the options and every solved node as JSON. The
/// file appears whole or not at all.
void save_profile_library(const std::filesystem::path& path, const ProfileLibrary& library);

/// The result answers with the same bits as the library that was saved, and solves further nodes
/// when they are needed.
[[nodiscard]] ProfileLibrary load_profile_library(const std::filesystem::path& path);

}  // namespace reion::io

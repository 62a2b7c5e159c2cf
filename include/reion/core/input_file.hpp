#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace reion {

/// Opens a file to be read as bytes, or says why it cannot be.
[[nodiscard]] std::ifstream open_input(const std::filesystem::path& path);

/// All of a file's bytes. The file may be a pipe.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

[[nodiscard]] std::string lower_case(std::string text);

/// The extension with its dot, in lower case: ".npy" for "BOX.NPY".
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

}  // namespace reion

#pragma once

/// Fields named as on the command line: a file of any format in docs/files.md ("a.npy", "a.h5",
/// "8.064n_all.dat"), with its format in front if the file does not tell ("cbin:a.dat"), and one of
/// its fields behind if the main one is not wanted ("a.h5:density").

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "reion/core/field.hpp"
#include "reion/io/description.hpp"
#include "reion/io/grid_file.hpp"

namespace reion::io {

enum class FieldFormat : std::uint8_t { npy, hdf5, grid };

/// The format to write, by extension in any letter case: .npy, .h5 or .hdf5. Any other is refused.
[[nodiscard]] FieldFormat field_format(const std::filesystem::path& path);

struct FieldLocation {
  FieldFormat format = FieldFormat::npy;
  std::filesystem::path path;
  std::string dataset;                 ///< Never empty for HDF5.
  GridFormat grid = GridFormat::cbin;  ///< If `format` is `grid`.
};

/// Splits a field's name. The file is opened where the name leaves its format or dataset open.
[[nodiscard]] FieldLocation locate_field(std::string_view name);

/// A field that is empty or not finite is refused.
template <Real T>
[[nodiscard]] Field<T> read_field(std::string_view name, Maps maps = Maps::refused);

/// Whether the field is stored as floats wider than 32 bits. Its cells are not read.
[[nodiscard]] bool field_is_double(std::string_view name);

/// Reads no cells. The array may have any rank, and the file need have no main field.
[[nodiscard]] Description describe(std::string_view name);

}  // namespace reion::io

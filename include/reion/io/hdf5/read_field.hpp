#pragma once

/// Fields named as on the command line: "a.npy", "a.h5:dataset", or "a.h5" for its main dataset.

#include <filesystem>
#include <string>
#include <string_view>

#include "reion/core/field.hpp"

namespace reion::io {

enum class FieldFormat : std::uint8_t { npy, hdf5 };

/// By extension, in any letter case: .npy, .h5 or .hdf5. Any other is refused.
[[nodiscard]] FieldFormat field_format(const std::filesystem::path& path);

struct FieldLocation {
  FieldFormat format = FieldFormat::npy;
  std::filesystem::path path;
  std::string dataset;  ///< Never empty for HDF5.
};

/// Splits a field's name. An HDF5 file named alone is opened to find its main dataset.
[[nodiscard]] FieldLocation locate_field(std::string_view name);

template <Real T>
[[nodiscard]] Field<T> read_field(std::string_view name);

/// Whether the field is stored as floats wider than 32 bits. Its cells are not read.
[[nodiscard]] bool field_is_double(std::string_view name);

}  // namespace reion::io

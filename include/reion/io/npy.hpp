#pragma once

/// NumPy's .npy files. The readers take format versions 1 to 3 with floats of 16, 32 or 64 bits
/// (or this machine's long double), integers or booleans, in either byte order and in C or Fortran
/// order. They convert to `T`, and index as NumPy does.

#include <filesystem>
#include <span>
#include <xtensor/containers/xarray.hpp>

#include "reion/core/field.hpp"
#include "reion/io/description.hpp"

namespace reion::io {

/// An array of any rank.
template <Real T>
[[nodiscard]] xt::xarray<T> read_npy(const std::filesystem::path& path);

/// The same into memory of its size, in C order.
void read_npy(const std::filesystem::path& path, std::span<float> values);

/// An array of rank 3. One that is stored as `T` in C order goes straight into the field.
template <Real T>
[[nodiscard]] Field<T> read_npy_field(const std::filesystem::path& path, Maps maps = Maps::refused);

/// Reads no values, but refuses a file that is too short for them.
[[nodiscard]] ArrayHeader npy_header(const std::filesystem::path& path);

[[nodiscard]] inline bool npy_is_double(const std::filesystem::path& path) {
  return npy_header(path).is_double();
}

/// Writes atomically, in C order. A contiguous field is not copied.
void write_npy(const std::filesystem::path& path, View<const float> field);
void write_npy(const std::filesystem::path& path, View<const double> field);
void write_npy(const std::filesystem::path& path, std::span<const float> values,
               std::span<const Index> shape);

}  // namespace reion::io

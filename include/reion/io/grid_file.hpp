#pragma once

/// The binary grids of CubeP3M, C2-Ray and tools21cm: three sizes and then floats of 32 or 64 bits,
/// in either byte order, with or without Fortran's record markers. A file's length must be just
/// what its sizes call for.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "reion/core/field.hpp"
#include "reion/io/description.hpp"

namespace reion::io {

enum class GridFormat : std::uint8_t {
  cbin,              ///< Any quantity in C order, as tools21cm saves it by default.
  fortran,           ///< Any quantity in Fortran order, such as C2-Ray's temperature.
  c2ray,             ///< The ionized fraction of C2-Ray or pyC2Ray.
  cubep3m_density,   ///< The fields "density" (δ, the main one) and "mass" (in grid masses).
  cubep3m_momentum,  ///< The fields "momentum_x", "momentum_y" and "momentum_z", in grid units.
};

/// The format that is spelt as its enumerator is, if any.
[[nodiscard]] std::optional<GridFormat> grid_format_named(std::string_view name);

/// By the names that the codes give their files, or else by content. Nothing in a file without
/// record markers tells the order of its axes, so one with an unknown name is refused.
[[nodiscard]] GridFormat grid_format(const std::filesystem::path& path);

/// The named or main field. One that is not finite is refused.
template <Real T>
[[nodiscard]] Field<T> read_grid(const std::filesystem::path& path, GridFormat format,
                                 std::string_view field = {});

/// These files hold no box length. Those of CubeP3M and C2-Ray have their redshift in their name.
[[nodiscard]] Description describe_grid(const std::filesystem::path& path, GridFormat format,
                                        std::string_view field = {});

}  // namespace reion::io

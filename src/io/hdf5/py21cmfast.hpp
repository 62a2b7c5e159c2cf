#pragma once

/// The coeval boxes, lightcones and cache files of 21cmFAST 3 and 4.

#include <optional>
#include <string>

#include "reion/io/description.hpp"
#include "reion/io/hdf5/reader.hpp"

namespace reion::io::py21cmfast {

/// 3 or 4; nothing for another code's file.
[[nodiscard]] std::optional<int> version(const Hdf5Reader& file);

/// The brightness, or else the neutral fraction, or else the density.
[[nodiscard]] std::optional<std::string> main_field(const Hdf5Reader& file);

/// Refuses the checkpoint of a lightcone, whose nearest slices are still zero.
void require_finished(const Hdf5Reader& file);

/// Adds what the file says of `description.field`, whose array has been filled in.
void describe_field(const Hdf5Reader& file, Description& description);

}  // namespace reion::io::py21cmfast

#pragma once

/// Where reion and 21cmFAST keep things in their HDF5 files.

#include <string>

#include "reion/io/description.hpp"
#include "reion/io/hdf5/reader.hpp"

namespace reion::io {

/// The dataset of that path, or the only field whose path ends in it. For an empty name, the main
/// field; a file without one is refused with the choices.
[[nodiscard]] std::string choose_dataset(const Hdf5Reader& file, const std::string& name);

[[nodiscard]] Description describe_hdf5(const Hdf5Reader& file, const std::string& name);

}  // namespace reion::io

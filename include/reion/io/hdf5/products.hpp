#pragma once

/// Simulations as HDF5 files. docs/files.md gives the layout.

#include <optional>

#include "reion/io/hdf5/reader.hpp"
#include "reion/io/hdf5/writer.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"

namespace reion::io {

/// The names of the fields.
inline constexpr const char* brightness_dataset = "brightness_temperature";
inline constexpr const char* neutral_fraction_dataset = "neutral_fraction";

/// Adds every product, with its units and axes. The caller adds any attributes, and commits.
template <Real T>
void add_products(Hdf5Writer& file, const Coeval<T>& coeval);
template <Real T>
void add_products(Hdf5Writer& file, const Lightcone<T>& lightcone);

/// The extent of the fields in a file that `add_products` wrote; nothing for another code's file.
[[nodiscard]] std::optional<std::array<double, 3>> stored_length_mpc(const Hdf5Reader& file);

}  // namespace reion::io

#pragma once

/// Simulations as HDF5 files. docs/files.md gives the layout.

#include <string>
#include <vector>

#include "reion/io/hdf5/writer.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"

namespace reion::io {

/// The names of the datasets that readers look for.
inline constexpr const char* brightness_dataset = "brightness_temperature";
inline constexpr const char* neutral_fraction_dataset = "neutral_fraction";
inline constexpr const char* length_dataset = "box_length_mpc";

/// A brightness on its own, such as a mock observation.
template <Real T>
struct Brightness {
  Box box;
  /// One for a box, or one for each slice of a lightcone.
  std::vector<double> redshifts;
  Field<T> brightness_mk;
  /// One of `redshift_space_names`, or empty if it is not known.
  std::string redshift_space;
  /// Whether it has been through a telescope.
  bool observed = false;
};

/// Adds every product, with its units and axes. The caller adds any attributes, and commits.
template <Real T>
void add_products(Hdf5Writer& file, const Coeval<T>& coeval);
template <Real T>
void add_products(Hdf5Writer& file, const Lightcone<T>& lightcone);
template <Real T>
void add_products(Hdf5Writer& file, const Brightness<T>& field);

}  // namespace reion::io

#pragma once

/// The files of CubeP3M and C2-Ray that are in the units of the N-body run's fine grid.

#include <cstdint>
#include <filesystem>
#include <vector>

#include "reion/core/field.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/io/halo_table.hpp"

namespace reion::io {

/// What the files leave out.
struct Cubep3mRun {
  Cosmology cosmology;
  double length_mpc = 0;
  Index fine_cells = 0;  ///< Along one side: twice the number of particles there.

  /// The length of a fine cell, and its mass at the mean density.
  [[nodiscard]] HaloUnits units() const;
};

/// The comoving velocity dx/dt along `axis`, from "<z>v_all.dat" and "<z>n_all.dat". It is 0 in
/// cells with no mass.
template <Real T>
[[nodiscard]] Field<T> read_cubep3m_velocity_mpc_per_s(const std::filesystem::path& momentum,
                                                       const std::filesystem::path& density,
                                                       const Cubep3mRun& run, double redshift,
                                                       int axis = 2);

/// The halo finder gives the mass within the virial radius, and within a fixed overdensity.
enum class HaloMass : std::uint8_t { virial, overdensity };

/// One node's "<z>halo<node>.dat", in either byte order, with or without particle lists. Positions
/// are wrapped into the box.
[[nodiscard]] std::vector<Halo> read_cubep3m_halos(const std::filesystem::path& path,
                                                   const Cubep3mRun& run,
                                                   HaloMass mass = HaloMass::virial);

/// C2-Ray's "<z>-coarsest_sources.dat" for a grid of `cells` a side, as a halo at the centre of
/// each cell that has mass in `population`: 0 for the high-mass halos, 1 for the low-mass ones.
[[nodiscard]] std::vector<Halo> read_c2ray_sources(const std::filesystem::path& path,
                                                   const Cubep3mRun& run, Index cells,
                                                   int population = 0);

}  // namespace reion::io

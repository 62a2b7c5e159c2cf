#pragma once

#include <optional>

#include "reion/ionization/emission.hpp"
#include "reion/ionization/radiative_transfer.hpp"
#include "support/fields.hpp"

namespace reion::test {

inline constexpr double seconds_in_100_myr = 3.15576e15;

/// Atoms per comoving Mpc³, from the mean density and not from the library's own constants.
inline double atoms_per_mpc3() {
  const CosmologyParameters p;
  const double hydrogen = Cosmology{}.mean_density_msun_per_mpc3() * p.omega_b / p.omega_m * 0.752 *
                          1.98841e33 / 1.6735e-24;
  return hydrogen * 1.0824;
}

/// A density, halos if any, and the maps that a model makes of them.
template <Real T>
struct Scene {
  Box box;
  Field<T> density = uniform_field<T>(box.cells, 0);
  std::optional<std::vector<Halo>> halos;
  double z = 8;
  Field<T> x_hi = make_field<T>(box.cells);
  Field<T> temperature_k = make_field<T>(box.cells);

  static Scene clustered(const Box& box, double z = 8) {
    Workspace workspace(1);
    return {.box = box, .density = density_from_seed<T>(box, 3, z, workspace), .z = z};
  }

  Snapshot<T> snapshot(Workspace& workspace) const {
    Snapshot<T> made(Cosmology{}, box, z, density, workspace);
    if (halos) made.set_halos({box, *halos});
    return made;
  }

  PhotonCount run(const RadiativeTransfer& model, int threads = 1) {
    Workspace workspace(threads);
    Snapshot<T> made = snapshot(workspace);
    return model.ionize(made, x_hi, temperature_k);
  }

  [[nodiscard]] double ionized_fraction() const { return 1 - size_of(x_hi).mean; }
};

/// Sources of which a 10¹⁰ M☉ halo ionizes this volume of mean gas in 100 Myr, if none recombines.
inline PowerLawHalos ionizing_mpc3(double volume_mpc3, double alpha = 1) {
  const double atoms = atoms_per_cell(Cosmology{}, Box::cube(1, 1)) * volume_mpc3;
  return {.photons_per_s_at_1e10_msun = atoms / seconds_in_100_myr, .alpha = alpha};
}

inline std::vector<Halo> scattered_halos(const Box& box, Index count, std::uint64_t seed) {
  RandomStream random(seed);
  std::vector<Halo> halos(count);
  for (Halo& halo : halos) {
    halo.mass_msun = random.log_uniform(1e9, 1e11);
    for (int axis = 0; axis < 3; ++axis)
      halo.position_mpc[axis] = random.uniform(0, box.length_mpc[axis]);
  }
  return halos;
}

}  // namespace reion::test

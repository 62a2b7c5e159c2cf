#include "reion/ionization/emission.hpp"

#include <algorithm>
#include <cmath>

#include "ionization/collapse_fit.hpp"
#include "ionization/transfer/cell_kernels.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/profile/gas.hpp"

namespace reion {
namespace {

template <Real T>
void from_halos(const AnyHaloLaw& law, double age_myr, Snapshot<T>& snapshot, View<T> photons) {
  const double exposure =
      age_myr * seconds_per_myr / atoms_per_cell(snapshot.cosmology(), snapshot.box());
  const auto emitted = [&](double mass_msun) {
    const double rate = law.photons_per_s(mass_msun, snapshot.cosmology(), snapshot.redshift());
    if (!(rate >= 0 && std::isfinite(rate))) {
      fail("the sources emit ", rate, " photons per second from a halo of ", mass_msun,
           " Msun, but the rate must be finite and not negative");
    }
    return exposure * rate;
  };
  const Halos halos =
      snapshot.halos(law.m_min_msun > 0 ? law.m_min_msun : HaloSampling{}.min_mass_msun);
  if (!law.per_cell) return halos.sum<T>(emitted, law.m_min_msun, photons, snapshot.workspace());

  constexpr double unit_msun = 1e10;
  halos.sum<T>([](double mass_msun) { return mass_msun / unit_msun; }, law.m_min_msun, photons,
               snapshot.workspace());
  std::transform(photons.data(), photons.data() + photons.size(), photons.data(),
                 [&](T mass) { return mass > 0 ? static_cast<T>(emitted(mass * unit_msun)) : 0; });
}

template <Real T>
void from_collapsed_fraction(const Population& population, Snapshot<T>& snapshot, View<T> photons) {
  const Box& box = snapshot.box();
  Workspace& workspace = snapshot.workspace();
  if (population.photons_per_baryon() < negligible_photons_per_baryon) {
    std::fill_n(photons.data(), photons.size(), 0);
    return;
  }
  // A region must be well above the lightest halo's mass for its collapsed fraction to be smooth.
  const double radius = std::max(
      filter_radii_mpc(box, 0).back(),
      std::cbrt(4 * population.min_mass_msun() / snapshot.cosmology().mass_within_msun(1)));
  View<const T> smoothed = snapshot.density();
  if (radius > box.cell_radius_mpc()) {
    inverse_transform(snapshot.spectrum(), Filter<T>::top_hat(box, radius), photons, workspace);
    smoothed = photons;
  }
  find_collapsed_mass(fit_collapse<T>(population, radius), smoothed, snapshot.density(), photons,
                      workspace);
  const double mean = summarise<T>("the collapsed mass", photons, workspace).mean;
  const auto scale = static_cast<T>(mean > 0 ? population.photons_per_baryon() / mean : 0);
  for_all_cells(box.cells, workspace, [&](Index i) { photons.data()[i] *= scale; });
}

}  // namespace

double atoms_per_cell(const Cosmology& cosmology, const Box& box) {
  return hydrogen_per_cm3(cosmology, 0) * (1 + helium_per_hydrogen) * box.cell_volume_mpc3() *
         std::pow(cm_per_mpc, 3);
}

template <Real T>
void emit_photons(const Emitters& sources, double age_myr, Snapshot<T>& snapshot,
                  ViewOf<T> photons) {
  snapshot.workspace().require_cpu("a field of photons");
  require_shape("the photons", photons.shape(), snapshot.box().cells);
  require(photons.is_contiguous(), "the photons must be contiguous, in C order");
  if (const auto* law = std::get_if<AnyHaloLaw>(&sources)) {
    require_age(age_myr);
    return from_halos(*law, age_myr, snapshot, photons);
  }
  const auto& model = std::get<AnySources>(sources);
  const double z = snapshot.redshift();
  const Population population(model, snapshot.cosmology(), z);
  if (!snapshot.has_halos()) return from_collapsed_fraction(population, snapshot, photons);
  const double cell_mass =
      snapshot.cosmology().mean_density_msun_per_mpc3() * snapshot.box().cell_volume_mpc3();
  snapshot.halos(population.min_mass_msun())
      .template sum<T>(
          [&](double mass) { return population.zeta() * model.weight(mass, z) * mass / cell_mass; },
          population.min_mass_msun(), photons, snapshot.workspace());
}

template void emit_photons(const Emitters&, double, Snapshot<float>&, View<float>);
template void emit_photons(const Emitters&, double, Snapshot<double>&, View<double>);

}  // namespace reion

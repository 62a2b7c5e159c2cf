#include "ionization/transfer/transport.hpp"

#include <mutex>

#include "ionization/transfer/cell_kernels.hpp"
#include "ionization/transfer/tails.hpp"
#include "reion/ionization/emission.hpp"
#include "reion/ionization/profile/gas.hpp"

namespace reion {

struct ProfileCache::Slot {
  std::mutex mutex;
  std::optional<ProfileLibrary> library;
};

ProfileCache::ProfileCache() : slot_(std::make_shared<Slot>()) {}

ProfileCache::ProfileCache(const ProfileLibrary& library) : ProfileCache() {
  slot_->library = library;
}

ProfileLibrary ProfileCache::library_for(const SourceSpectrum& spectrum, const Cosmology& cosmology,
                                         const ProfileLibraryOptions& options) const {
  const auto background = [](const Cosmology& of) {
    return std::array{of.parameters().h, of.parameters().omega_m, of.parameters().omega_b};
  };
  const std::scoped_lock lock(slot_->mutex);
  std::optional<ProfileLibrary>& kept = slot_->library;
  if (kept && kept->spectrum() == spectrum && kept->options() == options &&
      background(kept->cosmology()) == background(cosmology)) {
    return *kept;
  }
  return kept.emplace(spectrum, cosmology, options);
}

double recombination_times(const Transport& transport, const Cosmology& cosmology, double z,
                           double age_myr) {
  if (!transport.recombinations) return 0;
  return age_myr * seconds_per_myr * transport.clumping * case_b_recombination_cm3_per_s(1e4) *
         hydrogen_per_cm3(cosmology, z);
}

template <Real T>
PhotonCount transport_photons(const Transport& transport, double age_myr, Snapshot<T>& snapshot,
                              Budget<T> budget, View<T> temperature_k) {
  Workspace& workspace = snapshot.workspace();
  const Box& box = budget.box;
  const auto total = [&](std::string_view name, View<const T> field) {
    return summarise(name, field, workspace).mean * static_cast<double>(box.size());
  };
  const double emitted = budget.amplitude * total("the photons", budget.photons);
  const double demand = total("the photons that the gas needs", budget.demand);
  const bool saturated = emitted >= demand;
  Tails tails(transport.profiles.library_for(
                  transport.spectrum, snapshot.cosmology(),
                  {.clumping = transport.clumping, .recombinations = transport.recombinations}),
              box, snapshot.redshift(), age_myr, saturated ? 0 : emitted);
  std::optional<ScratchField<T>> arrivals;
  if (tails.matter()) {
    budget.arrivals = arrivals.emplace(box.cells, workspace).view();
    budget.hard_photons = [&tails](double photons) { return tails.hard_photons(photons); };
  }
  if (saturated) {
    std::fill_n(budget.unmet.data(), box.size(), 0);
  } else if (transport.assembly == Assembly::merged) {
    spend_merged(budget, workspace);
  } else {
    spend_source_by_source(budget, workspace);
  }
  if (tails.matter()) tails.absorb(budget, workspace);
  if (temperature_k.data() != nullptr) tails.write_temperature(budget, temperature_k, workspace);

  const double atoms = atoms_per_cell(snapshot.cosmology(), box);
  return {.emitted = atoms * emitted,
          .absorbed = atoms * demand_met<T>(budget.demand, budget.unmet, workspace),
          .left = saturated ? atoms * (emitted - demand) : 0,
          .amplitude = budget.amplitude};
}

template PhotonCount transport_photons(const Transport&, double, Snapshot<float>&, Budget<float>,
                                       View<float>);
template PhotonCount transport_photons(const Transport&, double, Snapshot<double>&, Budget<double>,
                                       View<double>);

}  // namespace reion

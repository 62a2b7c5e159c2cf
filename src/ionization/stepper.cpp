#include "reion/ionization/stepper.hpp"

#include <cmath>
#include <utility>

#include "ionization/transfer/cell_kernels.hpp"
#include "ionization/transfer/transport.hpp"
#include "reion/ionization/emission.hpp"

namespace reion {

template <Real T>
Stepper<T>::Stepper(Emitters sources, Transport transport)
    : sources_(std::move(sources)), transport_(std::move(transport)) {
  transport_.validate();
}

template <Real T>
double Stepper<T>::step(Snapshot<T>& snapshot) {
  if (redshift_) {
    require(snapshot.redshift() < *redshift_, "the step's redshift is ", snapshot.redshift(),
            ", but must be below the last one, ", *redshift_);
    require_shape("the step's density", snapshot.box().cells, box_.cells);
    require(snapshot.box() == box_, "the box's comoving lengths may not change between steps");
  }
  Field<T> emission = make_field<T>(snapshot.box().cells);
  emit_photons(sources_, 1, snapshot, emission);
  if (redshift_) {
    advance(snapshot, emission);
  } else {
    start(snapshot);
  }
  emission_ = std::move(emission);
  redshift_ = snapshot.redshift();
  return summarise<T>("the neutral fraction", neutral_fraction_, snapshot.workspace()).mean;
}

template <Real T>
void Stepper<T>::start(const Snapshot<T>& snapshot) {
  box_ = snapshot.box();
  ionized_atoms_ = make_field<T>(box_.cells);
  ionized_atoms_.fill(0);
  reionization_redshift_ = ionized_atoms_;
  neutral_fraction_ = make_field<T>(box_.cells);
  neutral_fraction_.fill(1);
}

template <Real T>
void Stepper<T>::advance(Snapshot<T>& snapshot, View<const T> emission) {
  Workspace& workspace = snapshot.workspace();
  const Cosmology& cosmology = snapshot.cosmology();
  const double z = snapshot.redshift();
  const double before = redshift_.value();
  const double step_myr = 1e3 * (cosmology.age_gyr(z) - cosmology.age_gyr(before));
  const double recombinations =
      recombination_times(transport_, cosmology, (z + before) / 2, step_myr);
  const ScratchField<T> photons(box_.cells, workspace);
  const ScratchField<T> demand(box_.cells, workspace);
  const ScratchField<T> unlit(box_.cells, workspace);
  const ScratchField<T> unmet(box_.cells, workspace);
  const T* density = snapshot.density().data();
  const T* now = emission.data();
  const T* then = emission_.data();

  if (std::holds_alternative<AnyHaloLaw>(sources_)) {
    for_all_cells(box_.cells, workspace, [&](Index i) {
      photons.view().data()[i] = static_cast<T>(step_myr / 2) * (now[i] + then[i]);
    });
  } else {
    // Collapsed matter moves between cells, so the box's growth is shared out as it now lies.
    const double so_far = summarise("the photons", emission, workspace).mean;
    const double grown = so_far - summarise<T>("the photons", emission_, workspace).mean;
    const auto share = static_cast<T>(grown > 0 ? grown / so_far : 0);
    for_all_cells(box_.cells, workspace,
                  [&](Index i) { photons.view().data()[i] = share * now[i]; });
  }
  const double atoms = atoms_per_cell(cosmology, box_) * static_cast<double>(box_.size());
  const double emitted = atoms * summarise<T>("the photons", photons.view(), workspace).mean;

  find_demand(snapshot.density(), recombinations, demand.view(), workspace);
  for_all_cells(box_.cells, workspace, [&](Index i) {
    const T gas = gas_of(density[i]);
    const T ionized = ionized_atoms_.data()[i];
    // Ionized gas that has left the cell is a source for the cells around it.
    photons.view().data()[i] += std::max(ionized - gas, T{0});
    // The neutral fraction that the step would leave with no photons.
    const T neutral =
        1 - std::min(ionized / gas, T{1}) * std::exp(-gas * static_cast<T>(recombinations));
    unlit.view().data()[i] = neutral;
    demand.view().data()[i] *= neutral;
  });
  const PhotonCount count = transport_photons<T>(
      transport_, step_myr, snapshot, {box_, photons.view(), 1, demand.view(), unmet.view()}, {});

  photons_.emitted += emitted;
  photons_.absorbed += count.absorbed - (count.emitted - emitted);
  photons_.left += count.left;
  for_all_cells(box_.cells, workspace, [&](Index i) {
    const T neutral = unlit.view().data()[i] * unmet.view().data()[i];
    const T was = std::exchange(neutral_fraction_.data()[i], neutral);
    ionized_atoms_.data()[i] = gas_of(density[i]) * (1 - neutral);
    if (T& z_re = reionization_redshift_.data()[i]; z_re == 0 && neutral <= 0.5 && was > 0.5) {
      z_re = static_cast<T>(std::lerp(before, z, (was - 0.5) / (was - neutral)));
    }
  });
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace reion

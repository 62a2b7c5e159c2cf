#pragma once

#include "reion/core/field.hpp"
#include "reion/ionization/radiative_transfer.hpp"

namespace reion {

/// Radiative transfer that follows a running simulation. Each step spends the photons emitted since
/// the last on gas that remembers its ionization, so steps may be uneven.
template <Real T>
class Stepper {
 public:
  explicit Stepper(Emitters sources, Transport transport = {});

  /// Advances to the snapshot, whose redshift must be below the last one's and whose box must be
  /// the same. Rates are linear in time between snapshots. The first call starts the clock on
  /// neutral gas. Returns the mean neutral fraction. A step that is refused changes nothing.
  double step(Snapshot<T>& snapshot);

  [[nodiscard]] const Field<T>& neutral_fraction() const { return neutral_fraction_; }
  /// Where each cell first became half ionized, linear in z within a step; 0 if it has not yet.
  [[nodiscard]] const Field<T>& reionization_redshift() const { return reionization_redshift_; }
  /// Since the first call.
  [[nodiscard]] const PhotonCount& photons() const { return photons_; }

 private:
  void start(const Snapshot<T>& snapshot);
  void advance(Snapshot<T>& snapshot, View<const T> emission);

  Emitters sources_;
  Transport transport_;
  std::optional<double> redshift_;
  Box box_;
  PhotonCount photons_;
  /// At the last step: a halo law's photons per Myr, or a source model's photons so far.
  Field<T> emission_;
  /// In units of a mean cell's atoms, so that gas that moves takes no ionization for free.
  Field<T> ionized_atoms_;
  Field<T> neutral_fraction_;
  Field<T> reionization_redshift_;
};

}  // namespace reion

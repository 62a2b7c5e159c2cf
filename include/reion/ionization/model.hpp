#pragma once

/// What an ionization model must provide. The built-in models enter by the same concepts.
/// The drivers hand a model contiguous views.

#include <array>
#include <concepts>
#include <utility>
#include <vector>

#include "reion/density/snapshot.hpp"

namespace reion {

/// Turns the density at one redshift into the neutral fraction, in [0, 1], at that redshift.
template <class M, class T = float>
concept SnapshotModel = requires(const M& model, Snapshot<T>& snapshot, View<T> neutral_fraction) {
  model.ionize(snapshot, neutral_fraction);
};

/// Turns the density at `density_redshift()` into the redshift at which each cell is ionized.
template <class M, class T = float>
concept ReionizationTimeModel = requires(const M& model, Snapshot<T>& snapshot, View<T> z_re) {
  { model.density_redshift() } -> std::convertible_to<double>;
  model.reionization_redshift(snapshot, z_re);
};

template <class M, class T = float>
concept IonizationModel = SnapshotModel<M, T> || ReionizationTimeModel<M, T>;

/// Where a model's ionizing photons went. `emitted` = `absorbed` + `left`, to rounding.
struct PhotonCount {
  double emitted = 0;
  /// In ionizations and recombinations, counted from the map and the density.
  double absorbed = 0;
  /// With no gas to ionize, once the whole box is.
  double left = 0;
  /// The factor by which the sources were scaled.
  double amplitude = 1;

  /// All four, under the names that files and reports use.
  [[nodiscard]] std::array<std::pair<const char*, double>, 4> named() const {
    return {{{"photons_emitted", emitted},
             {"photons_absorbed", absorbed},
             {"photons_left", left},
             {"amplitude", amplitude}}};
  }
};

/// A snapshot model that counts its photons, and also writes the gas temperature in K unless that
/// view is empty.
template <class M, class T = float>
concept ThermalModel =
    SnapshotModel<M, T> && requires(const M& model, Snapshot<T>& snapshot, View<T> view) {
      { model.ionize(snapshot, view, view) } -> std::same_as<PhotonCount>;
    };

/// A model that can be given fields in a GPU's memory says so, with a member
/// `static constexpr bool runs_on_gpu = true`. Any other is refused there.
template <class M>
concept GpuModel = M::runs_on_gpu;

/// What a model must know about the whole box in order to ionize a part of it: logarithms of
/// photon counts, or other numbers whose errors matter as much, that vary smoothly with redshift.
using Calibration = std::vector<double>;

/// Below this many ionizing photons per baryon, reionization has not begun.
inline constexpr double negligible_photons_per_baryon = 1e-5;

/// A snapshot model that can also work on a few planes, which makes its lightcones several times
/// faster. A lightcone ionizes some whole boxes, interpolates their calibrations to the other
/// redshifts, and there asks only for the planes that it keeps. It turns the box so that the line
/// of sight is axis 0, so the model must treat all axes alike.
///
/// `photons_per_baryon` guides the choice of whole boxes. `ionize_planes` fills as many planes as
/// its view has, from `first_plane` on, wrapping around the box.
template <class M, class T = float>
concept SlabModel = requires(const M& model, const Cosmology& cosmology, Snapshot<T>& snapshot,
                             const Calibration& calibration, Index first_plane, View<T> view) {
  { model.photons_per_baryon(cosmology, 0.0) } -> std::convertible_to<double>;
  { model.ionize(snapshot, view) } -> std::same_as<Calibration>;
  model.ionize_planes(snapshot, calibration, first_plane, view);
};

}  // namespace reion

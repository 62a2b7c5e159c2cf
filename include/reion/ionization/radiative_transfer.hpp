#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "reion/ionization/model.hpp"
#include "reion/ionization/profile/library.hpp"
#include "reion/sources/emitters.hpp"

namespace reion {

/// How the sources' bubbles are put together. Both ways conserve photons to rounding.
enum class Assembly : std::uint8_t {
  /// Sources whose bubbles have met grow on as one.
  merged,
  /// GRIZZLY's own steps, on one thread: a reference that is 10 to 100 times slower.
  source_by_source,
};

/// Keeps a profile library from one map to the next, and starts another whenever the spectrum, gas
/// or cosmology differs from its own. Copies share it, across threads too.
class ProfileCache {
 public:
  ProfileCache();
  /// Starts from a library that was filled or loaded beforehand.
  ProfileCache(const ProfileLibrary& library);

  [[nodiscard]] ProfileLibrary library_for(const SourceSpectrum& spectrum,
                                           const Cosmology& cosmology,
                                           const ProfileLibraryOptions& options) const;

 private:
  struct Slot;
  std::shared_ptr<Slot> slot_;
};

/// What becomes of photons once they are emitted.
struct Transport {
  /// A hard spectrum sends some photons past the fronts, to ionize the gas in part and warm it.
  SourceSpectrum spectrum = SourceSpectrum::blackbody(5e4);
  /// Case B at 10⁴ K, at each cell's own density, times `clumping`.
  bool recombinations = true;
  double clumping = 1;
  Assembly assembly = Assembly::merged;
  ProfileCache profiles;

  void validate() const { require_between("model.clumping", clumping, 1e-3, 1e3); }
};

/// Ionization in the manner of GRIZZLY (Ghara et al. 2015, 2018): each source ionizes the nearest
/// gas until its photons run out, and one-dimensional profiles give the tails and temperatures.
/// A photon ionizes one atom, of hydrogen or helium, or undoes one recombination.
struct RadiativeTransfer {
  /// A halo law, or a source model of the excursion set.
  Emitters sources = PowerLawHalos{};
  /// For how long halos have shone, and gas has recombined.
  double age_myr = 100;
  Transport transport;
  /// If set, all sources are scaled by the one factor that ionizes this share of the volume, to
  /// within `tolerance`. That takes about five maps. At a tolerance of 1, the first is kept.
  std::optional<double> ionized_fraction;
  double tolerance = 1e-4;

  void validate() const;
  [[nodiscard]] double extra_fields() const {
    return 0.75 + (std::holds_alternative<AnyHaloLaw>(sources) ? Halos::typical_fields : 0);
  }

  /// `temperature_k`, unless it is empty, takes the temperature of each cell's neutral gas, or of
  /// its ionized gas if it has no other.
  template <Real T>
  PhotonCount ionize(Snapshot<T>& snapshot, ViewOf<T> neutral_fraction,
                     ViewOf<T> temperature_k = {}) const;
};

/// The factor on the model's sources that ionizes this share of the volume. Writes that map.
template <Real T>
double find_amplitude(RadiativeTransfer model, double ionized_fraction, Snapshot<T>& snapshot,
                      ViewOf<T> neutral_fraction) {
  model.ionized_fraction = ionized_fraction;
  return model.ionize(snapshot, neutral_fraction).amplitude;
}

}  // namespace reion

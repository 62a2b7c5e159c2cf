#pragma once

#include <cstddef>
#include <vector>

#include "ionization/profile/atomic_rates.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"

namespace reion::profile {

/// What a shell takes from a beam, for each unit of an absorber's column [cm⁻²].
struct Absorbed {
  PerAbsorber photons{};
  /// The energy of the photoelectrons, and the part of it that `fast_energy_ev` counts.
  PerAbsorber electron_ev{};
  PerAbsorber fast_ev{};
  /// The share of the shell that the absorber's front takes up: 1 if the shell resolves it. In a
  /// thicker shell, ions and atoms lie on two sides of a thin front, and meet only within it.
  PerAbsorber mixing{};
};

/// The photons of one time step on their way out through the shells, in a few energy groups.
class Beam {
 public:
  Beam(const SourceSpectrum& spectrum, double resolution);

  /// Starts again at the source.
  void emit(double photons);
  /// Tries the next shell with these columns of absorbers [cm⁻²].
  [[nodiscard]] Absorbed try_shell(const PerAbsorber& columns);
  /// Takes the last try to hold for this share of the step.
  void accept(double share_of_step);
  /// Moves past the shell, once tries are accepted for all of the step.
  void pass_shell();

  [[nodiscard]] bool spent() const { return first_ == groups_.size(); }
  [[nodiscard]] double photons() const;
  /// Of hydrogen, over the photons that the source emits.
  [[nodiscard]] double mean_cross_section_cm2() const;

 private:
  struct Group {
    double share;
    PerAbsorber sigma;
    /// `sigma` times the energies that `Absorbed` sums.
    PerAbsorber sigma_electron_ev;
    PerAbsorber sigma_fast_ev;
    double entering;
    double tried;
    double leaving;
  };

  void add_group(double energy_ev, double share);

  std::vector<Group> groups_;
  /// The groups below this one, which are the softest, are used up.
  std::size_t first_ = 0;
  double negligible_photons_ = 0;
};

}  // namespace reion::profile

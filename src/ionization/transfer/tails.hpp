#pragma once

#include <vector>

#include "ionization/transfer/budget.hpp"
#include "reion/ionization/profile/library.hpp"

namespace reion {

/// What the one-dimensional profiles say of one map: how many of a source's photons end more than
/// half a cell beyond its front, how far they go, and how warm they leave the gas.
class Tails {
 public:
  /// For sources that emit up to `most_photons` in `age_myr`, in units of a mean cell's atoms.
  Tails(ProfileLibrary library, const Box& box, double redshift, double age_myr,
        double most_photons);

  /// If not, the spectrum is so soft that every photon ends at a front, and nothing was solved.
  [[nodiscard]] bool matter() const { return !shares_.empty(); }
  [[nodiscard]] double hard_photons(double emitted) const;

  /// Spreads the `arrivals` of a budget that has been spent, and absorbs every one of them in the
  /// gas that it left neutral. The share that this ionizes of such gas replaces the arrivals.
  template <Real T>
  void absorb(const Budget<T>& budget, Workspace& workspace);

  /// After `absorb`, if the tails matter. `temperature_k` may be the budget's arrivals.
  template <Real T>
  void write_temperature(const Budget<T>& budget, View<T> temperature_k,
                         const Workspace& workspace) const;

 private:
  [[nodiscard]] ProfileSummary profile(double emitted) const;
  [[nodiscard]] double emitted_at(std::size_t node) const;

  ProfileLibrary library_;
  Box box_;
  double redshift_;
  double age_myr_;
  double most_photons_;
  /// Photons that stop within this of a front count as part of it.
  double front_mpc_;
  /// From the brightest source down, evenly in the logarithm of its photons.
  std::vector<double> shares_;
  /// The photons of a source whose share of hard ones is the map's.
  double typical_photons_ = 1;
};

}  // namespace reion

#pragma once

#include <array>

namespace reion {

struct Profile;

/// What a map needs of a profile.
struct ProfileSummary {
  /// The comoving radius where x_HII = 0.5.
  double front_mpc = 0;
  /// Mass-weighted, inside the front.
  double ionized_temperature_k = 0;
  /// Of gas that the source has not reached.
  double unheated_temperature_k = 0;

  /// The share of all the source's ionized atoms, helium included, that lie more than
  /// `distance_mpc` (comoving) beyond the front. It never rises with distance, and is 0 from 10⁴
  /// Mpc on.
  [[nodiscard]] double share_beyond(double distance_mpc) const;

  /// The temperature of gas in the tail that is ionized to this fraction, in [0, 1]. It starts at
  /// `unheated_temperature_k` and never falls, so at 1 it can exceed `ionized_temperature_k`.
  [[nodiscard]] double temperature_k(double ionized_fraction) const;

  /// The logarithm of `share_beyond` at 0, and then at eight distances a decade from 10⁻⁴ Mpc.
  std::array<double, 66> log_shares{};
  /// The logarithm of the rise in temperature [K], at four fractions a decade from 10⁻⁸ to 1.
  std::array<double, 33> log_heating{};
};

/// For gas that was neutral before the source, and is at `unheated_k` where no photon reaches.
[[nodiscard]] ProfileSummary summarize(const Profile& profile, double unheated_k);

}  // namespace reion

#include "reion/ionization/profile/summary.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "ionization/profile/shell.hpp"
#include "reion/core/error.hpp"
#include "reion/ionization/profile/solver.hpp"

namespace reion {
namespace {

using profile::volume_between;

constexpr double first_distance_mpc = 1e-4;
constexpr double distances_per_decade = 8;
constexpr double first_fraction = 1e-8;
constexpr double fractions_per_decade = 4;
/// Stands for zero in the tables of logarithms.
constexpr double tiny = 1e-20;

/// A table at a fractional index.
double look_up(std::span<const double> table, double at) {
  const std::size_t row = std::min(static_cast<std::size_t>(at), table.size() - 2);
  return std::lerp(table[row], table[row + 1], at - static_cast<double>(row));
}

double inner_radius(const Profile& profile, std::size_t shell) {
  return shell > 0 ? profile.outer_radius_mpc[shell - 1] : 0;
}

double mean_temperature_within(const Profile& profile, double radius) {
  double sum = 0;
  for (std::size_t i = 0; i < profile.x_hii.size() && inner_radius(profile, i) < radius; ++i) {
    sum += profile.temperature_k[i] *
           volume_between(inner_radius(profile, i), std::min(profile.outer_radius_mpc[i], radius));
  }
  return sum / volume_between(0, radius);
}

void tabulate_shares(const Profile& profile, ProfileSummary& summary) {
  const std::vector<double>& outer = profile.outer_radius_mpc;
  // The ions beyond each shell's inner edge.
  std::vector<double> beyond(outer.size() + 1);
  for (std::size_t i = outer.size(); i-- > 0;) {
    const double ions =
        profile.x_hii[i] + profile.helium_per_hydrogen * (profile.x_heii[i] + profile.x_heiii[i]);
    beyond[i] = beyond[i + 1] + ions * volume_between(inner_radius(profile, i), outer[i]);
  }
  for (double& volume : std::span(beyond).subspan(1)) volume /= beyond.front();
  beyond.front() = 1;
  for (std::size_t row = 0; row < summary.log_shares.size(); ++row) {
    const double decades = (static_cast<double>(row) - 1) / distances_per_decade;
    const double radius =
        summary.front_mpc + (row > 0 ? first_distance_mpc * std::pow(10, decades) : 0);
    const std::size_t i = std::ranges::upper_bound(outer, radius) - outer.begin();
    double share = 0;
    if (i < outer.size()) {
      const double inner = inner_radius(profile, i);
      const double place = (radius - inner) / (outer[i] - inner);
      share = beyond[i + 1] > 0 ? beyond[i] * std::pow(beyond[i + 1] / beyond[i], place)
                                : beyond[i] * (1 - place);
    }
    summary.log_shares[row] = std::log(std::max(share, tiny));
  }
}

void tabulate_heating(const Profile& profile, ProfileSummary& summary) {
  const std::vector<double>& x = profile.x_hii;
  const auto rise = [&](double temperature_k) {
    return std::max(temperature_k - summary.unheated_temperature_k, tiny);
  };
  double highest = tiny;
  for (std::size_t row = 0; row + 1 < summary.log_heating.size(); ++row) {
    const double fraction =
        first_fraction * std::pow(10, static_cast<double>(row) / fractions_per_decade);
    // The last shell before the gas is less ionized than that.
    std::size_t i = 0;
    while (i + 1 < x.size() && x[i + 1] >= fraction) ++i;
    double per_ion = rise(profile.temperature_k[i]) / x[i];
    if (i + 1 < x.size() && x[i] >= fraction && x[i + 1] > 1e-12) {
      const double next = rise(profile.temperature_k[i + 1]) / x[i + 1];
      per_ion *= std::pow(next / per_ion, std::log(fraction / x[i]) / std::log(x[i + 1] / x[i]));
    }
    highest = std::max(highest, per_ion * fraction);
    summary.log_heating[row] = std::log(highest);
  }
  summary.log_heating.back() = std::log(std::max(highest, rise(summary.ionized_temperature_k)));
}

}  // namespace

double ProfileSummary::share_beyond(double distance_mpc) const {
  require(distance_mpc >= 0, "distance_mpc is ", distance_mpc, ", but must be 0 or more");
  const double scaled = distance_mpc / first_distance_mpc;
  const double at = scaled < 1 ? scaled : 1 + distances_per_decade * std::log10(scaled);
  if (at >= static_cast<double>(log_shares.size() - 1)) return 0;
  const double share = std::exp(look_up(log_shares, at));
  return share > 2 * tiny ? share : 0;
}

double ProfileSummary::temperature_k(double ionized_fraction) const {
  require_between("ionized_fraction", ionized_fraction, 0, 1);
  const double scaled = ionized_fraction / first_fraction;
  return unheated_temperature_k +
         (scaled < 1 ? scaled * std::exp(log_heating.front())
                     : std::exp(look_up(log_heating, fractions_per_decade * std::log10(scaled))));
}

ProfileSummary summarize(const Profile& profile, double unheated_k) {
  profile.validate();
  require_positive("unheated_k", unheated_k);
  ProfileSummary summary{.front_mpc = profile.front_mpc(), .unheated_temperature_k = unheated_k};
  require(summary.front_mpc > 0, "the profile has no front: x_hii starts at ",
          profile.x_hii.front(), ", but must start above 0.5");
  summary.ionized_temperature_k = mean_temperature_within(profile, summary.front_mpc);
  tabulate_shares(profile, summary);
  tabulate_heating(profile, summary);
  return summary;
}

}  // namespace reion

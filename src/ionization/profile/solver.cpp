// Shells and time steps follow the front. A shell there is about as wide as the front moves in a
// step, and steps shrink towards each requested age until that is less than a mean free path. So
// the cost grows only with the logarithm of the bubble's size over the front's width.

#include "reion/ionization/profile/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ionization/profile/beam.hpp"
#include "ionization/profile/mesh.hpp"
#include "ionization/profile/shell.hpp"
#include "reion/core/error.hpp"

namespace reion {
namespace {

using namespace profile;

class Solver {
 public:
  Solver(const ProfileProblem& problem, double first_age_s, double last_age_s)
      : problem_(problem),
        beam_(problem.spectrum, problem.resolution),
        growth_(0.2 / problem.resolution),
        step_share_(0.1 / problem.resolution),
        redshift_(problem.redshift),
        hydrogen_per_mpc3_(problem.hydrogen_per_cm3 *
                           std::pow(cm_per_mpc / (1 + problem.redshift), 3)) {
    const double recombination_s =
        1 / (problem.clumping * case_b_recombination_cm3_per_s(1e4) * problem.hydrogen_per_cm3);
    settling_s_ = problem.recombinations ? std::min(first_age_s, recombination_s) : first_age_s;

    Gas gas{.x_hi = 1 - problem.ionized_fraction, .x_hii = problem.ionized_fraction, .x_hei = 1};
    gas.energy_ev = problem.temperature_k * gas.heat_capacity_ev_per_k(helium());
    const double most_ions =
        problem.photons_per_s * last_age_s * problem.spectrum.mean_energy_ev() / threshold_ev[hi];
    shells_ = {{0, sphere_mpc(most_ions / gas.x_hi) + problem.reach_mpc, gas}};

    // The first front is where the photons run out, or else where they are spread too thin.
    const double first_step_s = longest_step_s();
    const double photons = problem.photons_per_s * first_step_s;
    const double thin_cm =
        std::sqrt(photons * beam_.mean_cross_section_cm2() / (4 * std::numbers::pi));
    front_mpc_ = std::min(sphere_mpc(photons), thin_cm * (1 + redshift_) / cm_per_mpc);
    speed_mpc_per_s_ = front_mpc_ / first_step_s;
  }

  Profile run_to(double age_myr) {
    double left_s = age_myr * seconds_per_myr - age_s_;
    while (left_s > 0) {
      const double resolved_s = finest_width_mpc() / speed_mpc_per_s_;
      const double wanted_s =
          std::min(longest_step_s(), std::max(1.5 * step_share_ * left_s, resolved_s));
      const double seconds = left_s / std::ceil(left_s / wanted_s);
      take_step(seconds);
      left_s -= seconds;
    }
    Profile result = snapshot();
    result.age_myr = age_myr;
    for (const Shell& shell : shells_) {
      result.budget.electrons_gained += hydrogen_per_mpc3_ * shell.volume() *
                                        (shell.gas.electrons(helium()) - problem_.ionized_fraction);
    }
    return result;
  }

 private:
  [[nodiscard]] double helium() const { return problem_.helium_per_hydrogen; }

  /// The radius that holds this many hydrogen nuclei.
  [[nodiscard]] double sphere_mpc(double nuclei) const {
    return std::cbrt(nuclei / (hydrogen_per_mpc3_ * volume_between(0, 1)));
  }

  [[nodiscard]] double column_per_mpc(double z) const {
    return hydrogen_per_mpc3_ * std::pow((1 + z) / cm_per_mpc, 2);
  }

  [[nodiscard]] double hubble_per_s(double z) const {
    return problem_.expansion ? problem_.expansion->hubble_per_s(z) : 0;
  }

  [[nodiscard]] double finest_width_mpc() const {
    const double free_path = 1 / (column_per_mpc(redshift_) * beam_.mean_cross_section_cm2());
    // The lower limit leaves a shell's width enough digits.
    return std::clamp(free_path / problem_.resolution, 1e-9 * front_mpc_, growth_ / 8 * front_mpc_);
  }

  /// Steps are even in √t until the bubble has had time to settle, and in ln t from then on.
  [[nodiscard]] double longest_step_s() const {
    const double age = std::max(age_s_, step_share_ * step_share_ * settling_s_ / 4);
    const double seconds = step_share_ * std::sqrt(age * std::max(age, settling_s_));
    return problem_.expansion ? std::min(seconds, step_share_ / (4 * hubble_per_s(redshift_)))
                              : seconds;
  }

  /// Moves the redshift on, by the midpoint rule.
  Step expand(double seconds) {
    const auto after = [&](double fall) { return redshift_ + (1 + redshift_) * std::expm1(-fall); };
    const double z = after(hubble_per_s(redshift_) * seconds / 2);
    redshift_ = after(hubble_per_s(z) * seconds);
    return {.seconds = seconds,
            .redshift = z,
            .hubble_per_s = hubble_per_s(z),
            .hydrogen_per_cm3 = hydrogen_per_mpc3_ * std::pow((1 + z) / cm_per_mpc, 3),
            .hydrogen_per_mpc3 = hydrogen_per_mpc3_,
            .column_per_mpc = column_per_mpc(z)};
  }

  void take_step(double seconds) {
    const double travel = std::min(speed_mpc_per_s_ * seconds, growth_ / 3 * front_mpc_);
    remesh(shells_, {.front_mpc = front_mpc_,
                     .helium_front_mpc = helium_front_mpc_,
                     .width_at_front_mpc = std::max(finest_width_mpc(), travel),
                     .growth = growth_});
    const Step step = expand(seconds);
    beam_.emit(problem_.photons_per_s * seconds);
    budget_.emitted += problem_.photons_per_s * seconds;
    for (Shell& shell : shells_) advance(shell, beam_, step, problem_, budget_);
    budget_.escaped += beam_.photons();
    age_s_ += seconds;
    follow_fronts(seconds);
  }

  void follow_fronts(double seconds) {
    const Profile now = snapshot();
    // Until a front shows, the search closes in on the source.
    front_mpc_ = std::max(now.front_mpc(), front_mpc_ / 2);
    helium_front_mpc_ = now.front_mpc(now.x_heiii);
    // The front's own position jitters by a shell, but the ionized volume grows smoothly.
    double volume = 0;
    for (const Shell& shell : shells_) {
      volume += shell.volume() * std::max(0.0, shell.gas.x_hii - shells_.back().gas.x_hii);
    }
    const double change = volume > 0 ? std::abs(1 - ionized_mpc3_ / volume) : 1;
    speed_mpc_per_s_ = std::max({front_mpc_ * change / (3 * seconds), speed_mpc_per_s_ / 4,
                                 std::numeric_limits<double>::min()});
    ionized_mpc3_ = volume;
  }

  [[nodiscard]] Profile snapshot() const {
    Profile now{.redshift = redshift_, .helium_per_hydrogen = helium(), .budget = budget_};
    for (auto* column :
         {&now.outer_radius_mpc, &now.x_hii, &now.x_heii, &now.x_heiii, &now.temperature_k}) {
      column->reserve(shells_.size());
    }
    for (const Shell& shell : shells_) {
      now.outer_radius_mpc.push_back(shell.outer);
      now.x_hii.push_back(std::min(shell.gas.x_hii, 1.0));
      now.x_heii.push_back(helium() > 0 ? std::min(shell.gas.x_heii, 1.0) : 0);
      now.x_heiii.push_back(helium() > 0 ? std::min(shell.gas.x_heiii, 1.0) : 0);
      now.temperature_k.push_back(shell.gas.temperature_k(helium()));
    }
    return now;
  }

  const ProfileProblem& problem_;
  Beam beam_;
  double growth_;
  double step_share_;
  double redshift_;
  double hydrogen_per_mpc3_;
  double settling_s_ = 0;
  std::vector<Shell> shells_;
  PhotonBudget budget_;
  double age_s_ = 0;
  double front_mpc_ = 0;
  double helium_front_mpc_ = 0;
  double speed_mpc_per_s_ = 0;
  double ionized_mpc3_ = 0;
};

}  // namespace

void ProfileProblem::validate() const {
  require_between("photons_per_s", photons_per_s, 1e30, 1e70);
  require_redshift("redshift", redshift);
  require_between("hydrogen_per_cm3", hydrogen_per_cm3, 1e-15, 1e6);
  require_between("helium_per_hydrogen", helium_per_hydrogen, 0, 1);
  require_between("temperature_k", temperature_k, 1e-3, 1e8);
  require_between("ionized_fraction", ionized_fraction, 0, 0.4);
  require_between("clumping", clumping, 1e-3, 1e4);
  require_between("extra_heat_ev", extra_heat_ev, 0, 10);
  require_between("reach_mpc", reach_mpc, 1e-12, 1e6);
  require_between("resolution", resolution, 0.5, 16);
}

std::vector<Profile> solve_profiles(const ProfileProblem& problem,
                                    std::span<const double> ages_myr) {
  problem.validate();
  require(!ages_myr.empty(), "ages_myr is empty, but needs at least one age");
  double before = 0;
  for (const double age : ages_myr) {
    require_between("age_myr", age, 1e-9, 1e5);
    require(age > before, "ages_myr must rise, but ", age, " follows ", before);
    before = age;
  }
  if (problem.expansion) {
    const double left_myr =
        1e3 * (problem.expansion->age_gyr(0) - problem.expansion->age_gyr(problem.redshift));
    require(ages_myr.back() <= left_myr, "age_myr is ", ages_myr.back(), ", but only ", left_myr,
            " Myr pass between redshift ", problem.redshift, " and today");
  }
  Solver solver(problem, ages_myr.front() * seconds_per_myr, ages_myr.back() * seconds_per_myr);
  std::vector<Profile> profiles;
  profiles.reserve(ages_myr.size());
  for (const double age : ages_myr) profiles.push_back(solver.run_to(age));
  return profiles;
}

Profile solve_profile(const ProfileProblem& problem, double age_myr) {
  return std::move(solve_profiles(problem, std::array{age_myr}).front());
}

}  // namespace reion

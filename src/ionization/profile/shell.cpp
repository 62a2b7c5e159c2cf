// Each shell is solved exactly at fixed rates, and the rates are iterated until they agree with the
// shell's mean state over the step. So a step may be far longer than an ionization takes.

#include "ionization/profile/shell.hpp"

#include <algorithm>
#include <cmath>

#include "ionization/profile/decay.hpp"

namespace reion::profile {
namespace {

constexpr int max_iterations = 30;
/// Of a step. A shell whose rates do not settle takes its step in halves, down to this.
constexpr double shortest_share = 1.0 / 1024;
/// On the photons that a shell takes, against the ionizations that they make.
constexpr double photon_tolerance = 5e-4;
/// On the electron density and the temperature.
constexpr double state_tolerance = 5e-3;

/// The mean state that the rates are taken from.
struct Guess {
  PerAbsorber fractions;
  double electrons;
  double temperature_k;
};

Guess guess_from(const Gas& gas, double helium) {
  return {{gas.x_hi, gas.x_hei, gas.x_heii}, gas.electrons(helium), gas.temperature_k(helium)};
}

/// Events over the step, for each atom or ion that can have them.
struct Rates {
  PerAbsorber photo{};
  PerAbsorber secondary{};
  PerAbsorber collisional{};
  PerAbsorber recombination{};

  [[nodiscard]] double ionization(int i) const { return photo[i] + secondary[i] + collisional[i]; }
};

struct Evolution {
  Gas mean;
  Gas end;
};

void evolve_hydrogen(const Gas& start, const Rates& rates, Evolution& gas) {
  const double up = rates.ionization(hi);
  const double down = rates.recombination[hi];
  const Decay decay(up + down);
  gas.mean.x_hi = decay.mean * start.x_hi + decay.source_mean * down;
  gas.mean.x_hii = decay.mean * start.x_hii + decay.source_mean * up;
  gas.end.x_hi = decay.end * start.x_hi + decay.mean * down;
  gas.end.x_hii = decay.end * start.x_hii + decay.mean * up;
}

/// Each stage decays exactly while its neighbours feed it at their mean rates. That conserves
/// nuclei and keeps every fraction positive.
void evolve_helium(const Gas& start, const Rates& rates, Evolution& gas) {
  const double up_1 = rates.ionization(hei);
  const double up_2 = rates.ionization(heii);
  const double down_2 = rates.recombination[hei];
  const double down_3 = rates.recombination[heii];
  const Decay one(up_1);
  const Decay two(down_2 + up_2);
  const Decay three(down_3);
  const double fed = up_1 * one.mean * start.x_hei + down_3 * three.mean * start.x_heiii;
  const double x_heii = (two.mean * start.x_heii + two.source_mean * fed) /
                        (two.mean + two.source_mean * (down_2 * one.mean + up_2 * three.mean));
  gas.mean.x_hei = one.mean * start.x_hei + one.source_mean * down_2 * x_heii;
  gas.mean.x_heii = x_heii;
  gas.mean.x_heiii = three.mean * start.x_heiii + three.source_mean * up_2 * x_heii;
  gas.end.x_hei = one.end * start.x_hei + one.mean * down_2 * x_heii;
  gas.end.x_heii =
      two.end * start.x_heii + two.mean * (up_1 * gas.mean.x_hei + down_3 * gas.mean.x_heiii);
  gas.end.x_heiii = three.end * start.x_heiii + three.mean * up_2 * x_heii;
}

/// A shell over a share of a step: the rates of a guess, and the gas that they lead to.
class Trial {
 public:
  Trial(const Shell& shell, const Step& step, double share, const ProfileProblem& problem)
      : start_(shell.gas),
        step_(step),
        problem_(problem),
        seconds_(share * step.seconds),
        helium_(problem.helium_per_hydrogen),
        column_(step.column_per_mpc * shell.width()),
        nuclei_(step.hydrogen_per_mpc3 * shell.volume()),
        per_area_(share * column_ / nuclei_) {}

  void run(const Guess& guess, Beam& beam) {
    const PerAbsorber present = per_hydrogen(guess.fractions);
    const Absorbed absorbed =
        beam.try_shell({column_ * present[hi], column_ * present[hei], column_ * present[heii]});
    const CollisionRates collisions = collision_rates(guess.temperature_k);
    const double exposure = guess.electrons * step_.hydrogen_per_cm3 * seconds_;
    double heat_ev = 0;
    double fast_ev = 0;
    for (int i = 0; i < absorbers; ++i) {
      rates_.photo[i] = per_area_ * absorbed.photons[i];
      if (problem_.collisional_ionization) {
        rates_.collisional[i] = exposure * absorbed.mixing[i] * collisions.ionization[i];
      }
      rates_.recombination[i] = exposure * clumping() * collisions.recombination[i];
      heat_ev += per_area_ * present[i] *
                 (absorbed.electron_ev[i] + problem_.extra_heat_ev * absorbed.photons[i]);
      fast_ev += per_area_ * present[i] * absorbed.fast_ev[i];
    }
    if (problem_.secondary_electrons) {
      const SecondaryYields yields = secondary_yields(1 - guess.fractions[hi]);
      rates_.secondary[hi] = fast_ev * yields.hi_per_ev;
      rates_.secondary[hei] = helium_ > 0 ? fast_ev * yields.hei_per_ev / helium_per_hydrogen : 0;
      heat_ev -= fast_ev * (1 - yields.heat_share);
    }
    evolve_hydrogen(start_, rates_, gas_);
    evolve_helium(start_, rates_, gas_);
    if (problem_.isothermal) {
      for (Gas* gas : {&gas_.mean, &gas_.end}) {
        gas->energy_ev = problem_.temperature_k * gas->heat_capacity_ev_per_k(helium_);
      }
    } else {
      evolve_energy(heat_ev, guess, collisions, absorbed.mixing);
    }
  }

  [[nodiscard]] const Evolution& gas() const { return gas_; }

  /// Whether the last run, from `guess`, led back to it.
  [[nodiscard]] bool agrees(const Guess& guess, const Guess& result) const {
    const PerAbsorber assumed = per_hydrogen(guess.fractions);
    const PerAbsorber found = per_hydrogen(result.fractions);
    double photons = 0;
    double mismatch = 0;
    for (int i = 0; i < absorbers; ++i) {
      photons += rates_.photo[i] * assumed[i];
      mismatch += rates_.photo[i] * std::abs(found[i] - assumed[i]);
    }
    // Below 10⁻⁶, electrons neither recombine nor cool to speak of.
    return mismatch <= photon_tolerance * photons &&
           std::abs(result.electrons - guess.electrons) <=
               state_tolerance * guess.electrons + 1e-6 &&
           std::abs(result.temperature_k - guess.temperature_k) <=
               state_tolerance * guess.temperature_k;
  }

  void add_events(PhotonBudget& budget) const {
    const PerAbsorber atoms = mean_absorbers();
    const PerAbsorber ions = mean_ions();
    for (int i = 0; i < absorbers; ++i) {
      budget.secondary_ionizations += nuclei_ * rates_.secondary[i] * atoms[i];
      budget.collisional_ionizations += nuclei_ * rates_.collisional[i] * atoms[i];
      budget.recombinations += nuclei_ * rates_.recombination[i] * ions[i];
    }
  }

 private:
  [[nodiscard]] double clumping() const { return problem_.recombinations ? problem_.clumping : 0; }
  [[nodiscard]] PerAbsorber per_hydrogen(const PerAbsorber& fractions) const {
    return {fractions[hi], helium_ * fractions[hei], helium_ * fractions[heii]};
  }
  [[nodiscard]] PerAbsorber mean_absorbers() const {
    return per_hydrogen({gas_.mean.x_hi, gas_.mean.x_hei, gas_.mean.x_heii});
  }
  [[nodiscard]] PerAbsorber mean_ions() const {
    return per_hydrogen({gas_.mean.x_hii, gas_.mean.x_heii, gas_.mean.x_heiii});
  }

  /// Cooling is made linear in T about the guess, so the iteration is Newton's method for T.
  void evolve_energy(double heat_ev, const Guess& guess, const CollisionRates& collisions,
                     const PerAbsorber& mixing) {
    const PerAbsorber atoms = mean_absorbers();
    const PerAbsorber ions = mean_ions();
    double cooling = collisions.free_free_cooling * (ions[hi] + ions[hei] + 4 * ions[heii]);
    double steepness = 0;
    for (int i = 0; i < absorbers; ++i) {
      cooling += clumping() * collisions.recombination_cooling[i] * ions[i] +
                 mixing[i] * collisions.impact_cooling[i] * atoms[i];
      steepness += mixing[i] * collisions.impact_cooling_slope[i] * atoms[i];
    }
    // A slope of at least Λ / T keeps the energy positive.
    const double slope = std::max(steepness, cooling);
    const double exposure = guess.electrons * step_.hydrogen_per_cm3 * seconds_;
    const double squared = (1 + step_.redshift) * (1 + step_.redshift);
    const double compton_ev_per_k =
        5.65e-36 / erg_per_ev * squared * squared * guess.electrons * seconds_;
    const double source = heat_ev + exposure * (slope - cooling) +
                          compton_ev_per_k * cmb_temperature_k(step_.redshift);
    const Decay decay((exposure * slope / guess.temperature_k + compton_ev_per_k) /
                          gas_.mean.heat_capacity_ev_per_k(helium_) +
                      2 * step_.hubble_per_s * seconds_);
    gas_.mean.energy_ev = decay.mean * start_.energy_ev + decay.source_mean * source;
    gas_.end.energy_ev = decay.end * start_.energy_ev + decay.mean * source;
  }

  const Gas& start_;
  const Step& step_;
  const ProfileProblem& problem_;
  double seconds_;
  double helium_;
  double column_;
  double nuclei_;
  /// Turns the photons of a whole step into those per cm² in this part of it.
  double per_area_;
  Rates rates_;
  Evolution gas_{};
};

/// The secant method in the logarithm of one positive unknown. Plain iteration crawls in a thick
/// shell that gets about one photon per atom, and swings where recombinations set the electrons.
class Secant {
 public:
  [[nodiscard]] double next(double guess, double result, double max_gain) {
    if (!(guess > 0 && result > 0)) return result;
    const double change = std::log(result / guess);
    if (last_change_ != 0) {
      const double progress = 1 - change / last_change_;
      gain_ = std::clamp(gain_ / std::max(progress, 0.5), 0.2, max_gain);
    }
    last_change_ = change;
    const double limit = std::max(std::abs(change), 1.0);
    return guess * std::exp(std::clamp(gain_ * change, -limit, limit));
  }

 private:
  double gain_ = 1;
  double last_change_ = 0;
};

/// Runs `trial` until it agrees with its guess, and says whether it came to.
bool iterate(Trial& trial, Guess guess, Beam& beam, double helium) {
  std::array<Secant, absorbers> fractions;
  Secant electrons;
  Secant temperature;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    trial.run(guess, beam);
    Guess next = guess_from(trial.gas().mean, helium);
    if (trial.agrees(guess, next)) return true;
    if (iteration >= 2) {
      for (int i = 0; i < absorbers; ++i) {
        next.fractions[i] =
            std::min(1.0, fractions[i].next(guess.fractions[i], next.fractions[i], 1000));
      }
      next.electrons = electrons.next(guess.electrons, next.electrons, 1);
      next.temperature_k = temperature.next(guess.temperature_k, next.temperature_k, 1);
    }
    // Line cooling sets in steeply above 10⁴ K, where a long Newton step would overshoot.
    next.temperature_k = std::min(next.temperature_k, std::max(1.5 * guess.temperature_k, 1.2e4));
    guess = next;
  }
  return false;
}

}  // namespace

void advance(Shell& shell, Beam& beam, const Step& step, const ProfileProblem& problem,
             PhotonBudget& budget) {
  const double helium = problem.helium_per_hydrogen;
  if (beam.spent() && shell.gas.electrons(helium) == 0 && step.hubble_per_s == 0) return;
  // Shares are powers of two, so they sum exactly.
  for (double left = 1, share = 1; left > 0;) {
    Trial trial(shell, step, share, problem);
    if (!iterate(trial, guess_from(shell.gas, helium), beam, helium) && share > shortest_share) {
      share /= 2;
      continue;
    }
    trial.add_events(budget);
    shell.gas = trial.gas().end;
    beam.accept(share);
    left -= share;
    if (std::fmod(left, 2 * share) == 0) share *= 2;
  }
  beam.pass_shell();
}

}  // namespace reion::profile

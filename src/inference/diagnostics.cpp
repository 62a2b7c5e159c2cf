#include "reion/inference/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reion/core/error.hpp"
#include "reion/inference/scores.hpp"

namespace reion {
namespace {

constexpr double least_autocorrelation_times = 50;
constexpr double largest_r_hat = 1.05;
/// Fewer steps than this give no estimate at all.
constexpr Index least_steps = 4;

Index steps_of(std::span<const double> samples, Index walkers) {
  require(walkers > 0 && std::ssize(samples) % walkers == 0, samples.size(),
          " samples do not make whole steps of ", walkers, " walkers");
  return std::ssize(samples) / walkers;
}

/// The mean product of values `shift` apart, with pairs beyond the end counted as 0.
double lagged_product(std::span<const double> values, Index shift) {
  return std::transform_reduce(values.begin() + shift, values.end(), values.begin(), 0.0) /
         static_cast<double>(values.size());
}

/// The first step at which the mean log posterior is as it typically is in the second half.
Index steps_to_level_off(const Chain& chain) {
  std::vector<double> means(chain.steps() + 1);
  for (Index step = 0; step <= chain.steps(); ++step)
    means[step] = mean_of(chain.log_posteriors(step));
  const double level = quantile(std::span(means).subspan(means.size() / 2), 0.5);
  const bool rises = means[0] < level;
  const auto there = [&](double mean) { return rises ? mean >= level : mean <= level; };
  return std::ranges::find_if(means, there) - means.begin();
}

Index choose_burn_in(const Chain& chain) {
  const Index half = chain.steps() / 2;
  double steps = 2 * static_cast<double>(steps_to_level_off(chain));
  for (Index i = 0; i < chain.dimensions(); ++i)
    steps = std::max(steps, 5 * autocorrelation_time(chain.samples(i, half), chain.walkers()));
  return static_cast<Index>(std::min(std::ceil(steps), static_cast<double>(half)));
}

Index stuck_walkers(const Chain& chain, Index burn_in) {
  Index stuck = 0;
  for (Index walker = 0; walker < chain.walkers(); ++walker) {
    const auto at = [&](Index step) {
      return chain.positions(step).subspan(walker * chain.dimensions(), chain.dimensions());
    };
    if (std::ranges::equal(at(burn_in), at(chain.steps()))) ++stuck;
  }
  return stuck;
}

double rounded(double value, double parts) { return std::round(value * parts) / parts; }

/// Sets `converged` and `statement` from the figures.
void judge(Diagnostics& result, const Chain& chain, Index wanted_samples) {
  const auto largest = [](const std::vector<double>& values) {
    return std::ranges::max_element(values) - values.begin();
  };
  const Index slowest = largest(result.autocorrelation_time);
  const Index least_mixed = largest(result.r_hat);
  const double time = result.autocorrelation_time[slowest];
  const double r_hat = result.r_hat[least_mixed];
  const auto samples = static_cast<Index>(result.effective_samples[slowest]);
  const Index kept = chain.steps() - result.burn_in;
  const double times = std::floor(10 * static_cast<double>(kept) / time) / 10;

  std::string fault;
  if (kept < least_steps) {
    fault = join("it has only ", chain.steps(), " steps");
  } else if (const Index stuck = stuck_walkers(chain, result.burn_in); stuck > 0) {
    fault = join(stuck, " of its ", chain.walkers(), " walkers did not move in the last ", kept,
                 " steps");
  } else if (!(times >= least_autocorrelation_times)) {
    fault = join("its ", kept, " steps after burn-in are ", times, " autocorrelation times of ",
                 chain.names()[slowest], ", and ", least_autocorrelation_times, " are needed");
  } else if (!(r_hat < largest_r_hat)) {
    fault = join("its walkers disagree on ", chain.names()[least_mixed], ", whose R-hat is ",
                 rounded(r_hat, 1000), " and must be below ", largest_r_hat);
  } else if (samples < wanted_samples) {
    fault = join("it has ", samples, " effective samples of ", chain.names()[slowest], ", and ",
                 wanted_samples, " were asked for");
  }
  result.converged = fault.empty();
  result.statement = result.converged
                         ? join("The chain has converged, with at least ", samples,
                                " effective samples of each parameter and R-hat at most ",
                                rounded(r_hat, 1000), ".")
                         : join("The chain has not converged: ", fault, ".");
  if (result.failed > 0) {
    result.statement += join(" The posterior threw or was not a number for ", result.failed, " of ",
                             chain.steps() * chain.walkers(), " proposals, which were rejected.");
  }
}

}  // namespace

double autocorrelation_time(std::span<const double> samples, Index walkers) {
  constexpr Index longest_lag = 16;
  Index steps = steps_of(samples, walkers);
  if (steps < least_steps || std::ranges::min(samples) == std::ranges::max(samples))
    return INFINITY;
  std::vector<double> values(samples.begin(), samples.end());
  const double mean = mean_of(values);
  for (double& value : values) value -= mean;
  const double variance = lagged_product(values, 0);

  // Averaging steps in pairs keeps the variance of the mean, which is what τ measures, and halves
  // the lags. So the cost is linear in the chain's length, however long τ is.
  for (double block = 1;; block *= 2) {
    const double own = lagged_product(values, 0);
    double sum = own;
    bool done = steps <= longest_lag + 1;
    for (Index lag = 1; lag <= std::min(longest_lag, steps - 1); ++lag) {
      sum += 2 * lagged_product(values, lag * walkers);
      if (static_cast<double>(lag) * own >= 5 * sum) {
        done = true;
        break;
      }
    }
    if (done) return std::max(block * sum / variance, 1.0);
    steps /= 2;
    for (Index step = 0; step < steps; ++step) {
      for (Index k = step * walkers; k < (step + 1) * walkers; ++k)
        values[k] = (values[k + step * walkers] + values[k + (step + 1) * walkers]) / 2;
    }
    values.resize(steps * walkers);
  }
}

double split_r_hat(std::span<const double> samples, Index walkers) {
  const Index steps = steps_of(samples, walkers);
  if (steps < least_steps) return INFINITY;
  const Index length = steps / 2;
  std::vector<double> path(length);
  std::vector<double> means;
  double within = 0;
  for (const Index first : {Index{0}, steps - length}) {
    for (Index walker = 0; walker < walkers; ++walker) {
      for (Index k = 0; k < length; ++k) path[k] = samples[(first + k) * walkers + walker];
      means.push_back(mean_of(path));
      within += std::pow(deviation_of(path), 2) / static_cast<double>(2 * walkers);
    }
  }
  if (within == 0) return INFINITY;
  return std::sqrt(1 - 1 / static_cast<double>(length) + std::pow(deviation_of(means), 2) / within);
}

Diagnostics diagnose(const Chain& chain, Index effective_samples) {
  Diagnostics result{.burn_in = choose_burn_in(chain), .failed = chain.failed()};
  result.acceptance = static_cast<double>(chain.accepted()) /
                      static_cast<double>(std::max<Index>(chain.steps() * chain.walkers(), 1));
  for (Index i = 0; i < chain.dimensions(); ++i) {
    const std::vector<double> samples = chain.samples(i, result.burn_in);
    const double time = autocorrelation_time(samples, chain.walkers());
    result.autocorrelation_time.push_back(time);
    result.effective_samples.push_back(static_cast<double>(samples.size()) / time);
    result.r_hat.push_back(split_r_hat(samples, chain.walkers()));
  }
  judge(result, chain, effective_samples);
  return result;
}

}  // namespace reion

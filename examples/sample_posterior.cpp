// Fits a power law to three band powers and an upper limit. An argument names the chain's files.

#include <cmath>
#include <iostream>

#include "reion/inference/likelihood.hpp"
#include "reion/inference/sampler.hpp"
#include "reion/inference/scores.hpp"
#include "reion/io/chain_files.hpp"

double log_likelihood(std::span<const double> point) {
  static const reion::GaussianLikelihood likelihood({.values = {11, 19, 43, 120},
                                                     .errors = {2, 3, 8, 20},
                                                     .upper_limit = {false, false, false, true}});
  std::vector<double> model;
  for (const double k_per_mpc : {0.1, 0.2, 0.4, 0.8})
    model.push_back(point[0] * std::pow(k_per_mpc / 0.2, point[1]));
  return likelihood(model);
}

int main(int argc, char** argv) {
  const std::vector priors{reion::Prior::log_uniform(1, 100), reion::Prior::uniform(-1, 3)};
  const auto posterior = reion::with_priors(priors, log_likelihood);
  const auto start = reion::draw_start(priors, /*walkers=*/32, posterior);
  reion::Chain chain = reion::start_chain({"amplitude_mk2", "slope"}, start, posterior);
  const auto result = reion::sample_until_converged(chain, posterior, /*effective_samples=*/2000,
                                                    /*max_steps=*/10'000, /*seed=*/1);
  const std::vector<double> slopes = chain.samples(1, result.burn_in);
  std::cout << "slope: " << reion::mean_of(slopes) << " ± " << reion::deviation_of(slopes) << '\n'
            << result.statement << '\n';
  if (argc > 1) reion::io::write_chain(argv[1], chain);
  return result.converged ? 0 : 1;
}

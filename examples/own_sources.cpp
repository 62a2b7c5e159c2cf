// A source model of your own, in a lightcone and in a configuration.

#include <cmath>
#include <iostream>

#include "reion/ionization/excursion_set.hpp"
#include "reion/pipeline/simulate.hpp"

/// Halos that fade above a mass, and that are brighter at high redshift.
struct Quenched {
  double quench_msun = 1e11;

  static double zeta(double z) { return 20 * std::sqrt((1 + z) / 9); }
  double weight(double mass_msun, double /*z*/) const { return 1 / (1 + mass_msun / quench_msun); }
  static double min_mass_msun(const reion::Cosmology& /*cosmology*/, double /*z*/) { return 2e8; }
};

int main() {
  reion::Workspace workspace;
  const reion::InitialConditions<float> initial(reion::Cosmology{}, reion::Box::cube(48, 200), 1,
                                                workspace);
  const auto cone =
      reion::simulate_lightcone(reion::ExcursionSet<Quenched>{}, initial, {}, workspace);
  std::cout << "midpoint: " << cone.history.milestones().z50.value_or(0) << '\n';

  auto registry = reion::Registry::built_in();
  registry.sources.add("quenched", [](reion::Section& section) {
    Quenched sources;
    section.read("quench_msun", sources.quench_msun);
    return sources;
  });
  const auto json = R"({"box": {"cells": 48, "length_mpc": 200}, "redshift": 8,
                        "model": {"sources": {"kind": "quenched", "quench_msun": 1e10}}})"_json;
  const auto result = reion::simulate<float>(reion::Configuration(json, registry), workspace);
  std::cout << "mean neutral fraction: " << std::get<0>(result).mean_x_hi << '\n';
}

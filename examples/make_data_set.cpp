// A data set with a source model of your own, made and then read.

#include <unistd.h>

#include <iostream>

#include "reion/datasets/data_set.hpp"
#include "reion/datasets/generate.hpp"

/// Halos that fade above a mass.
struct Quenched {
  double quench_msun = 1e11;

  static double zeta(double /*z*/) { return 30; }
  double weight(double mass_msun, double /*z*/) const { return 1 / (1 + mass_msun / quench_msun); }
  static double min_mass_msun(const reion::Cosmology& /*cosmology*/, double /*z*/) { return 2e8; }
};

int main() {
  auto registry = reion::Registry::built_in();
  registry.sources.add("quenched", [](reion::Section& section) {
    Quenched sources;
    section.read("quench_msun", sources.quench_msun);
    return sources;
  });
  const auto json = R"({"box": {"cells": 16, "length_mpc": 64}, "lightcone": {}, "count": 4,
    "model": {"sources": {"kind": "quenched"}}, "accept": {"z50": [6.5, 10]},
    "priors": {"model.sources.quench_msun": {"log_uniform": [1e8, 1e12]}}})"_json;
  const auto folder = std::filesystem::temp_directory_path() / reion::join("quenched-", getpid());

  reion::Workspace workspace;
  reion::generate_data_set(reion::DataSetPlan(json, registry), folder, workspace);
  const reion::DataSet set(folder);
  for (reion::Index row = 0; row < set.count(); ++row) {
    const reion::Sample sample = set.sample(row);
    std::cout << "midpoint " << sample.labels.at("z50") << ", "
              << sample.arrays.at("slices").values.size() << " pixels\n";
  }
  std::filesystem::remove_all(folder);
}

// A host code ionizes a density that it owns, in Fortran order and double precision.

#include <cmath>
#include <iostream>
#include <vector>

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/sources/constant_zeta.hpp"

int main() {
  const reion::Box box{.cells = {40, 30, 25}, .length_mpc = {120, 90, 75}};
  std::vector<double> density(box.size());
  std::vector<double> x_hi(box.size());
  std::vector<double> brightness_mk(box.size());
  for (std::size_t i = 0; i < density.size(); ++i) density[i] = 0.3 * std::sin(0.15708 * (i % 40));
  const auto view = [&](auto& cells) {
    return reion::View<double>::fortran(cells.data(), box.cells);
  };

  reion::Workspace workspace(/*threads=*/2);
  const reion::ExcursionSet<reion::ConstantZeta> model{.sources = {.efficiency = 25}};
  reion::Snapshot snapshot(reion::Cosmology{}, box, /*redshift=*/8, view(density), workspace);
  const double mean = reion::ionize(model, snapshot, view(x_hi));
  reion::brightness_temperature(snapshot, view(x_hi), view(brightness_mk));

  std::cout << "mean neutral fraction: " << mean << "\nin a void: " << brightness_mk[30] << " mK\n";
}

// An ionization model of your own: cells are ionized in order of their smoothed density.

#include <iostream>

#include "reion/signal/lightcone.hpp"

struct DensestFirst {
  double z_mean = 8;
  double radius_mpc = 5;

  /// It touches cells only through the library.
  static constexpr bool runs_on_gpu = true;

  double density_redshift() const { return z_mean; }

  void reionization_redshift(reion::Snapshot<float>& snapshot, reion::View<float> z_re) const {
    auto filter = reion::Filter<float>::top_hat(snapshot.box(), radius_mpc);
    filter.scale = 6;
    filter.offset = z_mean;
    reion::inverse_transform(snapshot.spectrum(), filter, z_re, snapshot.workspace());
  }
};

int main() {
  reion::Workspace workspace;
  const reion::InitialConditions<float> initial(reion::Cosmology{}, reion::Box::cube(48, 200), 1,
                                                workspace);
  const auto cone = reion::simulate_lightcone(DensestFirst{}, initial, {}, workspace);
  std::cout << "duration: " << cone.history.milestones().delta_z().value_or(0) << '\n';
}

#pragma once

#include <cmath>

#include "reion/density/snapshot.hpp"

namespace reion {

/// The redshift of reionization as a linearly biased copy of the density (Battaglia et al. 2013):
/// z_re = z̄ + (1 + z̄) δ_z, with δ_z(k) = b₀ (1 + k/k₀)^-α δ(k).
struct Zreion {
  double z_mean = 8;
  /// A larger α shortens reionization. It may be negative.
  double alpha = 0.2;
  double k0_h_per_mpc = 0.9;
  double b0 = 0.593;
  /// The radius of a top-hat smoothing; 0 for none.
  double smoothing_mpc_per_h = 1;
  /// Undoes the window of a density that was deposited cloud-in-cell on this grid.
  bool deconvolve_cic = true;

  static constexpr bool runs_on_gpu = true;

  void validate() const {
    require_redshift("model.z_mean", z_mean);
    require_between("model.alpha", alpha, -10, 10);
    require_positive("model.k0_h_per_mpc", k0_h_per_mpc);
    require_between("model.b0", b0, -100, 100);
    require_between("model.smoothing_mpc_per_h", smoothing_mpc_per_h, 0, 1e4);
  }

  [[nodiscard]] double density_redshift() const { return z_mean; }

  template <Real T>
  void reionization_redshift(Snapshot<T>& snapshot, ViewOf<T> z_re) const {
    validate();
    const Box& box = snapshot.box();
    require_shape("the redshift of reionization", z_re.shape(), box.cells);
    const double h = snapshot.cosmology().parameters().h;
    const auto bias = [&](double k_per_mpc) {
      const double k = k_per_mpc / h;
      return std::pow(1 + k / k0_h_per_mpc, -alpha) * top_hat_window(k * smoothing_mpc_per_h);
    };
    Filter<T> filter{.scale = (1 + z_mean) * b0, .radial = {box, bias}, .offset = z_mean};
    for (int axis = 0; axis < 3 && deconvolve_cic; ++axis) {
      filter.multiply_along(box, axis, [&](Index i) {
        const double phase = box.wavenumber_per_mpc(axis, i) * box.cell_mpc(axis) / 2;
        return i == 0 ? 1 : std::pow(phase / std::sin(phase), 2);
      });
    }
    inverse_transform(snapshot.spectrum(), filter, z_re, snapshot.workspace());
  }
};

}  // namespace reion

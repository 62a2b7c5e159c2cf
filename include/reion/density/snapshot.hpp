#pragma once

#include <optional>
#include <utility>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// A density field at one redshift, with all that a model needs to work on it. It computes the
/// field's Fourier transform at most once. The density and the workspace must outlive it, and the
/// density must not change meanwhile.
template <Real T>
class Snapshot {
 public:
  /// `density` is the overdensity δ = ρ/ρ̄ - 1, with any strides. A linear field may fall below -1;
  /// such cells count as empty.
  Snapshot(Cosmology cosmology, const Box& box, double redshift, View<const T> density,
           Workspace& workspace)
      : cosmology_(std::move(cosmology)),
        box_(box),
        redshift_(redshift),
        density_(density, workspace),
        workspace_(&workspace) {
    box.validate();
    require_redshift("redshift", redshift);
    require_shape("the density", density.shape(), box.cells);
    const double mean = summarise("the density", density_.view(), workspace).mean;
    // A crop of a periodic box may have a mean of a few tenths; beyond that, it is something else.
    require(std::abs(mean) < 0.9, "the density has mean ", mean,
            ", but must be the overdensity rho/mean(rho) - 1, whose mean is near 0");
  }

  [[nodiscard]] const Cosmology& cosmology() const { return cosmology_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] double redshift() const { return redshift_; }
  /// In C order, and in the memory of the workspace's device.
  [[nodiscard]] View<const T> density() const { return density_.view(); }
  [[nodiscard]] Workspace& workspace() { return *workspace_; }

  [[nodiscard]] const Spectrum<T>& spectrum() {
    if (!spectrum_) spectrum_ = forward_transform(density(), box_, *workspace_);
    return *spectrum_;
  }

 private:
  Cosmology cosmology_;
  Box box_;
  double redshift_;
  Contiguous<T> density_;
  Workspace* workspace_;
  std::optional<Spectrum<T>> spectrum_;
};

template <StridedArray A>
Snapshot(Cosmology, const Box&, double, A&&, Workspace&) -> Snapshot<ValueOf<A>>;

}  // namespace reion

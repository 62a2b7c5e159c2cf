#pragma once

#include <optional>
#include <utility>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/density/halos.hpp"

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

  /// Gives the models these halos, in place of sampled ones.
  void set_halos(Halos halos) {
    require(halos.box() == box_, "the halos were made for another box than the density's");
    halos_ = std::move(halos);
    sampled_above_msun_.reset();
  }
  /// Snapshots of one density at different redshifts need the same seed to have the same halos.
  void set_halo_seed(std::uint64_t seed) {
    halo_seed_ = seed;
    if (sampled_above_msun_) halos_.reset();
  }

  /// Whether halos were set.
  [[nodiscard]] bool has_halos() const { return halos_ && !sampled_above_msun_; }
  /// Refuses halos that were set, but that no model has asked for.
  void require_halos_used() const {
    require(!has_halos() || halos_were_used_, "halos were given, but this model does not use them");
  }

  /// The halos that were set, or else ones sampled down to this mass. The last are kept.
  [[nodiscard]] Halos halos(double min_mass_msun) {
    if (!halos_ || (sampled_above_msun_ && sampled_above_msun_ != min_mass_msun)) {
      halos_ = Halos(*this, {.seed = halo_seed_, .min_mass_msun = min_mass_msun});
      sampled_above_msun_ = min_mass_msun;
    }
    halos_were_used_ = true;
    return *halos_;
  }

 private:
  Cosmology cosmology_;
  Box box_;
  double redshift_;
  Contiguous<T> density_;
  Workspace* workspace_;
  std::optional<Spectrum<T>> spectrum_;
  std::optional<Halos> halos_;
  std::optional<double> sampled_above_msun_;
  std::uint64_t halo_seed_ = 1;
  bool halos_were_used_ = false;
};

template <StridedArray A>
Snapshot(Cosmology, const Box&, double, A&&, Workspace&) -> Snapshot<ValueOf<A>>;

}  // namespace reion

#pragma once

/// Mock observations of a brightness temperature [mK]. Axis 0 points east, axis 1 north, and axis 2
/// along the line of sight. The sky is flat and periodic.

#include <cstdint>
#include <optional>
#include <span>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/telescope/telescope.hpp"

namespace reion {

/// The steps of a mock, in order. The noise alone is the mock of a field of zeros.
struct MockOptions {
  /// Drops the modes in uv cells that no baseline visits. Each slice's mean is among them.
  bool uv_sampling = true;
  /// Adds the thermal noise of each visited cell, independently in each slice.
  bool noise = true;
  /// Smooths each slice with a Gaussian whose FWHM is one wavelength over `beam_baseline_m`.
  bool beam = true;
  /// Drops the modes within the telescope's wedge.
  bool remove_wedge = true;

  /// The noise is independent of initial conditions with the same seed.
  std::uint64_t seed = 1;
  /// By default the longest.
  std::optional<double> beam_baseline_m;
  /// A lightcone loses its wedge in overlapping, tapered pieces of this depth, each at its own
  /// redshift. Deeper pieces give a sharper edge, which follows the redshift less closely.
  double wedge_depth_mpc = 500;

  void validate() const;
};

namespace detail {

/// Whether the line of sight wraps around.
enum class Depth : std::uint8_t { periodic, open };

template <Real T>
void observe(View<T> brightness_mk, const Box& box, std::span<const double> redshifts, Depth depth,
             const Telescope& telescope, const Cosmology& cosmology, const MockOptions& options,
             Workspace& workspace);

}  // namespace detail

/// Replaces a periodic box at one redshift with what the telescope sees of it.
template <StridedArray Array>
void observe_box(Array&& brightness_mk, const Box& box, double redshift, const Telescope& telescope,
                 const Cosmology& cosmology, const MockOptions& options, Workspace& workspace) {
  detail::observe<ValueOf<Array>>(brightness_mk, box, {&redshift, 1}, detail::Depth::periodic,
                                  telescope, cosmology, options, workspace);
}

/// The same for a lightcone, whose slices are evenly spaced in distance. The uv cells, the noise
/// and the beam are those of each slice's own redshift.
template <StridedArray Array>
void observe_lightcone(Array&& brightness_mk, const Box& box,
                       std::span<const double> slice_redshift, const Telescope& telescope,
                       const Cosmology& cosmology, const MockOptions& options,
                       Workspace& workspace) {
  detail::observe<ValueOf<Array>>(brightness_mk, box, slice_redshift, detail::Depth::open,
                                  telescope, cosmology, options, workspace);
}

}  // namespace reion

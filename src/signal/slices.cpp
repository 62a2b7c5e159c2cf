#include "signal/slices.hpp"

#include <algorithm>
#include <vector>

#include "core/thread_scratch.hpp"
#include "reion/ionization/cell_physics.hpp"

namespace reion {
namespace {

/// Calls `visit(pixel, values)` for each pixel of the sky, with its value in each of `count`
/// slices, where slice n is plane n of `planes`, repeating.
template <Real T, class Visit>
void for_each_sightline(View<const T> planes, Index count, Workspace& workspace,
                        const Visit& visit) {
  constexpr Index tile = 16;
  constexpr Index task = 64 * tile;
  const Index pixels = planes.plane_size();
  const Index pitch = count | 1;
  ThreadScratch<T> tiles(tile * pitch, workspace);
  workspace.parallel_for(round_up(pixels, task) / task, [&](Index number, int thread) {
    T* sightlines = tiles[thread];
    for (Index first = number * task; first < std::min(pixels, (number + 1) * task);
         first += tile) {
      const Index width = std::min(tile, pixels - first);
      for (Index n = 0, plane = 0; n < count; ++n) {
        const T* row = planes.plane(plane) + first;
        for (Index i = 0; i < width; ++i) sightlines[i * pitch + n] = row[i];
        if (++plane == planes.shape()[0]) plane = 0;
      }
      for (Index i = 0; i < width; ++i) visit(first + i, sightlines + i * pitch);
    }
  });
}

}  // namespace

template <Real T>
void add_to_slices(View<const T> slab, const LightconeGeometry::Share& share, View<T> lightcone,
                   Workspace& workspace) {
  const std::vector<T> weights(share.weights.begin(), share.weights.end());
  const Index count = std::ssize(weights);
  for_each_sightline(slab, count, workspace, [&](Index pixel, const T* values) {
    T* slices = lightcone.data() + pixel * lightcone.shape()[2] + share.first_slice;
    for (Index n = 0; n < count; ++n) slices[n] += weights[n] * values[n];
  });
}

template <Real T>
void ionize_slices(View<const T> z_re, std::span<const double> slice_redshift, View<T> brightness,
                   std::optional<View<T>> neutral_fraction, Workspace& workspace) {
  const std::vector<T> redshifts(slice_redshift.begin(), slice_redshift.end());
  const Index count = std::ssize(redshifts);
  for_each_sightline(z_re, count, workspace, [&](Index pixel, const T* times) {
    T* slices = brightness.data() + pixel * count;
    for (Index n = 0; n < count; ++n) slices[n] *= neutral_until(times[n], redshifts[n]);
    if (neutral_fraction) {
      std::transform(times, times + count, redshifts.begin(),
                     neutral_fraction->data() + pixel * count, neutral_until<T>);
    }
  });
}

#define REION_INSTANTIATE(T)                                                           \
  template void add_to_slices(View<const T>, const LightconeGeometry::Share&, View<T>, \
                              Workspace&);                                             \
  template void ionize_slices(View<const T>, std::span<const double>, View<T>,         \
                              std::optional<View<T>>, Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

#include "signal/slices.hpp"

#include <algorithm>
#include <vector>

#include "core/thread_scratch.hpp"
#include "signal/operations.hpp"

namespace reion {
namespace {

/// See `gpu::for_sightlines`. The CPU turns a few pixels at a time through a tile in L1.
template <Real T, class Operation>
void for_sightlines(const Operation& operation, View<const T> planes, Index count,
                    Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, for_sightlines(operation, planes, count, workspace));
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
      for (Index i = 0; i < width; ++i) {
#pragma omp simd
        for (Index n = 0; n < count; ++n) operation(first + i, n, sightlines[i * pitch + n]);
      }
    }
  });
}

/// A table in the precision of the fields, and in the back end's memory.
template <Real T>
ScratchField<T> table_of(std::span<const double> values, Workspace& workspace) {
  const std::vector<T> narrowed(values.begin(), values.end());
  const ScratchField<T> table({1, 1, std::ssize(values)}, workspace);
  copy<T>({narrowed.data(), table.view().shape()}, table.view(), workspace);
  return table;
}

}  // namespace

template <Real T>
void add_to_slices(View<const T> slab, const LightconeGeometry::Share& share, View<T> lightcone,
                   Workspace& workspace) {
  const ScratchField<T> weights = table_of<T>(share.weights, workspace);
  reion::for_sightlines(AddToSlice<T>{weights.view().data(), lightcone.data() + share.first_slice,
                                      lightcone.shape()[2]},
                        slab, std::ssize(share.weights), workspace);
}

template <Real T>
void ionize_slices(View<const T> z_re, std::span<const double> slice_redshift, View<T> brightness,
                   View<T> neutral_fraction, Workspace& workspace) {
  const ScratchField<T> redshifts = table_of<T>(slice_redshift, workspace);
  const Index slices = brightness.shape()[2];
  reion::for_sightlines(
      IonizeSlice<T>{redshifts.view().data(), brightness.data(), neutral_fraction.data(), slices},
      z_re, slices, workspace);
}

#define REION_INSTANTIATE(T)                                                           \
  template void add_to_slices(View<const T>, const LightconeGeometry::Share&, View<T>, \
                              Workspace&);                                             \
  template void ionize_slices(View<const T>, std::span<const double>, View<T>, View<T>, Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

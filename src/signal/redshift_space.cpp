#include "reion/signal/redshift_space.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/dispatch.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "signal/redshift_space.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Moves one line of `n` cells. `cells_per_velocity` turns each cell's velocity into a shift, and
/// `scratch` holds 9 n + 8 numbers.
template <Real T>
void move_line(const T* content, const T* velocity, const T* cells_per_velocity, Index n,
               bool periodic, T* scratch, T* moved) {
  T* HWY_RESTRICT faces = scratch;
  T* HWY_RESTRICT start = faces + n + 1;
  T* HWY_RESTRICT inverse_width = start + n;
  const auto shift = [&](Index i) { return velocity[i] * cells_per_velocity[i]; };
  for (Index i = 1; i < n; ++i) faces[i] = (shift(i - 1) + shift(i)) / 2;
  faces[0] = faces[n] = periodic ? (shift(n - 1) + shift(0)) / 2 : 0;

  // Positions count from each cell's own near face. Faces that cross are swapped.
  T* HWY_RESTRICT stop = inverse_width + n;
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const T near = faces[i];
    const T far = 1 + faces[i + 1];
    const T from = near < far ? near : far;
    const T apart = std::abs(far - near);
    const T width = apart > T{1e-6} ? apart : T{1e-6};
    start[i] = from;
    stop[i] = from + width;
    inverse_width[i] = 1 / width;
  }
  const hn::ScalableTag<T> d;
  auto low = hn::Zero(d);
  auto high = hn::Set(d, 1);
  for (Index i = 0; i < n; i += hn::Lanes(d)) {
    low = hn::Min(low, hn::LoadN(d, start + i, n - i));
    high = hn::Max(high, hn::LoadN(d, stop + i, n - i));
  }
  const T lowest = hn::ReduceMin(d, low);
  const T highest = hn::ReduceMax(d, high);
  require(lowest >= static_cast<T>(-n) && highest <= static_cast<T>(n + 1),
          "the velocity moves gas by ", std::max(-lowest, highest - 1),
          " cells, which is more than the ", n, " along the line of sight");

  // Gas moves only a few cells, so each offset is one vector pass over the line.
  const auto first = static_cast<Index>(std::floor(lowest));
  const auto end = static_cast<Index>(std::ceil(highest));
  T* HWY_RESTRICT left = stop + n;
  T* HWY_RESTRICT sums = left + 2 * n;
  std::copy_n(content, n, left);
  std::fill(sums + first, sums + n + end, T{0});
  for (Index offset = first; offset < end; ++offset) {
    const auto face = static_cast<T>(offset + 1);
    const T more = offset + 1 < end ? 1 : 0;
    for (Index i = 0; i < n; ++i) {
      const T share_beyond =
          std::min(T{1}, std::max(T{0}, 1 - (face - start[i]) * inverse_width[i]));
      const T beyond = more * share_beyond * content[i];
      sums[i + offset] += left[i] - beyond;
      left[i] = beyond;
    }
  }
  std::copy_n(sums, n, moved);
  for (Index i = first; i < 0; ++i) moved[periodic ? wrap(i, n) : 0] += sums[i];
  for (Index i = n; i < n + end; ++i) moved[periodic ? wrap(i, n) : n - 1] += sums[i];
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

/// The shift in cells, per unit of velocity, in each slice.
template <Real T>
std::vector<T> shift_factors(const Velocity<T>& velocity, const Box& box,
                             const Cosmology& cosmology, std::span<const double> redshifts) {
  const Index slices = box.cells[velocity.line_of_sight];
  require(redshifts.size() == 1 || std::ssize(redshifts) == slices, "there are ", redshifts.size(),
          " redshifts, but there must be one, or one for each of the ", slices, " slices");
  std::vector<T> factors(slices);
  for (Index slice = 0; slice < slices; ++slice) {
    const double z = redshifts[redshifts.size() == 1 ? 0 : slice];
    require_redshift("redshift", z);
    factors[slice] = static_cast<T>(in_mpc_per_s(velocity.unit, z) / cosmology.hubble_per_s(z) /
                                    box.cell_mpc(velocity.line_of_sight));
  }
  return factors;
}

}  // namespace

template <Real T>
void require_velocity(const Velocity<T>& velocity, const Box& box, double z, Workspace& workspace) {
  require_between("the line of sight's axis", velocity.line_of_sight, 0, 2);
  require_shape("the velocity", velocity.cells.shape(), box.cells);
  const FieldSummary range = summarise("the velocity", velocity.cells, workspace);
  const double fastest = std::max(range.max, -range.min);
  const double km_per_s =
      fastest * in_mpc_per_s(velocity.unit, z) / in_mpc_per_s(VelocityUnit::km_per_s, z);
  const char* unit = velocity.unit == VelocityUnit::km_per_s ? " km/s" : " Mpc/s";
  require(km_per_s < 299792.458, "the velocity reaches ", fastest, unit,
          ", which is faster than light: is it in another unit?");
  require(km_per_s == 0 || km_per_s > 1e-9, "the velocity reaches only ", fastest, unit,
          ": is it in another unit?");
}

template <Real T>
void move_cells(const RealSpace<T>& field, const std::type_identity_t<Velocity<T>>& velocity,
                const Box& box, const Cosmology& cosmology, std::span<const double> redshifts,
                ViewOf<T> moved, Workspace& workspace) {
  workspace.require_cpu("cell moving");
  box.validate();
  require_shape("the field", field.cells.shape(), box.cells);
  require_shape("the moved field", moved.shape(), box.cells);
  require(!redshifts.empty(), "cell moving needs a redshift");
  require_velocity(velocity, box, redshifts.front(), workspace);
  summarise("the field", field.cells, workspace);
  const std::vector<T> factors = shift_factors(velocity, box, cosmology, redshifts);

  const int axis = velocity.line_of_sight;
  const std::array sight_last{axis == 0 ? 1 : 0, axis == 2 ? 1 : 2, axis};
  const Contiguous<T> content(field.cells.permuted(sight_last), workspace);
  const Contiguous<T> speed(velocity.cells.permuted(sight_last), workspace);
  const Index n = box.cells[axis];
  ThreadScratch<T> scratch(9 * n + 8, workspace);
  write_contiguous(moved.permuted(sight_last), workspace, [&](View<T> target) {
    workspace.parallel_for(target.shape()[0], [&](Index i, int thread) {
      for (Index j = 0; j < target.shape()[1]; ++j) {
        [&] {
          REION_DISPATCH(move_line<T>, &content.view()(i, j, 0), &speed.view()(i, j, 0),
                         factors.data(), n, redshifts.size() == 1, scratch[thread],
                         &target(i, j, 0));
        }();
      }
    });
  });
}

#define REION_INSTANTIATE(T)                                                                 \
  template void require_velocity(const Velocity<T>&, const Box&, double, Workspace&);        \
  template void move_cells(const RealSpace<T>&, const std::type_identity_t<Velocity<T>>&,    \
                           const Box&, const Cosmology&, std::span<const double>, ViewOf<T>, \
                           Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif

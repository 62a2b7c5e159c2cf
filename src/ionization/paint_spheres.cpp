#include "ionization/paint_spheres.hpp"

#include <algorithm>
#include <array>

#include "core/dispatch.hpp"
#include "core/thread_scratch.hpp"

#include "reion/core/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ionization/paint_spheres.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

/// Writes the largest `row_at(offset)[i]` - offset² to `best[i]`.
template <class RowAt>
void spread(Spheres::Axis axis, const RowAt& row_at, Index count, float* HWY_RESTRICT best) {
  std::copy_n(row_at(0), count, best);
  for (Index offset = 1; offset <= axis.reach; ++offset) {
    const float* before = row_at(-offset);
    const float* after = row_at(offset);
    for (Index i = 0; i < count; ++i) {
      best[i] = axis.improve(best[i], before[i], after[i], offset);
    }
  }
}

void paint(View<Mark> marks, const Spheres& spheres, Workspace& workspace) {
  const Index n0 = marks.shape()[0];
  const Index n1 = marks.shape()[1];
  const Index n2 = marks.shape()[2];
  const auto& axes = spheres.axes;
  const ScratchField<float> within_plane(marks.shape(), workspace);
  const View<float> room = within_plane.view();
  const Index margin = axes[2].reach;
  ThreadScratch<float> scratch(n1 * n2 + n2 + 2 * margin, workspace);
  workspace.parallel_for(n0, [&](Index i, int thread) {
    float* rows = scratch[thread];
    float* padded = rows + n1 * n2 + margin;
    for (Index j = 0; j < n1; ++j) {
      std::transform(&marks(i, j, 0), &marks(i, j, 0) + n2, padded,
                     [&](Mark mark) { return spheres.room_of_mark[mark]; });
      std::copy_n(padded + n2 - margin, margin, padded - margin);
      std::copy_n(padded, margin, padded + n2);
      spread(axes[2], [&](Index offset) { return padded + offset; }, n2, rows + j * n2);
    }
    for (Index j = 0; j < n1; ++j) {
      spread(
          axes[1], [&](Index offset) { return rows + wrap(j + offset, n1) * n2; }, n2,
          &room(i, j, 0));
    }
  });
  workspace.parallel_for(n0, [&](Index i, int thread) {
    constexpr Index block = 1024;
    float* best = scratch[thread];
    for (Index start = 0; start < n1 * n2; start += block) {
      const Index count = std::min(block, n1 * n2 - start);
      spread(
          axes[0], [&](Index offset) { return room.plane(wrap(i + offset, n0)) + start; }, count,
          best);
      std::transform(best, best + count, marks.plane(i) + start,
                     [](float left) { return static_cast<Mark>(left > 0); });
    }
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

Spheres::Spheres(const Box& box, std::span<const double> radii_mpc) {
  const auto squared = [&](double mpc) { return std::pow(mpc / box.cell_mpc(0), 2); };
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis] = {.reach = std::min(static_cast<Index>(radii_mpc.front() / box.cell_mpc(axis)),
                                    box.cells[axis] / 2),
                  .step_squared = static_cast<float>(squared(box.cell_mpc(axis)))};
  }
  for (std::size_t mark = 1; mark <= radii_mpc.size(); ++mark) {
    // Shrunk a little, so that rounding never lets in a cell on the surface.
    room_of_mark[mark] =
        static_cast<float>(squared(radii_mpc[radii_mpc.size() - mark]) * (1 - 1e-6));
  }
}

void paint_spheres(View<Mark> marks, const Spheres& spheres, Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, paint_spheres(marks, spheres, workspace));
  REION_DISPATCH(paint, marks, spheres, workspace);
}

}  // namespace reion
#endif

#include "core/cell_loops.cuh"
#include "ionization/paint_spheres.hpp"

namespace reion::gpu {
namespace {

/// One axis's pass. The first reads marks, and the last writes them.
template <int Axis, class From, class To>
struct Spread {
  Spheres::Axis axis;
  const float* room_of_mark;
  View<From> from;
  View<To> to;

  __device__ void operator()(Index i, Index j, Index k) const {
    const auto room_at = [&](Index offset) -> float {
      Shape cell{i, j, k};
      cell[Axis] = wrap_nearby(cell[Axis] + offset, from.shape()[Axis]);
      const From value = from(cell[0], cell[1], cell[2]);
      if constexpr (std::same_as<From, Mark>) {
        return room_of_mark[value];
      } else {
        return value;
      }
    };
    float best = room_at(0);
    for (Index offset = 1; offset <= axis.reach; ++offset)
      best = axis.improve(best, room_at(-offset), room_at(offset), offset);
    to(i, j, k) = static_cast<To>(std::same_as<To, Mark> ? (best > 0 ? 1 : 0) : best);
  }
};

}  // namespace

void paint_spheres(View<Mark> marks, const Spheres& spheres, Workspace& workspace) {
  const Scratch<float> rooms =
      upload(std::vector(spheres.room_of_mark.begin(), spheres.room_of_mark.end()), workspace);
  const ScratchField<float> rows(marks.shape(), workspace);
  const ScratchField<float> planes(marks.shape(), workspace);
  for_grid(Spread<2, Mark, float>{spheres.axes[2], rooms.get(), marks, rows.view()}, marks.shape(),
           workspace);
  for_grid(Spread<1, float, float>{spheres.axes[1], nullptr, rows.view(), planes.view()},
           marks.shape(), workspace);
  for_grid(Spread<0, float, Mark>{spheres.axes[0], nullptr, planes.view(), marks}, marks.shape(),
           workspace);
}

}  // namespace reion::gpu

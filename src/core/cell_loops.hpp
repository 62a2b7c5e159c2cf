#pragma once

/// Loops that drivers use on every back end. An operation is a small struct of values and pointers,
/// whose constexpr `operator()(i)` does the work of one cell.

#include <algorithm>

#include "core/gpu.hpp"

namespace reion {

/// Calls `visit(plane, count)` for runs of `count` contiguous cells that cover `planes` of a grid,
/// with `plane` counted from the first. On the CPU a run is one plane, and runs go in parallel. On
/// a GPU a run is every plane up to the box's end.
template <class Visit>
void for_each_run(const Shape& cells, Planes planes, const Workspace& workspace,
                  const Visit& visit) {
  const Index plane_size = cells[1] * cells[2];
  if (!workspace.on_gpu()) {
    return workspace.parallel_for(planes.count,
                                  [&](Index plane, int) { visit(plane, plane_size); });
  }
  for (Index plane = 0; plane < planes.count;) {
    const Index count =
        std::min(planes.count - plane, cells[0] - wrap(planes.first + plane, cells[0]));
    visit(plane, count * plane_size);
    plane += count;
  }
}

template <class Visit>
void for_each_run(const Shape& cells, const Workspace& workspace, const Visit& visit) {
  for_each_run(cells, {0, cells[0]}, workspace, visit);
}

/// Applies `operation` to one run. No cell's work may depend on another's. The CPU's loop is
/// inlined, and so is vectorised for the caller's instruction set.
template <class Operation>
[[gnu::always_inline]] inline void for_cells(const Operation& operation, Index count,
                                             const Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, for_cells(operation, count, workspace));
  // Stores could change an operation that others can see, and that would stop vectorisation.
  const Operation own = operation;
#pragma omp simd
  for (Index i = 0; i < count; ++i) own(i);
}

template <class T>
struct Fill {
  T* cells;
  T value;

  constexpr void operator()(Index i) const { cells[i] = value; }
};

template <class T>
struct CopyCells {
  const T* from;
  T* to;

  constexpr void operator()(Index i) const { to[i] = from[i]; }
};

/// `field` is contiguous.
template <class T>
void fill(View<T> field, std::type_identity_t<T> value, const Workspace& workspace) {
  for_each_run(field.shape(), workspace, [&](Index plane, Index count) {
    for_cells(Fill<T>{field.plane(plane), value}, count, workspace);
  });
}

}  // namespace reion

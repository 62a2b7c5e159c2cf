#include "core/cell_loops.cuh"
#include "signal/operations.hpp"

namespace reion::gpu {
namespace {

template <Real T, class Operation>
struct Sightline {
  Operation operation;
  View<const T> planes;

  __device__ void operator()(Index i, Index j, Index n) const {
    const Index plane = static_cast<int>(n) % static_cast<int>(planes.shape()[0]);
    operation(i * planes.shape()[2] + j, n, planes(plane, i, j));
  }
};

}  // namespace

template <Real T, class Operation>
void for_sightlines(const Operation& operation, View<const T> planes, Index count,
                    Workspace& workspace) {
  for_grid(Sightline<T, Operation>{operation, planes},
           {planes.shape()[1], planes.shape()[2], count}, workspace);
}

#define REION_INSTANTIATE(T)                                                            \
  template double sum_cells(const CountNeutral<T>&, Index, const Workspace&);           \
  template void for_sightlines(const AddToSlice<T>&, View<const T>, Index, Workspace&); \
  template void for_sightlines(const IonizeSlice<T>&, View<const T>, Index, Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)
REION_GPU_OPERATION(Shine);

}  // namespace reion::gpu

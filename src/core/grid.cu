#include <cstdint>

#include "core/cell_loops.cuh"

namespace reion::gpu {
namespace {

template <Real T>
struct CopyView {
  View<const T> from;
  View<T> to;

  __device__ void operator()(Index i, Index j, Index k) const { to(i, j, k) = from(i, j, k); }
};

template <Real T>
struct SummariseCell {
  const T* cells;

  __device__ FieldSummary operator()(Index i) const { return {cells[i], cells[i], cells[i]}; }
};

}  // namespace

template <Real T>
void copy(View<const T> from, View<T> to, const Workspace& workspace) {
  for_grid(CopyView<T>{from, to}, to.shape(), workspace);
}

template <Real T>
FieldSummary summarise_run(const T* cells, Index count, const Workspace& workspace) {
  return reduce_cells(SummariseCell<T>{cells}, count, MergeSummaries::identity, MergeSummaries{},
                      workspace);
}

template void copy(View<const float>, View<float>, const Workspace&);
template void copy(View<const double>, View<double>, const Workspace&);
template FieldSummary summarise_run(const float*, Index, const Workspace&);
template FieldSummary summarise_run(const double*, Index, const Workspace&);
template void for_cells(const Fill<std::uint8_t>&, Index, const Workspace&);
REION_GPU_OPERATION(Fill);
REION_GPU_OPERATION(CopyCells);

}  // namespace reion::gpu

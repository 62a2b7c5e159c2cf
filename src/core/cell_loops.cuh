#pragma once

/// The kernels that run operations on a GPU.

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <limits>
#include <numeric>

#include "core/cell_loops.hpp"
#include "core/context.cuh"

/// Compiles `for_cells` for an operation, in both precisions.
#define REION_GPU_OPERATION(Operation)                                       \
  template void for_cells(const Operation<float>&, Index, const Workspace&); \
  template void for_cells(const Operation<double>&, Index, const Workspace&)

namespace reion::gpu {

inline constexpr int block_threads = 256;
/// Several cells to a thread spread the cost of starting it.
inline constexpr int thread_cells = 4;

[[nodiscard]] inline unsigned blocks_for(Index count,
                                         Index most = std::numeric_limits<int>::max()) {
  return static_cast<unsigned>(std::clamp<Index>(
      round_up(count, block_threads * thread_cells) / (block_threads * thread_cells), 1, most));
}

template <class Operation>
__global__ void __launch_bounds__(block_threads)
    cell_kernel(const __grid_constant__ Operation operation, Index count) {
  const Index first = Index{blockIdx.x} * block_threads * thread_cells + threadIdx.x;
  for (int n = 0; n < thread_cells; ++n) {
    if (first + n * block_threads < count) operation(first + n * block_threads);
  }
}

template <class Operation>
void for_cells(const Operation& operation, Index count, const Workspace& workspace) {
  cell_kernel<<<blocks_for(count), block_threads, 0, workspace.gpu().stream()>>>(operation, count);
  check(cudaGetLastError());
}

template <class Operation>
__global__ void __launch_bounds__(block_threads)
    grid_kernel(const __grid_constant__ Operation operation, Index planes, unsigned plane_size,
                unsigned columns) {
  const unsigned first = blockIdx.x * block_threads * thread_cells + threadIdx.x;
  for (Index i = blockIdx.y; i < planes; i += gridDim.y) {
    for (int n = 0; n < thread_cells; ++n) {
      const unsigned cell = first + n * block_threads;
      if (cell < plane_size) operation(i, Index{cell / columns}, Index{cell % columns});
    }
  }
}

/// Calls `operation(i, j, k)` for each cell of `shape`. Neighbouring threads differ in k.
template <class Operation>
void for_grid(const Operation& operation, const Shape& shape, const Workspace& workspace) {
  const Index plane_size = shape[1] * shape[2];
  require(plane_size <= std::numeric_limits<int>::max(), "a plane of ", plane_size,
          " cells is too large for the GPU");
  if (shape[0] == 0 || plane_size == 0) return;
  const dim3 blocks(blocks_for(plane_size),
                    static_cast<unsigned>(std::min<Index>(shape[0], 65535)));
  grid_kernel<<<blocks, block_threads, 0, workspace.gpu().stream()>>>(
      operation, shape[0], static_cast<unsigned>(plane_size), static_cast<unsigned>(shape[2]));
  check(cudaGetLastError());
}

template <class Operation, class Result, class Combine>
__global__ void __launch_bounds__(block_threads)
    reduce_kernel(const __grid_constant__ Operation operation, Index count, Result result,
                  Combine combine, Result* partials) {
  for (Index i = Index{blockIdx.x} * block_threads + threadIdx.x; i < count;
       i += Index{gridDim.x} * block_threads) {
    result = combine(result, operation(i));
  }
  __shared__ typename cub::BlockReduce<Result, block_threads>::TempStorage storage;
  result = cub::BlockReduce<Result, block_threads>(storage).Reduce(result, combine);
  if (threadIdx.x == 0) partials[blockIdx.x] = result;
}

/// Combines `operation(i)` over [0, count), in an order that depends only on `count`.
template <class Operation, class Result, class Combine>
Result reduce_cells(const Operation& operation, Index count, Result identity, Combine combine,
                    const Workspace& workspace) {
  constexpr Index most_blocks = 2048;
  static_assert(most_blocks * sizeof(Result) <= Context::partial_bytes);
  const unsigned blocks = blocks_for(count, most_blocks);
  auto* partials = static_cast<Result*>(workspace.gpu().partials());
  reduce_kernel<<<blocks, block_threads, 0, workspace.gpu().stream()>>>(operation, count, identity,
                                                                        combine, partials);
  check(cudaGetLastError());
  synchronize(workspace);
  return std::accumulate(partials, partials + blocks, identity, combine);
}

template <class Operation>
double sum_cells(const Operation& operation, Index count, const Workspace& workspace) {
  return reduce_cells(operation, count, 0.0, std::plus<double>{}, workspace);
}

}  // namespace reion::gpu

/// A thread follows one ray at a time. Rays add to whole-number counters, so the order of the
/// atomics cannot change the result.

#include "core/cell_loops.cuh"
#include "statistics/single_ray.hpp"

namespace reion::gpu {
namespace {

/// A block counts the first bins, where nearly all rays end, in its own memory.
constexpr int block_bins = 1024;
constexpr Index most_blocks = 4096;
static_assert(MeanFreePathOptions::max_rays / most_blocks < std::numeric_limits<int>::max());

template <class Walk>
__global__ void __launch_bounds__(block_threads)
    ray_kernel(const __grid_constant__ SingleRay<Walk> single_ray, Index rays,
               RayCounter* counters) {
  __shared__ unsigned counts[block_bins];
  __shared__ typename cub::BlockReduce<RayCounter, block_threads>::TempStorage storage;
  for (int bin = threadIdx.x; bin < block_bins; bin += block_threads) counts[bin] = 0;
  __syncthreads();
  RayCounter excess = 0;
  for (Index ray = Index{blockIdx.x} * block_threads + threadIdx.x; ray < rays;
       ray += Index{gridDim.x} * block_threads) {
    const RayEnd end = single_ray(ray);
    excess += end.excess;
    if (end.bin < block_bins) {
      atomicAdd(&counts[end.bin], 1U);
    } else {
      atomicAdd(&counters[end.bin], RayCounter{1});
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < block_bins; bin += block_threads) {
    if (counts[bin] != 0) atomicAdd(&counters[bin], RayCounter{counts[bin]});
  }
  excess = cub::BlockReduce<RayCounter, block_threads>(storage).Sum(excess);
  if (threadIdx.x == 0) atomicAdd(&counters[single_ray.geometry.bins + 1], excess);
}

template <class Walk>
std::vector<RayCounter> count_ends(const SingleRay<Walk>& single_ray, Index rays,
                                   const Workspace& workspace) {
  std::vector<RayCounter> counters(single_ray.geometry.bins + 2);
  const Scratch<RayCounter> on_device = upload(counters, workspace);
  ray_kernel<<<blocks_for(rays, most_blocks), block_threads, 0, workspace.gpu().stream()>>>(
      single_ray, rays, on_device.get());
  check(cudaGetLastError());
  transfer(counters.data(), on_device.get(), counters.size() * sizeof(RayCounter), workspace);
  return counters;
}

}  // namespace

RayTally cast_rays(const Region& region, const RayBins& bins, const MeanFreePathOptions& options,
                   Workspace& workspace) {
  std::vector<Scratch<std::byte>> tables;
  const auto place = [&](const auto* table, Index count) {
    const Index bytes = count * Index{sizeof(*table)};
    void* copy = tables.emplace_back(workspace.borrow<std::byte>(bytes)).get();
    transfer(copy, table, bytes, workspace);
    return static_cast<decltype(table)>(copy);
  };
  return cast_singly(region, bins, options, place, [&](const auto& single_ray) {
    return count_ends(single_ray, options.rays, workspace);
  });
}

}  // namespace reion::gpu

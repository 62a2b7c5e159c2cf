#pragma once

/// The CUDA back end, as the drivers see it. Its functions are defined in the .cu files, and only
/// in a build with `REION_CUDA`. Pointers are the device's unless said otherwise, and all work goes
/// to the workspace's stream.

#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"

/// Returns `gpu::call` from the enclosing function if `workspace` computes on a GPU.
#define REION_RETURN_ON_GPU(workspace, ...)            \
  if constexpr (gpu::built) {                          \
    if ((workspace).on_gpu()) return gpu::__VA_ARGS__; \
  }

namespace reion {

/// Joins summaries whose `mean` is still a sum.
struct MergeSummaries {
  static constexpr FieldSummary identity{.min = std::numeric_limits<double>::infinity(),
                                         .max = -std::numeric_limits<double>::infinity(),
                                         .mean = 0};

  constexpr FieldSummary operator()(const FieldSummary& a, const FieldSummary& b) const {
    return {.min = std::min(a.min, b.min), .max = std::max(a.max, b.max), .mean = a.mean + b.mean};
  }
};

}  // namespace reion

namespace reion::gpu {

inline constexpr bool built = REION_WITH_CUDA;

/// Refuses if there is no usable GPU.
[[nodiscard]] std::shared_ptr<Context> open(const Cuda& options);
[[nodiscard]] std::string name();
[[nodiscard]] double memory_bytes();
void synchronize(const Workspace& workspace);

/// Null if the GPU has no room.
[[nodiscard]] void* allocate(std::size_t bytes);
void deallocate(void* memory) noexcept;
/// Whether `memory` is the device's, and not the host's.
[[nodiscard]] bool holds(const void* memory);

/// Copies between the host and the device, either way. It returns once the host's side is done
/// with.
void transfer(void* to, const void* from, std::size_t bytes, const Workspace& workspace);

/// Calls `operation(i)` for each i in [0, count). A .cu file instantiates these for each operation.
template <class Operation>
void for_cells(const Operation& operation, Index count, const Workspace& workspace);
/// The sum of `operation(i)`, added in a fixed order.
template <class Operation>
[[nodiscard]] double sum_cells(const Operation& operation, Index count, const Workspace& workspace);

template <Real T>
void copy(View<const T> from, View<T> to, const Workspace& workspace);
/// Its `mean` is the sum.
template <Real T>
[[nodiscard]] FieldSummary summarise_run(const T* cells, Index count, const Workspace& workspace);

template <Real T>
void forward_transform(View<const T> field, const Spectrum<T>& spectrum, Workspace& workspace);
template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                       Workspace& workspace, const CellSink<T>& sink);

}  // namespace reion::gpu

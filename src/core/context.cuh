#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

#include <array>
#include <map>
#include <memory>
#include <span>

#include "core/gpu.hpp"

namespace reion::gpu {

/// Throws `std::runtime_error` unless the call succeeded.
void check(cudaError_t status);
void check(cufftResult status);

/// A batch of cuFFT transforms. With `stride` 1 they lie one after another; otherwise they are
/// interleaved.
struct PlanShape {
  cufftType type;
  int rank;
  std::array<long long, 3> lengths;
  long long batch = 1;
  long long stride = 1;

  friend auto operator<=>(const PlanShape&, const PlanShape&) = default;
};

/// What a workspace holds on the device, besides its scratch memory.
class Context {
 public:
  /// The most that one reduction leaves for the host to finish.
  static constexpr std::size_t partial_bytes = 1 << 16;

  explicit Context(cudaStream_t stream);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  /// Host memory that kernels can write.
  [[nodiscard]] void* partials() const { return partials_; }

  /// Runs a transform, planning it on first use. Its work area is borrowed from `workspace`.
  void transform(const PlanShape& shape, const void* input, void* output, int direction,
                 const Workspace& workspace);

 private:
  struct Plan {
    cufftHandle handle = 0;
    std::size_t work_bytes = 0;
  };

  cudaStream_t stream_;
  void* partials_ = nullptr;
  std::map<PlanShape, Plan> plans_;
};

/// A table in the device's scratch memory; null if it is empty.
template <class T>
[[nodiscard]] Scratch<T> upload(const std::vector<T>& table, const Workspace& workspace) {
  if (table.empty()) return nullptr;
  Scratch<T> copy = workspace.borrow<T>(std::ssize(table));
  // A vector's memory is pageable, so the call has read it by the time it returns.
  check(cudaMemcpyAsync(copy.get(), table.data(), table.size() * sizeof(T), cudaMemcpyHostToDevice,
                        workspace.gpu().stream()));
  return copy;
}

}  // namespace reion::gpu

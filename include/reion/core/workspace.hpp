#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "reion/core/types.hpp"

/// CUDA's own name for a stream, so that this header needs no CUDA.
struct CUstream_st;

namespace reion {

namespace gpu {
class Context;
}

/// Asks for a workspace on the calling thread's current CUDA device, which must also be current
/// whenever the workspace is used.
struct Cuda {
  /// A `cudaStream_t`, on which all work is queued. Null is the default stream.
  CUstream_st* stream = nullptr;
};

/// Uninitialised memory on loan from a `Workspace`. It goes back when its last copy dies, and may
/// outlive the workspace.
template <class T>
using Scratch = std::shared_ptr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

/// Where work runs, and its reusable state: a thread count, FFT plans and scratch memory.
///
/// Keep one for repeated work, so that later calls neither plan nor allocate. A workspace serves
/// one call at a time: give each host thread its own. No result depends on the thread count.
///
/// On a GPU, scratch memory is the device's, and the fields that you pass may be in either memory.
/// A result in the host's is complete on return; one in the device's is queued on the stream.
class Workspace {
 public:
  static constexpr int max_threads = 1024;

  /// `threads` = 0 takes OpenMP's default: `OMP_NUM_THREADS`, or else every core.
  explicit Workspace(int threads = 0);

  /// Refuses if the library was built without CUDA, or if there is no GPU.
  explicit Workspace(const Cuda& cuda);

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&&) noexcept = default;
  Workspace& operator=(Workspace&&) noexcept = default;
  ~Workspace() = default;

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] bool on_gpu() const { return gpu_ != nullptr; }
  /// "CPU", or the GPU's name.
  [[nodiscard]] std::string device_name() const;

  /// Whether kernels can use `memory` where it is. On a GPU, the host's must be copied first.
  [[nodiscard]] bool reaches(const void* memory) const;

  /// Refuses a workspace on a GPU, for `work` that has no kernels there.
  void require_cpu(std::string_view work) const;

  /// Waits for the work that is queued on a GPU.
  void synchronize() const;

  /// Refuses `work`, with its estimate, if the device could never hold `bytes`.
  void require_memory(std::string_view work, double bytes) const;

  /// Calls `task(index, thread)` for each index in [0, count), in any order. `thread` is below
  /// `threads()`, and no two running tasks share it. An exception from a task is rethrown here.
  void parallel_for(Index count, const std::function<void(Index, int)>& task) const;

  /// Has `check` called often during work, on the caller's thread. Throwing from it abandons the
  /// work, which is how a host honours Ctrl-C.
  void set_interruption(std::function<void()> check) { interruption_ = std::move(check); }

  template <class T>
  [[nodiscard]] Scratch<T> borrow(Index count) const {
    return std::static_pointer_cast<T[]>(  // NOLINT(modernize-avoid-c-arrays)
        borrow_bytes(static_cast<std::size_t>(count) * sizeof(T)));
  }

  /// Frees the scratch memory that is not on loan.
  void trim() const;

  /// For the back ends.
  class Plans;
  [[nodiscard]] Plans& plans() { return *plans_; }
  [[nodiscard]] gpu::Context& gpu() const { return *gpu_; }

 private:
  class Pool;
  [[nodiscard]] std::shared_ptr<void> borrow_bytes(std::size_t bytes) const;

  int threads_;
  std::function<void()> interruption_;
  std::shared_ptr<Pool> pool_;
  std::shared_ptr<Plans> plans_;
  std::shared_ptr<gpu::Context> gpu_;
};

}  // namespace reion

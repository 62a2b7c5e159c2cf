#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "reion/core/types.hpp"

namespace reion {

/// Uninitialised memory on loan from a `Workspace`. It goes back when its last copy dies, and may
/// outlive the workspace.
template <class T>
using Scratch = std::shared_ptr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

/// The CPU back end's reusable state: a thread count, FFT plans and scratch memory.
///
/// Keep one for repeated work, so that later calls neither plan nor allocate. A workspace serves
/// one call at a time: give each host thread its own. No result depends on the thread count.
class Workspace {
 public:
  static constexpr int max_threads = 1024;

  /// `threads` = 0 takes OpenMP's default: `OMP_NUM_THREADS`, or else every core.
  explicit Workspace(int threads = 0);

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&&) noexcept = default;
  Workspace& operator=(Workspace&&) noexcept = default;
  ~Workspace() = default;

  [[nodiscard]] int threads() const { return threads_; }

  /// Calls `task(index, thread)` for each index in [0, count), in any order. `thread` is below
  /// `threads()`, and no two running tasks share it. An exception from a task is rethrown here.
  void parallel_for(Index count, const std::function<void(Index, int)>& task) const;

  /// The sum of `term(index)`, computed in parallel and added in index order.
  [[nodiscard]] double parallel_sum(Index count, const std::function<double(Index)>& term) const;

  template <class T>
  [[nodiscard]] Scratch<T> borrow(Index count) {
    return std::static_pointer_cast<T[]>(  // NOLINT(modernize-avoid-c-arrays)
        borrow_bytes(static_cast<std::size_t>(count) * sizeof(T)));
  }

  /// Frees the scratch memory that is not on loan.
  void trim();

  /// For the FFT seam.
  class Plans;
  [[nodiscard]] Plans& plans() { return *plans_; }

 private:
  class Pool;
  [[nodiscard]] std::shared_ptr<void> borrow_bytes(std::size_t bytes);

  int threads_;
  std::shared_ptr<Pool> pool_;
  std::shared_ptr<Plans> plans_;
};

}  // namespace reion

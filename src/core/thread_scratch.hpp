#pragma once

#include <algorithm>
#include <vector>

#include "reion/core/workspace.hpp"

namespace reion {

/// A buffer for each thread of a parallel loop, on a cache-line boundary and zero at first use.
template <class T>
class ThreadScratch {
 public:
  ThreadScratch(Index count, Workspace& workspace)
      : count_(round_up(count, 64)),
        memory_(workspace.borrow<T>(count_ * workspace.threads())),
        used_(workspace.threads()) {}

  [[nodiscard]] T* operator[](int thread) {
    T* buffer = memory_.get() + thread * count_;
    if (used_[thread] == 0) {
      std::fill_n(buffer, count_, T{});
      used_[thread] = 1;
    }
    return buffer;
  }

 private:
  Index count_;
  Scratch<T> memory_;
  std::vector<char> used_;
};

}  // namespace reion

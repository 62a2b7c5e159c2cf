#pragma once

#include <omp.h>

namespace reion {

/// oneDNN and OpenBLAS use as many threads as OpenMP offers the calling thread, which would change
/// their last bits. This offers one, and gives the thread its setting back afterwards.
class SingleThreaded {
 public:
  SingleThreaded() { omp_set_num_threads(1); }
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;
  SingleThreaded(SingleThreaded&&) = delete;
  SingleThreaded& operator=(SingleThreaded&&) = delete;
  ~SingleThreaded() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

}  // namespace reion

#include "reion/core/workspace.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <iomanip>
#include <list>
#include <mutex>

#include "core/gpu.hpp"
#include "core/plans.hpp"
#include "reion/core/error.hpp"
#include "reion/core/memory.hpp"

namespace reion {

/// Blocks that were lent before, kept so that their pages need not be faulted in again.
class Workspace::Pool {
 public:
  struct Block {
    std::unique_ptr<void, void (*)(void*)> memory;
    std::size_t bytes;
  };
  /// A loan is a list of one block, so that giving it back never allocates.
  using Loan = std::list<Block>;

  explicit Pool(bool on_gpu) : on_gpu_(on_gpu) {}

  Loan take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    Loan loan;
    auto best = idle_.end();
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
      const bool fits = block->bytes >= bytes && block->bytes / 4 <= bytes;
      if (fits && (best == idle_.end() || block->bytes < best->bytes)) best = block;
    }
    if (best != idle_.end()) {
      loan.splice(loan.end(), idle_, best);
      return loan;
    }
    // The new block takes the place of a slightly smaller one, so a series of growing requests
    // does not pile up.
    const auto outgrown = std::ranges::find_if(
        idle_, [&](const Block& block) { return block.bytes < bytes && block.bytes >= bytes / 2; });
    if (outgrown != idle_.end()) idle_.erase(outgrown);
    loan.push_back(fresh(bytes));
    return loan;
  }

  void give_back(Loan& loan) {
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.begin(), loan);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  Block fresh(std::size_t bytes) {
    if constexpr (gpu::built) {
      if (on_gpu_) {
        // A small margin lets a field's block serve a spectrum, which is slightly larger.
        const std::size_t capacity = bytes + bytes / 100;
        void* memory = gpu::allocate(capacity);
        if (memory == nullptr) {
          idle_.clear();
          memory = gpu::allocate(capacity);
        }
        require(memory != nullptr, std::setprecision(3),
                "the GPU has too little free memory: it could not give another ",
                static_cast<double>(capacity) / 1e9, " GB");
        return {.memory = {memory, &gpu::deallocate}, .bytes = capacity};
      }
    }
    // The CPU's spectra have more padding, but pages that are never touched cost nothing.
    const std::size_t capacity = bytes + bytes / 8;
    return {.memory = {allocate(capacity), &deallocate}, .bytes = capacity};
  }

  bool on_gpu_;
  std::mutex mutex_;
  std::list<Block> idle_;
};

Workspace::Workspace(int threads)
    : threads_(threads == 0 ? std::min(omp_get_max_threads(), max_threads) : threads),
      pool_(std::make_shared<Pool>(false)),
      plans_(std::make_shared<Plans>()) {
  require_between("threads", threads, 0, max_threads);
}

Workspace::Workspace([[maybe_unused]] const Cuda& cuda) : Workspace(1) {
  require(gpu::built,
          "this build of reion has no CUDA back end: configure it with -DREION_CUDA=ON");
  if constexpr (gpu::built) gpu_ = gpu::open(cuda);
  pool_ = std::make_shared<Pool>(true);
}

std::string Workspace::device_name() const {
  REION_RETURN_ON_GPU(*this, name());
  return "CPU";
}

bool Workspace::reaches([[maybe_unused]] const void* memory) const {
  REION_RETURN_ON_GPU(*this, holds(memory));
  return true;
}

void Workspace::require_cpu(std::string_view work) const {
  require(!on_gpu(), work, " runs only on the CPU");
}

void Workspace::synchronize() const { REION_RETURN_ON_GPU(*this, synchronize(*this)); }

void Workspace::require_memory(std::string_view work, double bytes) const {
  if constexpr (gpu::built) {
    if (on_gpu()) {
      const double limit = gpu::memory_bytes();
      return require(bytes <= limit, std::setprecision(3), work, " needs about ", bytes / 1e9,
                     " GB of memory, but the GPU has ", limit / 1e9, " GB");
    }
  }
  reion::require_memory(work, bytes);
}

void Workspace::parallel_for(Index count, const std::function<void(Index, int)>& task) const {
  if (threads_ == 1 || count <= 1) {
    for (Index index = 0; index < count; ++index) {
      if (interruption_) interruption_();
      task(index, 0);
    }
    return;
  }
  if (interruption_) interruption_();
  // Each thread starts on its own share, so that successive loops find their cells in its cache,
  // and then helps with what is left of the others'.
  struct alignas(128) Share {
    std::atomic<Index> next;
    Index end;
  };
  std::vector<Share> shares(threads_);
  for (int thread = 0; thread < threads_; ++thread) {
    shares[thread].next = count * thread / threads_;
    shares[thread].end = count * (thread + 1) / threads_;
  }
  const auto check_interruption = [&] {
    try {
      interruption_();
    } catch (...) {
      for (Share& share : shares) share.next = share.end;
      throw;
    }
  };
  std::exception_ptr error;
  Index first_failure = count;
#pragma omp parallel num_threads(threads_)
  for (int turn = 0, thread = omp_get_thread_num(); turn < threads_; ++turn) {
    Share& share = shares[(thread + turn) % threads_];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const Index index = share.next.fetch_add(1, std::memory_order_relaxed);
      try {
        if (thread == 0 && interruption_) check_interruption();
        if (index < share.end) task(index, thread);
      } catch (...) {
#pragma omp critical(reion_task_error)
        if (index < first_failure) {
          first_failure = index;
          error = std::current_exception();
        }
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

std::shared_ptr<void> Workspace::borrow_bytes(std::size_t bytes) const {
  auto loan = std::make_shared<Pool::Loan>(pool_->take(bytes));
  return {loan->front().memory.get(), [pool = pool_, loan](void*) { pool->give_back(*loan); }};
}

void Workspace::trim() const { pool_->clear(); }

}  // namespace reion

#include "reion/core/workspace.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <numeric>

#include "core/plans.hpp"
#include "reion/core/error.hpp"
#include "reion/core/memory.hpp"

namespace reion {

/// Blocks that were lent before, kept so that their pages need not be faulted in again.
class Workspace::Pool {
 public:
  struct Block {
    std::unique_ptr<void, decltype(&deallocate)> memory;
    std::size_t bytes;
  };
  /// A loan is a list of one block, so that giving it back never allocates.
  using Loan = std::list<Block>;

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
    // The margin lets a field's block serve a spectrum, which is slightly larger. Pages that are
    // never touched cost nothing.
    const std::size_t capacity = bytes + bytes / 8;
    loan.push_back({.memory = {allocate(capacity), &deallocate}, .bytes = capacity});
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
  std::mutex mutex_;
  std::list<Block> idle_;
};

Workspace::Workspace(int threads)
    : threads_(threads == 0 ? std::min(omp_get_max_threads(), max_threads) : threads),
      pool_(std::make_shared<Pool>()),
      plans_(std::make_shared<Plans>()) {
  require_between("threads", threads, 0, max_threads);
}

void Workspace::parallel_for(Index count, const std::function<void(Index, int)>& task) const {
  if (threads_ == 1 || count <= 1) {
    for (Index index = 0; index < count; ++index) task(index, 0);
    return;
  }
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
  std::exception_ptr error;
  Index first_failure = count;
#pragma omp parallel num_threads(threads_)
  for (int turn = 0, thread = omp_get_thread_num(); turn < threads_; ++turn) {
    Share& share = shares[(thread + turn) % threads_];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const Index index = share.next.fetch_add(1, std::memory_order_relaxed);
      try {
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

double Workspace::parallel_sum(Index count, const std::function<double(Index)>& term) const {
  std::vector<double> terms(count);
  parallel_for(count, [&](Index index, int) { terms[index] = term(index); });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

std::shared_ptr<void> Workspace::borrow_bytes(std::size_t bytes) {
  auto loan = std::make_shared<Pool::Loan>(pool_->take(bytes));
  return {loan->front().memory.get(), [pool = pool_, loan](void*) { pool->give_back(*loan); }};
}

void Workspace::trim() { pool_->clear(); }

}  // namespace reion

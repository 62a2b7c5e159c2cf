#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "reion/core/json.hpp"
#include "reion/datasets/generate.hpp"

namespace reion {

/// Adds samples to a data set's folder.
class Store {
 public:
  /// Makes the folder, or refuses one that holds something else.
  Store(std::filesystem::path folder, const Json& configuration);

  /// The shard's indices that are not there yet.
  [[nodiscard]] std::vector<Index> missing(const Shard& shard) const;

  /// From any thread. Samples wait in memory only while they, and one more that takes `seconds`,
  /// are under a second's work, and while they are under 4 MB.
  void add(Sample sample, double seconds);
  void flush();

  /// Joins the parts if none is missing.
  [[nodiscard]] GenerationSummary finish();
  /// Undoes the constructor's work, if it began the set and nothing has been written since.
  void remove_if_unused();

 private:
  using Clock = std::chrono::steady_clock;

  /// Writes the description, or checks the one that is there.
  void describe();
  [[nodiscard]] bool has_samples() const;
  void write_part();
  /// Returns false if another process has done it.
  bool join_parts();

  std::filesystem::path folder_;
  Json configuration_;
  bool made_folder_ = false;
  bool is_new_ = false;
  std::vector<bool> present_;
  bool was_joined_ = false;
  std::mutex mutex_;
  std::vector<Sample> waiting_;
  double waiting_bytes_ = 0;
  Clock::time_point last_write_ = Clock::now();
};

/// Makes one thread's samples.
using SampleMaker = std::function<Sample(Index)>;

/// Runs `workers` makers, the first on the caller's thread, until `indices` are all stored.
GenerationSummary fill(Store& store, const std::vector<Index>& indices,
                       std::span<const SampleMaker> workers, DataSetEstimate estimate, Index count,
                       const GenerationOptions& options);

}  // namespace reion

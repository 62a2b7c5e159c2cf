#pragma once

#include <filesystem>
#include <functional>

#include "reion/datasets/plan.hpp"

namespace reion {

/// Part `index` of `count`, from 0: the samples whose index leaves that remainder.
struct Shard {
  Index index = 0;
  Index count = 1;

  void validate() const {
    require(index >= 0 && index < count, "the shard is ", index, '/', count,
            ", but shards count from 0, so I/N needs 0 <= I < N");
  }
};

/// For the samples that this process has to make, from the first of them.
struct DataSetEstimate {
  Index samples = 0;
  /// How many are made at once.
  int workers = 1;
  double seconds = 0;
  double memory_bytes = 0;
  /// Of the whole set. While its parts are joined, it needs twice this.
  double disk_bytes = 0;
};

struct GenerationOptions {
  Shard shard;
  /// Both are called on the caller's thread. Throwing from one ends the work, and keeps what is
  /// done.
  std::function<void(const DataSetEstimate&)> on_estimate;
  Progress progress;
};

struct GenerationSummary {
  /// The samples in the folder, from this process and any others.
  Index count = 0;
  Index made = 0;
  Index rejected = 0;
  Index failed = 0;
  /// Whether none is missing, whether all were joined before this call, and whether it joined them.
  bool complete = false;
  bool was_joined = false;
  bool joined = false;
  double seconds = 0;
};

/// Makes those of the plan's samples that `folder` lacks. It may be killed at any moment, and other
/// processes may fill other shards at the same time. A folder of another plan is refused, naming
/// the key; only the count may change. Each of the workspace's threads takes samples of its own, as
/// far as memory allows.
GenerationSummary generate_data_set(const DataSetPlan& plan, const std::filesystem::path& folder,
                                    Workspace& workspace, const GenerationOptions& options = {});

/// The same from another code's brightness fields, which must fit the plan's box and redshifts.
/// `table` has a row for each: its `file`, optionally its `density_seed`, and any labels.
GenerationSummary import_data_set(const DataSetPlan& plan, const std::filesystem::path& table,
                                  const std::filesystem::path& folder, Workspace& workspace,
                                  const GenerationOptions& options = {});

}  // namespace reion

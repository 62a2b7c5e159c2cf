#include "reion/datasets/generate.hpp"

#include <algorithm>
#include <deque>

#include "datasets/simulator.hpp"
#include "datasets/store.hpp"

namespace reion {

GenerationSummary generate_data_set(const DataSetPlan& plan, const std::filesystem::path& folder,
                                    Workspace& workspace, const GenerationOptions& options) {
  options.shard.validate();
  const double bytes = Simulator::bytes(plan);
  workspace.require_memory("a sample of " + to_string(plan.typical().box.cells) + " cells", bytes);
  Simulator::check(plan, workspace);
  Store store(folder, plan.resolved());
  std::vector<Index> indices = store.missing(options.shard);
  // Samples that share a density follow each other.
  if (plan.shares_densities())
    std::ranges::stable_sort(indices, {}, [&](Index index) { return plan.density_seed(index); });

  const double room = workspace.on_gpu() ? 1 : 0.8 * memory_limit_bytes() / bytes;
  const auto count =
      static_cast<int>(std::max(1.0, std::min({room, static_cast<double>(workspace.threads()),
                                               static_cast<double>(indices.size())})));
  std::deque<Workspace> workspaces;
  std::deque<Simulator> simulators;
  std::vector<SampleMaker> workers;
  for (int worker = 0; worker < count; ++worker) {
    Workspace& host =
        workspaces.emplace_back(workspace.on_gpu() ? 0 : (workspace.threads() + worker) / count);
    Simulator& simulator =
        simulators.emplace_back(plan, workspace.on_gpu() ? workspace : host, host);
    workers.emplace_back([&simulator](Index index) { return simulator.make(index); });
  }
  return fill(store, indices, workers, {.memory_bytes = bytes * count}, plan.count(), options);
}

}  // namespace reion

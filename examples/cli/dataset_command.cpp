/// `reion dataset`, and `reion info` on its folders.

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "cli/inputs.hpp"
#include "cli/progress_bar.hpp"
#include "reion/datasets/data_set.hpp"
#include "reion/datasets/generate.hpp"

namespace reion::cli {
namespace {

Shard parse_shard(const std::string& text) {
  Shard shard;
  const char* end = text.data() + text.size();
  const auto [slash, first_error] = std::from_chars(text.data(), end, shard.index);
  const bool divided = first_error == std::errc() && slash != end && *slash == '/';
  require(
      divided && std::from_chars(slash + 1, end, shard.count) == std::from_chars_result{end, {}},
      "--shard is '", text, "', but must be I/N, as in 0/8");
  shard.validate();
  return shard;
}

/// This process's place among those that mpirun or srun started. They need no messages, so no MPI
/// is linked.
Shard launcher_rank() {
  for (const auto& [rank, size] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    if (const char *index = std::getenv(rank), *count = std::getenv(size);
        index != nullptr && count != nullptr)
      return parse_shard(join(index, '/', count));
  }
  return {};
}

void print_estimate(const DataSetEstimate& estimate) {
  fmt::print(stderr,
             "{} samples to make, {} at a time: about {}, {:.3g} GB of memory, and {:.3g} GB of "
             "disk (twice that while the parts are joined)\n",
             estimate.samples, estimate.workers, duration_text(estimate.seconds),
             estimate.memory_bytes / 1e9, estimate.disk_bytes / 1e9);
}

}  // namespace

Report run_dataset(const DataSetArguments& arguments, Workspace& workspace) {
  const DataSetPlan plan(read_overridden(arguments));
  const Shard shard = parse_shard(arguments.shard);
  const Shard rank = launcher_rank();
  GenerationOptions options{
      .shard = {shard.index + shard.count * rank.index, shard.count * rank.count}};
  if (rank.index == 0) {
    options.on_estimate = print_estimate;
    options.progress = progress_log("samples");
  }
  const GenerationSummary summary =
      arguments.import.empty()
          ? generate_data_set(plan, arguments.output, workspace, options)
          : import_data_set(plan, arguments.import, arguments.output, workspace, options);
  // Of several ranks, the one that ends the work speaks for all.
  const bool nothing_to_join = shard.count > 1 || summary.was_joined;
  if (rank.count > 1 && !(nothing_to_join ? rank.index == 0 : summary.joined))
    return {.json = nullptr};
  return {.json = {{"count", summary.count},
                   {"made", summary.made},
                   {"rejected", summary.rejected},
                   {"failed", summary.failed},
                   {"complete", summary.complete},
                   {"seconds", summary.seconds}},
          .text = fmt::format("{} holds {} samples{}, {} of them made now in {:.1f} s\n{} draws "
                              "were rejected, and {} failed\n",
                              arguments.output, summary.count, summary.complete ? "" : " so far",
                              summary.made, summary.seconds, summary.rejected, summary.failed)};
}

Json describe_data_set(const std::string& path) {
  const DataSet set(path);
  Json about{{"format", "reion data set"}, {"count", set.count()},
             {"checksum", set.checksum()}, {"rejected", set.rejected()},
             {"failed", set.failed()},     {"configuration", set.configuration()}};
  about["configuration"].erase("imported");
  for (const auto& [name, array] : set.arrays()) about["arrays"][name] = array.shape;
  if (set.count() == 0) return about;
  for (const auto& entry : set.headers().front().parameters)
    about["parameters"].push_back(entry.first);
  for (const auto& entry : set.headers().front().labels) about["labels"].push_back(entry.first);
  return about;
}

}  // namespace reion::cli

#include "reion/learning/training_job.hpp"

#include <algorithm>
#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/batch_file.hpp"
#include "reion/learning/cross_evaluation.hpp"

namespace reion {
namespace {

namespace fs = std::filesystem;

/// A list for each score, with an entry for each target.
Json scores_of(const Outcomes& outcomes, const std::vector<ErrorBars>& error_bars) {
  Json json{{"samples", outcomes.truth.front().size()}};
  for (std::size_t i = 0; i < outcomes.truth.size(); ++i) {
    const Scores scores = score(outcomes.truth[i], outcomes.predicted[i]);
    for (const auto& [name, value] : {std::pair{"mse", scores.mse},
                                      {"rmse", scores.rmse},
                                      {"r2", scores.r2},
                                      {"bias", scores.bias},
                                      {"slope", scores.slope}}) {
      json[name].push_back(value);
    }
    if (error_bars.empty()) continue;
    json["coverage_68"].push_back(outcomes.share_within(error_bars[i].within_68, i));
    json["coverage_95"].push_back(outcomes.share_within(error_bars[i].within_95, i));
  }
  return json;
}

class Job {
 public:
  Job(const Json& configuration, const fs::path& configuration_folder, fs::path folder,
      const Workspace& workspace, Progress progress, NamedBatches arrays)
      : root_(configuration, resolved_),
        recipe_(Recipe::read(root_, configuration_folder)),
        data_(root_.take("data")),
        arrays_(std::move(arrays)),
        options_{.folder = std::move(folder), .progress = std::move(progress)},
        workspace_(workspace) {
    root_.within("split", [&](Section& section) { sizes_ = SplitSizes::read(section); });
    root_.read("leave_one_out", leave_one_out_);
    root_.refuse_unknown_keys();
    require(
        !data_.is_null() && !(data_.is_array() && data_.empty()),
        R"(data must name a data set, as [{"path": "cv", "count": 800}], or arrays, as {"inputs": "x.npy", "targets": "y.npy"})");
  }

  Json run() {
    const Estimator estimator =
        data_.contains("inputs") || data_.contains("targets") ? on_arrays() : on_data_sets();
    report_["targets"] = estimator.targets;
    if (!tested_.truth.empty()) report_["test"] = scores_of(tested_, estimator.error_bars);
    estimator.save(options_.folder, recipe_.kinds);
    write_json(options_.folder / "configuration.json", resolved_);
    write_json(options_.folder / "scores.json", report_);
    return report_;
  }

 private:
  Estimator on_arrays() {
    std::array<std::string, 2> files;
    Json resolved;
    Section section(data_, resolved, "data.");
    section.read("inputs", files[0]);
    section.read("targets", files[1]);
    section.refuse_unknown_keys();
    require(!files[0].empty() && !files[1].empty(), R"(data needs both "inputs" and "targets")");
    require(!leave_one_out_, "leave_one_out needs data sets");
    std::array<nn::Tensor, 2> held;
    const auto batch = [&](std::size_t n) {
      return arrays_.contains(files[n]) ? arrays_.at(files[n])
                                        : nn::ConstView(held[n] = read_batch(files[n]));
    };
    nn::ConstView inputs = batch(0);
    const nn::ConstView targets = batch(1);
    // A checkpoint is resumed only on the same numbers.
    for (const nn::ConstView& all : {inputs, targets}) {
      options_.data.push_back(std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(all.data()), sizeof(float) * all.size()}));
    }
    if (!recipe_.input.steps.empty())
      inputs = held[0] = apply_to_batch(recipe_.input, inputs, workspace_);
    const Index count = inputs.shape()[0];
    require(targets.shape()[0] == count, files[0], " has ", count, " samples, but ", files[1],
            " has ", targets.shape()[0]);
    const auto [validation, test] = sizes_.of(count);
    require(validation + test < count, "the split leaves none of the ", count,
            " samples for training");

    // Files are often sorted, so the parts are drawn at random.
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [](Index row) { return RandomStream(row)(); });
    const auto part = [&](Index first, Index size) {
      const auto rows_of = [&](nn::ConstView all) {
        nn::Tensor some(all.shape().sample().batched(size));
        for (Index n = 0; n < size; ++n)
          std::ranges::copy(all.rows(order[first + n], 1),
                            nn::MutableView(some).rows(n, 1).begin());
        return some;
      };
      return hold_examples(rows_of(inputs), rows_of(targets));
    };
    options_.data.push_back({validation, test});
    report_["training_samples"] = count - validation - test;
    Estimator estimator = fit(recipe_, part(test + validation, count - validation - test),
                              part(test, validation), options_, workspace_);
    if (test > 0) tested_ = estimator.test(part(0, test), workspace_);
    return estimator;
  }

  Estimator on_data_sets() {
    std::vector<DataSet> sets;
    std::vector<Index> counts;
    for (const Json& entry : data_.is_array() ? data_ : Json::array({data_})) {
      const Json given = entry.is_string() ? Json{{"path", entry}} : entry;
      Json resolved;
      Section section(given, resolved, "data.");
      std::string path;
      section.read("path", path);
      section.read("count", counts.emplace_back());
      section.refuse_unknown_keys();
      require(!path.empty(), R"(each entry of data needs its "path")");
      sets.emplace_back(path);
    }
    std::vector<Split> splits = split_by_density(sets, recipe_.labels, sizes_);
    Index training_samples = 0;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      auto& [training, validation, test] = splits[i];
      report_["sets"].push_back(
          {{"path", sets[i].path().string()},
           {"without_label", sets[i].count() - std::ssize(training.rows) -
                                 std::ssize(validation.rows) - std::ssize(test.rows)}});
      require(counts[i] <= std::ssize(training.rows), "data asks for ", counts[i], " samples of ",
              sets[i].path().string(), ", but the split leaves ", training.rows.size(),
              " for training");
      if (counts[i] > 0) training.rows.resize(counts[i]);
      training_samples += std::ssize(training.rows);
    }
    report_["training_samples"] = training_samples;
    std::optional<CrossEvaluation> evaluation;
    if (leave_one_out_) {
      const auto smallest = std::ranges::min(splits, {}, [](const Split& split) {
                              return split.training.rows.size();
                            }).training.rows.size();
      evaluation.emplace(splits, static_cast<Index>(smallest * (splits.size() - 1)),
                         options_.folder / "left_out");
    }
    Estimator estimator = fit(recipe_, splits, options_, workspace_);
    if (evaluation) leave_each_out(*evaluation, estimator);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (splits[i].test.rows.empty()) continue;
      const Outcomes outcomes = outcomes_on(estimator, recipe_, splits[i].test, workspace_);
      report_["sets"][i]["test"] = scores_of(outcomes, estimator.error_bars);
      tested_.append(outcomes);
    }
    return estimator;
  }

  void leave_each_out(const CrossEvaluation& evaluation, Estimator& estimator) {
    const std::vector<MixResult> results =
        evaluation.leave_one_out(recipe_, workspace_, options_.progress);
    estimator.set_error_bars(
        left_out_outcomes(results, mixes_of(results.size(), results.size()).front()),
        "simulators that were left out of training");
    for (std::size_t i = 0; i < results.size(); ++i) {
      Json& scores = report_["sets"][i]["left_out"] = scores_of(results[i].test[i], {});
      for (std::size_t target = 0; target < estimator.targets.size(); ++target)
        scores["guess_mean_mse"].push_back(results[i].guess_mse(i, target));
    }
  }

  Json resolved_;
  Section root_;
  Recipe recipe_;
  Json data_;
  NamedBatches arrays_;
  SplitSizes sizes_;
  bool leave_one_out_ = false;
  FitOptions options_;
  const Workspace& workspace_;
  Outcomes tested_;
  Json report_;
};

}  // namespace

Json run_training(const Json& configuration, const fs::path& configuration_folder,
                  const fs::path& folder, const Workspace& workspace, const Progress& progress,
                  const NamedBatches& arrays) {
  workspace.require_cpu("training");
  return Job(configuration, configuration_folder, folder, workspace, progress, arrays).run();
}

}  // namespace reion

#include "reion/learning/cross_evaluation.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <numeric>

#include "reion/inference/scores.hpp"

namespace reion {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcomes, truth, predicted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MixResult, mix, test, validation, training_mean, seconds)

namespace {

namespace fs = std::filesystem;

std::vector<double> mean_targets(std::span<const Split> parts,
                                 const std::vector<std::string>& labels) {
  std::vector<double> means;
  for (const std::string& label : labels) {
    std::vector<float> values(extents_of(parts.front().training.set->shape_of(label)).size());
    std::vector<double> sums(values.size());
    double count = 0;
    for (const Split& part : parts) {
      for (const Index row : part.training.rows) {
        part.training.set->read(row, label, values);
        std::ranges::transform(sums, values, sums.begin(), std::plus());
        ++count;
      }
    }
    for (const double sum : sums) means.push_back(sum / count);
  }
  return means;
}

}  // namespace

std::vector<Mix> mixes_of(std::size_t sets, std::size_t size) {
  require(size >= 1 && size <= sets, "a mix cannot have ", size, " of ", sets, " data sets");
  std::vector<char> chosen(sets);
  std::fill_n(chosen.begin(), size, 1);
  std::vector<Mix> mixes;
  for (bool more = true; more; more = std::ranges::prev_permutation(chosen).found) {
    Mix& mix = mixes.emplace_back();
    for (std::size_t set = 0; set < sets; ++set) {
      if (chosen[set] != 0) mix.push_back(set);
    }
  }
  return mixes;
}

double MixResult::mse(std::size_t set, std::size_t target) const {
  return score(test.at(set).truth.at(target), test[set].predicted[target]).mse;
}

double MixResult::guess_mse(std::size_t set, std::size_t target) const {
  const std::vector<double>& truth = test.at(set).truth.at(target);
  return score(truth, std::vector(truth.size(), training_mean[target])).mse;
}

TransferSummary TransferSummary::of(std::span<const MixResult> results, std::size_t target) {
  const auto mean = [&](bool included, double (MixResult::*error)(std::size_t, std::size_t) const) {
    std::vector<double> means;
    for (const MixResult& result : results) {
      std::vector<double> errors;
      for (std::size_t set = 0; set < result.test.size(); ++set) {
        if (result.includes(set) == included) errors.push_back((result.*error)(set, target));
      }
      means.push_back(mean_of(errors));
    }
    return mean_of(means);
  };
  return {mean(false, &MixResult::mse), mean(true, &MixResult::mse),
          mean(false, &MixResult::guess_mse), mean(true, &MixResult::guess_mse)};
}

CrossEvaluation::CrossEvaluation(std::vector<Split> splits, Index samples, fs::path folder)
    : splits_(std::move(splits)), samples_(samples), folder_(std::move(folder)) {
  require(splits_.size() >= 2, "leaving a simulator out needs at least two data sets");
  Index smallest = std::numeric_limits<Index>::max();
  for (const Split& split : splits_) {
    require(!split.test.rows.empty() && !split.validation.rows.empty(),
            "leaving a simulator out needs validation and test samples of ",
            split.test.set->path().string());
    smallest = std::min(smallest, std::ssize(split.training.rows));
  }
  if (samples_ == 0) samples_ = smallest;
}

std::vector<Split> CrossEvaluation::parts_of(const Mix& mix) const {
  const Index sets = std::ssize(mix);
  std::vector<Split> parts;
  for (const std::size_t set : mix) {
    const Index place = std::ssize(parts);
    Split& part = parts.emplace_back(splits_.at(set));
    const Index share = (samples_ + place) / sets;
    require(share <= std::ssize(part.training.rows), part.training.set->path().string(), " has ",
            part.training.rows.size(), " training samples, but ", share, " are needed");
    part.training.rows.resize(share);
    part.validation.rows.resize((std::ssize(part.validation.rows) + place) / sets);
  }
  return parts;
}

fs::path CrossEvaluation::folder_of(const Recipe& recipe, const Mix& mix) const {
  if (folder_.empty()) return {};
  Json run{recipe.resolved, recipe.training.seed, mix, samples_};
  for (const auto& [training, validation, test] : splits_)
    run.push_back({fingerprint(training), fingerprint(validation), fingerprint(test)});
  return folder_ / join(std::hex, std::setw(16), std::setfill('0'), fingerprint(run));
}

Estimator CrossEvaluation::estimator(const Recipe& recipe, const Mix& mix,
                                     const Workspace& workspace, const Progress& progress) const {
  const fs::path folder = folder_of(recipe, mix);
  if (!folder.empty() && fs::exists(folder / "model.json"))
    return Estimator::load(folder, recipe.kinds);
  Estimator made = fit(recipe, parts_of(mix), {.folder = folder, .progress = progress}, workspace);
  if (!folder.empty()) made.save(folder, recipe.kinds);
  return made;
}

MixResult CrossEvaluation::run(const Recipe& recipe, const Mix& mix, const Workspace& workspace,
                               const Progress& progress) const {
  const fs::path file = folder_of(recipe, mix) / "outcomes.json";
  if (!folder_.empty() && fs::exists(file))
    return read_json(file, /*max_mb=*/4000).get<MixResult>();
  const auto start = std::chrono::steady_clock::now();
  const Estimator trained = estimator(recipe, mix, workspace, progress);
  MixResult result{.mix = mix, .training_mean = mean_targets(parts_of(mix), recipe.labels)};
  for (const Split& split : splits_) {
    result.test.push_back(test(trained, recipe, split.test, workspace));
    result.validation.push_back(test(trained, recipe, split.validation, workspace));
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (!folder_.empty()) write_json(file, result);
  return result;
}

std::vector<MixResult> CrossEvaluation::leave_one_out(const Recipe& recipe,
                                                      const Workspace& workspace,
                                                      const Progress& progress) const {
  std::vector<Mix> mixes = mixes_of(splits_.size(), splits_.size() - 1);
  std::ranges::reverse(mixes);
  std::vector<MixResult> results;
  results.reserve(mixes.size());
  for (const Mix& mix : mixes) results.push_back(run(recipe, mix, workspace, progress));
  return results;
}

Outcomes left_out_outcomes(std::span<const MixResult> results, const Mix& among) {
  Outcomes pooled;
  for (const MixResult& result : results) {
    if (!std::ranges::includes(among, result.mix)) continue;
    for (const std::size_t set : among) {
      if (!result.includes(set)) pooled.append(result.validation.at(set));
    }
  }
  return pooled;
}

}  // namespace reion

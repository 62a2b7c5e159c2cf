#include <set>

#include "io/files.hpp"
#include "nn/fixtures.hpp"
#include "reion/datasets/generate.hpp"
#include "reion/learning/cross_evaluation.hpp"
#include "reion/learning/distance.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

DataSet make_set(const std::string& folder, const Json& changes) {
  Json plan = R"({"box": {"cells": 8, "length_mpc": 64}, "count": 40, "model": {"kind": "zreion"},
                  "priors": {"model.z_mean": {"uniform": [7.5, 8.5]}}, "products": {"slices": {"count": 8}}})"_json;
  plan.merge_patch(changes);
  Workspace workspace(1);
  generate_data_set(DataSetPlan(plan), folder, workspace);
  return DataSet(folder);
}

nn::Tensor through(const char* step, nn::Tensor slices) {
  const Json json{{"steps", step}};
  Json resolved;
  Section section(json, resolved);
  const InputRule rule = InputRule::read(section);
  const nn::Extents shape = rule.input_shape(slices.shape());
  Workspace workspace(1);
  rule.apply(slices, workspace);
  REQUIRE(slices.shape() == shape);
  return slices;
}

}  // namespace

TEST_CASE("Input steps have their hand-computed values") {
  const nn::Tensor slices({2, 2, 2}, {0, 0, 0, 4, 8, 8, 8, 8});
  CHECK(values_of(through("subtract_mean", slices)) ==
        std::vector<float>{-1, -1, -1, 3, 0, 0, 0, 0});
  CHECK(values_of(through("min_max", slices)) == std::vector<float>{0, 0, 0, 0.5, 1, 1, 1, 1});
  CHECK(values_of(through("min_max", nn::Tensor({2}, {3, 3}))) == std::vector<float>{0, 0});
  CHECK(values_of(through("slice_minimum", slices)) == std::vector<float>{0, 0.75, 8, 1});
  CHECK_THAT(through("log10", nn::Tensor({2}, {100, 0}))[1], WithinAbs(-3, 1e-6));
  CHECK_THAT(through("slice_moments", slices)[0], WithinRel(std::sqrt(3.0), 1e-6));
  CHECK_THAT(through("slice_moments", slices)[1], WithinRel(std::cbrt(6.0), 1e-6));
  CHECK_THROWS_WITH(through("slice_spectra", nn::Tensor({8})), ContainsSubstring("needs slices"));
  CHECK_THROWS_WITH(through("minmax", slices), ContainsSubstring("min_max"));

  nn::Tensor wave({1, 16, 16});
  std::ranges::copy(plane_wave<float>({1, 16, 16}, {0, 3, 0}, 2), wave.begin());
  const nn::Tensor variances = through("slice_spectra", wave);
  REQUIRE(variances.size() == 3);
  CHECK_THAT(variances[1], WithinRel(2.0, 1e-5));
  CHECK(variances[0] + variances[2] < 1e-9);
}

TEST_CASE("No density seed is in two parts of a split, within a set or across sets") {
  const TemporaryFolder folder;
  const std::vector sets{make_set(folder / "a", Json::object()),
                         make_set(folder / "b", {{"count", 60}, {"model", {{"alpha", 0}}}}),
                         make_set(folder / "c", {{"density_seeds", 8}})};
  const std::vector<Split> splits =
      split_by_density(sets, {"mean_x_hi"}, {.validation = 0.1, .test = 6});
  CHECK(splits[0].validation.rows.size() == 4);
  CHECK(splits[0].test.rows.size() == 6);
  std::map<std::uint64_t, std::set<int>> parts;
  for (const auto& [training, validation, test] : splits) {
    CHECK(std::ssize(training.rows) + std::ssize(validation.rows) + std::ssize(test.rows) ==
          training.set->count());
    for (int part = 0; const Selection* selection : {&training, &validation, &test}) {
      for (const Index row : selection->rows)
        parts[selection->set->headers()[row].density_seed].insert(part);
      ++part;
    }
  }
  CHECK(parts.size() == 61);
  CHECK(std::ranges::all_of(parts, [](const auto& entry) { return entry.second.size() == 1; }));
  const std::vector shared{make_set(folder / "d", {{"density_seeds", "shared"}})};
  CHECK_THROWS_WITH(split_by_density(shared, {"mean_x_hi"}, {}),
                    ContainsSubstring("on 1 density seeds"));
}

TEST_CASE("Mixes have equal sizes, and a kept result is that of its own recipe") {
  CHECK(mixes_of(4, 2) == std::vector<Mix>{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}});
  const TemporaryFolder folder;
  const std::vector sets{make_set(folder / "a", Json::object()),
                         make_set(folder / "b", {{"seed", 2}}),
                         make_set(folder / "c", {{"seed", 3}})};
  const std::vector<Split> splits = split_by_density(sets, {"mean_x_hi"}, {});
  const CrossEvaluation kept(splits, 31, folder / "models");
  const std::vector<Split> parts = kept.parts_of({0, 2});
  CHECK(parts[0].training.rows.size() + parts[1].training.rows.size() == 31);

  const Workspace workspace(1);
  Json json =
      R"({"input": {"steps": ["slice_minimum"]}, "label": "mean_x_hi", "network": {"hidden": [8]}, "epochs": 150,
                  "optimizer": {"learning_rate": 0.01}})"_json;
  const std::vector<MixResult> results = kept.leave_one_out(Recipe::of(json), workspace);
  CHECK(results[0].mix == Mix{1, 2});
  const TransferSummary summary = TransferSummary::of(results);
  CHECK(summary.out_of_distribution_mse < summary.guess_out_of_distribution_mse / 2);
  CHECK(kept.run(Recipe::of(json), {1, 2}, workspace).seconds == results[0].seconds);
  CHECK(CrossEvaluation(splits, 31).run(Recipe::of(json), {1, 2}, workspace).mse(0) ==
        results[0].mse(0));
  json["seed"] = 2;
  CHECK(kept.run(Recipe::of(json), {1, 2}, workspace).mse(0) != results[0].mse(0));
  // Only the result that knows nothing of set 2 speaks for sets 0 and 1.
  const std::vector singles{kept.run(Recipe::of(json), {0}, workspace),
                            kept.run(Recipe::of(json), {2}, workspace)};
  CHECK(left_out_outcomes(singles, {0, 1}).predicted == singles[0].validation[1].predicted);
}

TEST_CASE("The energy distance is near zero for one distribution, and known for two") {
  const nn::Tensor first = random_tensor({400, 1}, 1);
  nn::Tensor second = random_tensor({400, 1}, 2);
  CHECK_THAT(energy_distance(first, second), WithinAbs(0, 0.01));
  for (float& x : second) x += 4;
  // Uniform on widths of 2, 4 apart: 2 × 4 - 2 × 2/3, over the deviation of both.
  CHECK_THAT(energy_distance(first, second),
             WithinRel((8 - 4.0 / 3) / std::sqrt(4 + 1.0 / 3), 0.02));
}

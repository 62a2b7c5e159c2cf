#include "datasets/fixtures.hpp"
#include "reion/pipeline/simulate.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"

using namespace reion;
using namespace reion::test;

namespace {

auto simulated(const DataSetPlan& plan, const NamedValues& parameters, std::uint64_t seed) {
  Configuration configuration = plan.configuration(parameters);
  configuration.seed = seed;
  Workspace workspace(1);
  return simulate<float>(configuration, workspace);
}

/// Holds the rule's verdicts on the set against whole lightcones. Returns the trial's rejections.
Index check_verdicts(const Json& json, const DataSet& set) {
  const DataSetPlan plan(json);
  Index early = 0;
  const auto passes = [&](const auto& label_of) {
    return std::ranges::all_of(plan.accepted(), [&](const auto& rule) {
      return label_of(rule.first) >= rule.second.low && label_of(rule.first) <= rule.second.high;
    });
  };
  for (const SampleHeader& header : set.headers()) {
    CHECK(passes([&](const std::string& name) { return header.labels.at(name); }));
    for (const Rejection& draw : header.rejected) {
      if (draw.reason.find("trial") == std::string::npos) continue;
      ++early;
      NamedValues labels;
      const auto cone = std::get<1>(simulated(plan, draw.parameters, header.density_seed));
      for (const auto& [name, value] : cone.history.milestones().named())
        labels[name] = value.value_or(NAN);
      CAPTURE(header.index, draw.reason, Json(draw.parameters), Json(labels));
      CHECK(!passes([&](const std::string& name) { return labels.at(name); }));
    }
  }
  return early;
}

}  // namespace

TEST_CASE("For every model, a sample is the simulation of its parameters and seed",
          "[datasets][slow]") {
  Json json = GENERATE(small_set(), small_cones(R"({"lightcone": {"z_min": 8, "z_max": 8.5}})"));
  json["count"] = 2;
  json["density_seeds"] = GENERATE("new", "shared");
  json.update(Json::parse(GENERATE(
      R"({"priors": {"model.z_mean": {"uniform": [7, 9]}, "cosmology.sigma_8": {"uniform": [0.7, 0.9]}}})",
      R"({"model": {}, "priors": {"model.sources.f_star10": {"log_uniform": [0.01, 0.1]}}})",
      R"({"model": {"flagging": "full_sphere", "sources": {"kind": "constant"}},
          "priors": {"model.sources.zeta": {"uniform": [5, 15]}}})",
      R"({"model": {"kind": "radiative_transfer", "sources": {"kind": "stellar", "zeta": 0.2}},
          "priors": {"model.sources.m_min_msun": {"log_uniform": [1e9, 1e10]}}})")));
  CAPTURE(json);
  const TemporaryFolder folder;
  const DataSet set = generated(json, folder / "set");
  CHECK(set.failed() == 0);
  const Sample sample = set.sample(1);
  const auto result = simulated(DataSetPlan(json), sample.parameters, sample.density_seed);
  std::visit(
      [&](const auto& sky) {
        CHECK(size_of(sky.brightness_mk).max > 0);
        CHECK(difference(view_of(sample.arrays.at("cube")), sky.brightness_mk).max == 0);
      },
      result);
  if (const auto* box = std::get_if<0>(&result))
    CHECK(sample.labels.at("mean_x_hi") == box->mean_x_hi);
}

TEST_CASE("The products are those of the cubes", "[datasets]") {
  const Json json = small_cones(R"({"count": 1, "products": {
      "x": {"kind": "cube", "field": "neutral_fraction"},
      "delta": {"kind": "cube", "field": "density", "planes": 10},
      "slices": {"count": 3, "planes": 201}, "power": {"chunks": 2, "planes": 200, "bins": 3},
      "shifted": {"kind": "slices", "count": 3, "planes": 201, "shift_repeats": true},
      "bubbles": {"planes": 40, "rays": 2000, "bins": 16}, "history": {}}})");
  const TemporaryFolder folder;
  Sample sample = generated(json, folder / "set").sample(0);
  auto& arrays = sample.arrays;
  const DataSetPlan plan(json);
  const auto cone = std::get<1>(simulated(plan, sample.parameters, sample.density_seed));
  const View<const float> cube = cone.brightness_mk;
  const auto rounded = [](const std::vector<double>& x) {
    return std::vector<float>(x.begin(), x.end());
  };

  CHECK(sample.labels.at("z50") == cone.history.milestones().z50);
  CHECK(arrays["history"].values == rounded(cone.history.mean_x_hi));
  CHECK(arrays["history_redshift"].values == rounded(cone.history.redshift));
  CHECK(arrays["cube_redshift"].values == rounded(cone.geometry.slice_redshift));
  CHECK(difference(view_of(arrays["x"]), cube).flags == 0);
  CHECK(std::abs(size_of(view_of(arrays["delta"])).mean) < 0.01);
  CHECK(size_of(view_of(arrays["delta"])).rms > 0.05);

  CHECK(difference(view_of(arrays["slices"]),
                   field_of<float>({3, 8, 6},
                                   [&](Index n, Index i, Index j) { return cube(i, j, 100 * n); }))
            .max == 0);
  CHECK(arrays["slices_redshift"].values[1] == arrays["cube_redshift"].values[100]);
  CHECK(arrays["slices"].labels.units == "mK");
  const auto& shifted = arrays["shifted"].values;
  CHECK(shifted != arrays["slices"].values);
  CHECK(std::ranges::is_permutation(shifted, arrays["slices"].values));

  Workspace workspace(1);
  const Box half{.cells = {8, 6, 100}, .length_mpc = {32, 24, 400}};
  const PowerSpectrum power = power_spectrum(cube.sliced(2, 100, 100), half,
                                             WavenumberBins::logarithmic(half, 3), workspace);
  REQUIRE(arrays["power"].shape == std::vector<Index>{2, 3});
  for (int bin = 0; bin < 3; ++bin) {
    CHECK_THAT(arrays["power"].values[3 + bin], WithinRel(power.delta2[bin], 1e-6));
    CHECK_THAT(arrays["power_k"].values[3 + bin], WithinRel(power.k_per_mpc[bin], 1e-6));
  }

  const Region ionized(view_of(arrays["x"]).sliced(2, 0, 40),
                       {.cells = {8, 6, 40}, .length_mpc = {32, 24, 160}},
                       {.side = Side::at_or_below}, workspace);
  const BubbleSizes sizes = mean_free_path(
      ionized, {.rays = 2000, .seed = plan.sample_seed(0), .periodic = false, .bins = 16},
      workspace);
  CHECK(sizes.mean_r_mpc > 0);
  CHECK(arrays["bubbles"].values == rounded(sizes.r_dp_dr));
  CHECK(arrays["bubbles_fit"].values.back() == static_cast<float>(sizes.mean_r_mpc));
  CHECK(io::Hdf5Reader(folder / "set/samples.h5").vector<std::uint64_t>("sample_seed") ==
        std::vector{plan.sample_seed(0)});
}

TEST_CASE("A telescope adds each sample's own noise, and only where it is asked to",
          "[datasets][slow]") {
  Json json = GENERATE(small_set(), small_cones(R"({"lightcone": {"z_min": 8, "z_max": 8.3}})"));
  json.merge_patch(R"({"count": 2, "priors": null, "density_seeds": "shared",
                       "products": {"a_mock": {"kind": "cube", "telescope": true}}})"_json);
  const TemporaryFolder folder;
  const DataSet set = generated(json, folder / "set");
  CHECK(set.sample(0).arrays["cube"].values == set.sample(1).arrays["cube"].values);
  CHECK(set.sample(0).arrays["a_mock"].values != set.sample(1).arrays["a_mock"].values);
  generate(json, folder / "threads", {}, 2);
  CHECK(DataSet(folder / "threads").checksum() == set.checksum());
}

TEST_CASE("Rejected and failed draws are kept, in order, and stop nothing", "[datasets]") {
  // A negative k0 fails, and is the prior's median.
  const Json json = small_set(R"({"accept": {"mean_x_hi": [0.4, 0.6]},
                                  "priors": {"model.k0_h_per_mpc": {"uniform": [-1.1, 1]}}})");
  const DataSetPlan plan(json);
  const TemporaryFolder folder;
  const GenerationSummary summary = generate(json, folder / "set");
  const DataSet set(folder / "set");
  CHECK(set.count() == 6);
  std::array<Index, 2> draws{};
  for (const SampleHeader& header : set.headers()) {
    CHECK_THAT(header.labels.at("mean_x_hi"), WithinAbs(0.5, 0.1));
    CHECK(header.parameters == plan.draw(header.index, std::ssize(header.rejected)));
    for (Index attempt = 0; const Rejection& draw : header.rejected) {
      CHECK(draw.parameters == plan.draw(header.index, attempt++));
      const bool fails = draw.parameters.at("model.k0_h_per_mpc") < 0;
      ++draws[int{fails}];
      CHECK(draw.reason.starts_with(fails ? "failed: model.k0_h_per_mpc" : "rejected: mean_x_hi"));
      if (fails) continue;
      const auto box = std::get<0>(simulated(plan, draw.parameters, header.density_seed));
      CHECK(std::abs(box.mean_x_hi - 0.5) > 0.1);
    }
  }
  CHECK(std::ranges::min(draws) > 0);
  CHECK(draws == std::array{summary.rejected, summary.failed});
}

TEST_CASE("Any error of a user's model is a failed draw, but a lack of memory is not",
          "[datasets]") {
  struct Uniform {
    double x = 0;
    void ionize(Snapshot<float>& snapshot, View<float> x_hi) const {
      if (x > 1) throw std::bad_alloc();
      if (x > 0.5) throw std::runtime_error("no convergence");
      for_each_cell(snapshot.box().cells,
                    [&](Index i, Index j, Index k) { x_hi(i, j, k) = static_cast<float>(x); });
    }
  };
  Registry registry = Registry::built_in();
  registry.models.add("uniform", [](Section& section, const Registry&) {
    Uniform model;
    section.read("x", model.x);
    return model;
  });
  Json json = small_set(R"({"model": {"kind": "uniform"}})");
  json["priors"] = R"({"model.x": {"uniform": [0, 1]}})"_json;
  const TemporaryFolder folder;
  Workspace workspace(2);
  CHECK(generate_data_set(DataSetPlan(json, registry), folder / "set", workspace).failed > 0);
  const DataSet set(folder / "set");
  for (const SampleHeader& header : set.headers()) {
    CHECK_THAT(header.labels.at("mean_x_hi"), WithinRel(header.parameters.at("model.x"), 1e-5));
    for (const Rejection& draw : header.rejected) CHECK(draw.reason == "failed: no convergence");
  }
  json["priors"]["model.x"]["uniform"] = {2, 3};
  CHECK_THROWS_AS(generate_data_set(DataSetPlan(json, registry), folder / "other", workspace),
                  std::bad_alloc);
}

TEST_CASE("The trial is fair to tiny boxes and to coarse steps", "[datasets]") {
  const Json json = small_cones(GENERATE(
      R"({"count": 12, "box": {"cells": 2, "length_mpc": 8}, "accept": {"z25": [8.2, 8.6]}})",
      R"({"count": 12, "lightcone": {"step": 1.25}, "model": {"b0": 0.2},
          "priors": {"model.z_mean": {"uniform": [7, 11]}}, "accept": {"z50": [8.5, 9]}})"));
  const TemporaryFolder folder;
  CHECK(check_verdicts(json, generated(json, folder / "set")) > 0);
}

TEST_CASE("On the priors of Solt et al., the trial rejects nothing that the rule accepts",
          "[datasets][slow]") {
  Json json = R"({"box": {"cells": 48, "length_mpc": 187.5}, "lightcone": {}, "count": 45,
                  "accept": {"z25": [6, 16], "z75": [6, 16]}, "products": {"history": {}}})"_json;
  json.update(Json::parse(GENERATE(
      R"({"priors": {"model.sources.f_star10": {"log_uniform": [1e-3, 1]},
                     "model.sources.alpha_star": {"uniform": [-0.5, 1]},
                     "model.sources.f_esc10": {"log_uniform": [1e-3, 1]},
                     "model.sources.alpha_esc": {"uniform": [-1, 0.5]},
                     "model.sources.m_turn_msun": {"log_uniform": [1e8, 1e10]}}})",
      R"({"model": {"flagging": "full_sphere"}, "count": 12,
          "priors": {"model.sources.f_star10": {"log_uniform": [1e-2, 1]},
                     "model.sources.alpha_star": {"uniform": [-0.5, 1]},
                     "model.sources.f_esc10": {"log_uniform": [1e-2, 1]},
                     "model.sources.alpha_esc": {"uniform": [-1, 0.5]},
                     "model.sources.m_turn_msun": {"log_uniform": [1e8, 1e10]}}})",
      R"({"model": {"sources": {"kind": "constant"}},
          "priors": {"model.sources.zeta": {"uniform": [10, 250]},
                     "model.sources.t_vir_min_k": {"log_uniform": [1e4, 1e6]}}})",
      R"({"model": {"kind": "zreion"}, "accept": {"z25": [6, 12], "z75": [7, 16]},
          "priors": {"model.z_mean": {"uniform": [7, 13]}, "model.alpha": {"uniform": [-0.5, 0.5]},
                     "model.k0_h_per_mpc": {"uniform": [0.1, 1]}}})")));
  CAPTURE(json);
  const TemporaryFolder folder;
  const DataSet set = generated(json, folder / "set");
  const Index early = check_verdicts(json, set);
  CHECK(set.failed() == 0);
  CHECK(early > 0);
}

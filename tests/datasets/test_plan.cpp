#include <set>

#include "datasets/fixtures.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Each kind of prior is drawn from, independently of the others", "[datasets]") {
  Json json = small_set(R"({"priors": {"model.k0_h_per_mpc": {"log_uniform": [0.01, 1]},
                                       "model.alpha": {"truncated_normal": [0, 0.1, 0, 1]}}})");
  const bool sobol = GENERATE(false, true);
  json["sampling"] = sobol ? "sobol" : "random";
  const DataSetPlan plan(json);
  std::array<int, 8> octants{};
  for (Index index = 0; index < 1024; ++index) {
    const NamedValues x = plan.draw(index, 0);
    ++octants[4 * int{x.at("model.z_mean") < 8} + 2 * int{x.at("model.k0_h_per_mpc") < 0.1} +
              int{x.at("model.alpha") < 0.06744897501960817}];
  }
  // Four standard deviations of random draws. Sobol's are exact.
  for (const int count : octants) CHECK(std::abs(count - 128) <= (sobol ? 0 : 42));
  CHECK(plan.draw(3, 0) != plan.draw(3, 1));
  json["count"] = 5000;
  CHECK(DataSetPlan(json).draw(3, 1) == plan.draw(3, 1));
  json["seed"] = 2;
  CHECK(DataSetPlan(json).draw(3, 1) != plan.draw(3, 1));
}

TEST_CASE("Densities are new, shared, or taken in turn", "[datasets]") {
  const auto seeds = [](const char* changes) {
    const DataSetPlan plan(small_set(changes));
    std::set<std::uint64_t> found;
    for (Index index = 0; index < 100; ++index) found.insert(plan.density_seed(index));
    return found;
  };
  std::set<std::uint64_t> fresh = seeds("{}");
  CHECK(*fresh.rbegin() < std::uint64_t{1} << 53U);
  fresh.merge(seeds(R"({"seed": 2})"));
  CHECK(fresh.size() == 200);
  CHECK(seeds(R"({"density_seeds": "shared", "seed": 7})") == std::set<std::uint64_t>{7});
  CHECK(seeds(R"({"density_seeds": 3})").size() == 3);
}

TEST_CASE("The resolved configuration makes the same plan", "[datasets]") {
  const DataSetPlan plan(small_cones(R"({"accept": {"z50": [7, 8]}, "density_seeds": 4,
      "products": {"slices": {}, "history": {}, "bubbles": {}, "power": {},
                   "seen": {"kind": "power", "telescope": true, "edges_per_mpc": [0.1, 1]}}})"));
  CHECK(DataSetPlan(plan.resolved()).resolved() == plan.resolved());
  CHECK(plan.resolved()["products"]["slices"]["count"] == 30);
}

TEST_CASE("Null leaves out a prior or a product", "[datasets]") {
  Json json = small_set();
  json["priors"]["model.alpha"] = json["products"]["power"] = nullptr;
  CHECK(DataSetPlan(json).resolved() == DataSetPlan(small_set()).resolved());
}

TEST_CASE("A bad plan is refused with its key, and leaves no folder", "[datasets]") {
  const TemporaryFolder folder;
  for (const auto& [changes, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"count": 0})", "count is 0"},
           {R"({"prior": {}})", "did you mean \"priors\""},
           {R"({"lightcon": {}})", "did you mean \"lightcone\""},
           {R"({"sampling": "sobel"})", "did you mean \"sobol\""},
           {R"({"density_seeds": 0})", "density_seeds is 0"},
           {R"({"precision": "double"})", "single precision"},
           {R"({"priors": {"model.zmean": {"uniform": [7, 9]}}})", "did you mean \"z_mean\""},
           {R"({"priors": {"model.z_mean": {"uniform": [9, 7]}}})", "prior of model.z_mean"},
           {R"({"priors": {"model.z_mean": {"log_uniform": [7, 9]}}})", "needs one of"},
           {R"({"priors": {"model.b0": {"truncated_normal": [0, 1]}}})", "[mean, sigma, low"},
           {R"({"priors": {"seed": {"uniform": [1, 9]}}})", "seed must be the same"},
           {R"({"priors": {"model.b0": {"uniform": [200, 300]}}})", "none of 1000 draws"},
           {R"({"priors": null, "accept": {"mean_x_hi": [2, 3]}})", "none of 1 draws"},
           {R"({"accept": {"z50": [7, 8]}})", "accept.z50"},
           {R"({"accept": {"mean_x_hi": [1, 0]}})", "must be [low, high]"},
           {R"({"products": {"history": {}}})", "needs a lightcone"},
           {R"({"products": {"maps": {}}})", "needs a \"kind\""},
           {R"({"products": {"index": {"kind": "cube"}}})", "cannot be called"},
           {R"({"products": {"cube_redshift": {"kind": "cube"}}})", "cannot be called"},
           {R"({"products": {"cube": {"planes": 11}}})", "products.cube.planes is 11"},
           {R"({"products": {"slices": {"count": 11}}})", "more than its planes"},
           {R"({"products": {"bubbles": {"rays": 0}}})", "products.bubbles.rays is 0"},
           {R"({"products": {"power": {"bins": 0}}})", "products.power.bins is 0"},
           {R"({"lightcone": {}, "priors": {"cosmology.h": {"uniform": [0.6, 0.7]}}})",
            "needs its planes"},
           {R"({"box": {"cells": 20000}})", "GB"},
       }) {
    CAPTURE(changes);
    CHECK_THROWS_WITH(generate(small_set(changes), folder / "set"), ContainsSubstring(message));
    REQUIRE(folder.entries() == 0);
  }
  CHECK_THROWS_WITH(generate(small_set(), folder / "set", {.shard = {2, 2}}),
                    ContainsSubstring("count from 0"));
}

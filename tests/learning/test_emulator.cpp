#include "io/files.hpp"
#include "reion/learning/posterior.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

/// Models near the parabola y = x², whose outputs are eˣ and 2 + y.
std::array<nn::Tensor, 2> models_on_a_curve(Index count, std::uint64_t seed) {
  RandomStream random(seed);
  std::array tables{nn::Tensor({count, 2}), nn::Tensor({count, 2})};
  for (Index n = 0; n < count; ++n) {
    const float x = tables[0][2 * n] = static_cast<float>(random.uniform(-1, 1));
    const float y = tables[0][2 * n + 1] = x * x + static_cast<float>(0.02 * random.normal());
    tables[1][2 * n] = std::exp(x);
    tables[1][2 * n + 1] = 2 + y;
  }
  return tables;
}

}  // namespace

TEST_CASE("An emulator knows where its models lie, survives a file, and gives posteriors") {
  const auto [parameters, outputs] = models_on_a_curve(1500, 1);
  const auto [more_parameters, more_outputs] = models_on_a_curve(300, 2);
  const Recipe recipe = Recipe::of(
      R"({"network": {"hidden": [32]}, "epochs": 80, "optimizer": {"learning_rate": 0.01}, "schedule": {"kind": "cosine"}})"_json);
  const TemporaryFolder folder;
  const Workspace workspace(1);
  Emulator({"x", "y"}, {parameters, outputs}, {more_parameters, more_outputs}, recipe, workspace)
      .save(folder / "emulator");
  const Emulator emulator(folder / "emulator");

  Emulator::Session session(emulator);
  CHECK_THAT(session(std::vector{0.5, 0.25})[0], WithinRel(std::exp(0.5), 0.01));
  CHECK(std::sqrt(emulator.error().relative_covariance[0]) < 0.01);
  CHECK(!emulator.is_far(std::vector{0.5, 0.25}));
  // Well within the range of each parameter.
  CHECK(emulator.is_far(std::vector{0.0, 0.5}));

  // The prior of x is flat, so 5% on eˣ is 0.05 on x.
  const GaussianLikelihood first(
      {.values = {std::exp(0.3), 0}, .errors = {0.05 * std::exp(0.3), 1e6}});
  const Marginal x = sample_posterior(emulator, &first).marginals[0];
  CHECK_THAT(x.median, WithinAbs(0.3, 0.015));
  CHECK_THAT(x.width(), WithinRel(0.1, 0.15));
  // y alone leaves two modes, of equal weight.
  const GaussianLikelihood second({.values = {0, 2.36}, .errors = {1e6, 0.03}});
  const Marginal either = sample_posterior(emulator, &second).marginals[0];
  CHECK_THAT(either.interval_68[0], WithinAbs(-0.61, 0.03));
  CHECK_THAT(either.interval_68[1], WithinAbs(0.61, 0.03));
}

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <numbers>
#include <numeric>

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

TEST_CASE("Losses have known values") {
  const Tensor outputs({1, 3}, {0, 1, -4});
  const Tensor zeros({1, 3});
  Tensor gradient({1, 3});
  CHECK_THAT(MeanSquaredError{}(outputs, zeros, gradient), WithinAbs(17.0 / 3, 1e-12));
  CHECK_THAT(Huber{2}(outputs, zeros, gradient), WithinAbs(6.5 / 3, 1e-12));
  CHECK_THAT(
      GaussianMixtureLoss{}(Tensor({1, 3}, {7, 1, std::log(2.0F)}), Tensor({1, 1}, {5}), gradient),
      WithinAbs(2 + std::log(8 * std::numbers::pi) / 2, 1e-6));
  CHECK_THROWS_WITH(Huber{0}(outputs, zeros, gradient), ContainsSubstring("delta is 0"));
  CHECK_THROWS_WITH(GaussianMixtureLoss{2}(outputs, zeros, gradient),
                    ContainsSubstring("2 x (1 + 2 x targets)"));
  CHECK_THROWS_WITH(GaussianMixtureLoss{}(outputs, zeros, gradient),
                    ContainsSubstring("shape (1, 1)"));
}

TEST_CASE("Every loss passes a finite-difference check, and passes a NaN on") {
  const std::vector<std::tuple<AnyLoss, Index, Index>> cases{{MeanSquaredError{}, 19, 19},
                                                             {Huber{0.5}, 19, 19},
                                                             {GaussianMixtureLoss{1}, 3, 1},
                                                             {GaussianMixtureLoss{3}, 15, 2},
                                                             {GaussianMixtureLoss{5}, 75, 7}};
  for (const auto& [loss, output_count, target_count] : cases) {
    Tensor outputs = random_tensor({3, output_count}, 1);
    const Tensor targets = random_tensor({3, target_count}, 2);
    Tensor gradient(outputs.shape());
    Tensor unused(outputs.shape());
    loss(outputs, targets, gradient);
    const auto value = [&] { return loss(outputs, targets, unused); };
    for (Index i = 0; i < outputs.size(); ++i) {
      CHECK_THAT(gradient[i], WithinAbs(finite_difference(outputs[i], 4e-3F, value), 2e-4));
      const float kept = std::exchange(outputs[i], NAN);
      CHECK(std::isnan(value()));
      outputs[i] = kept;
    }
  }
}

TEST_CASE(
    "The mixture loss is the mean of minus the log density, even with a needle for a component") {
  Tensor outputs = random_tensor({4, 15}, 1);
  outputs[MixtureLayout{3, 2}.log_deviation(1, 0)] = -70;
  const Tensor targets = random_tensor({4, 2}, 2);
  Tensor gradient(outputs.shape());
  const Tensor density = Mixture(outputs, 3).log_density(targets);
  CHECK_THAT(GaussianMixtureLoss{3}(outputs, targets, gradient),
             WithinAbs(-std::accumulate(density.begin(), density.end(), 0.0) / 4, 1e-5));
  CHECK_NOTHROW(require_finite("the gradient", gradient));
}

TEST_CASE("A mixture has known moments, quantiles and draws") {
  // A quarter of N(−20, 1²) and three quarters of N(20, 2²).
  const Mixture mixture(Tensor({1, 6}, {0, std::log(3.0F), -20, 20, 0, std::log(2.0F)}), 2);
  CHECK_THAT(mixture.weights()[0], WithinAbs(0.25, 1e-6));
  CHECK_THAT(mixture.mean()[0], WithinAbs(10, 1e-5));
  CHECK_THAT(mixture.deviation()[0], WithinAbs(std::sqrt(303.25), 1e-5));
  CHECK_THAT(mixture.quantile(0.125)[0], WithinAbs(-20, 1e-5));
  CHECK_THAT(mixture.quantile(0.25 + 0.75 * 0.841344746)[0], WithinAbs(22, 1e-5));
  CHECK_THAT(mixture.cumulative(Tensor({1, 1}, {20}))[0], WithinAbs(0.625, 1e-6));
  const Tensor draws = mixture.draws(10000);
  for (const double probability : {0.1, 0.4, 0.9}) {
    const float limit = mixture.quantile(probability)[0];
    const auto below = std::ranges::count_if(draws, [&](float draw) { return draw < limit; });
    CHECK_THAT(static_cast<double>(below) / 10000, WithinAbs(probability, 0.015));
  }
  CHECK_THROWS_WITH(mixture.quantile(1), ContainsSubstring("probability is 1"));
  CHECK_THROWS_WITH(mixture.log_density(Tensor({2, 1})), ContainsSubstring("need (1, 1)"));
}

TEST_CASE("A trained mixture predicts two modes in physical units") {
  const Tensor inputs = random_tensor({1000, 1}, 1);
  Tensor targets({1000, 1});
  RandomStream random(1);
  for (float& value : targets)
    value = static_cast<float>((random.below(2) == 0 ? 4000 : 6000) + 200 * random.normal());
  const Samples samples{inputs, targets};
  const Workspace workspace(1);
  const TrainingOptions options{.epochs = 60,
                                .loss = GaussianMixtureLoss{2},
                                .optimizer = Adam{0.02},
                                .schedule = CosineSchedule{},
                                .validation = samples};
  Model model = standardised_model(mlp({1, 8, 6}), samples, {.mixture_components = 2});
  const auto history = train(model, samples, options, workspace);
  const Mixture mixture(Predictor(model, workspace).predict(inputs), 2);
  CHECK_THAT(mixture.quantile(0.25)[0], WithinAbs(4000, 60));
  CHECK_THAT(mixture.quantile(0.92)[0], WithinAbs(6200, 60));
  // The densities in the two units differ by the scaling's Jacobian.
  const Tensor density = mixture.log_density(targets);
  CHECK_THAT(
      -std::accumulate(density.begin(), density.end(), 0.0) / 1000,
      WithinAbs(history.back().score() + std::log(Scaling::standardising(targets).deviation[0]),
                1e-4));

  model.output_scaling.deviation[0] = 2;
  CHECK_THROWS_WITH(train(model, samples, options, workspace),
                    ContainsSubstring("not that of a mixture"));
}

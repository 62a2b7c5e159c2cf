#include <numbers>

#include "reion/inference/likelihood.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;
using Doubles = std::vector<double>;

namespace {

double log_gaussian(double chi_squared, double determinant, double count) {
  return -(chi_squared + std::log(determinant) + count * std::log(2 * std::numbers::pi)) / 2;
}

}  // namespace

TEST_CASE("Likelihoods of detections have their hand-computed values") {
  const Doubles model{1, 2};
  const GaussianLikelihood diagonal({.values = {3, 5}, .errors = {2, 1}});
  CHECK(diagonal.chi_squared(model) == 10);
  CHECK_THAT(diagonal(model), WithinRel(log_gaussian(10, 4, 2), 1e-14));

  const GaussianLikelihood full({.values = {3, 9}, .errors = {7, 7}, .covariance = {4, 2, 2, 10}});
  CHECK_THAT(full(model), WithinRel(log_gaussian(5, 36, 2), 1e-14));

  // The model's error makes the same covariance out of {3, 0, 0, 6}.
  const GaussianLikelihood emulated({.values = {3, 9}, .covariance = {3, 0, 0, 6}}, {{1, 1, 1, 1}});
  CHECK_THAT(emulated(model), WithinRel(log_gaussian(5, 36, 2), 1e-14));

  // The window gives 3 + 2 = 5, with a variance of 9 × 0.1 + 12 × 0.05 + 4 × 0.375 = 3.
  const GaussianLikelihood windowed({.values = {9}, .errors = {1}, .window = {3, 1}},
                                    {{0.1, 0.05, 0.05, 0.375}});
  CHECK(windowed.model_size() == 2);
  CHECK_THAT(windowed(model), WithinRel(log_gaussian(4, 4, 1), 1e-14));
  CHECK(std::isnan(windowed(Doubles{1, NAN})));
}

TEST_CASE("A shared error of the model follows the Sherman-Morrison formula at any size") {
  const Index n = GENERATE(1, 8, 20, 60);
  RandomStream random(n);
  Measurements data;
  Doubles model;
  double squares = 0;
  double overlap = 0;
  double gain = 1;
  double determinant = 1;
  for (Index i = 0; i < n; ++i) {
    model.push_back(random.uniform(-5, 5));
    data.values.push_back(model[i] + random.normal());
    data.errors.push_back(random.uniform(0.5, 2));
    const double residual = (data.values[i] - model[i]) / data.errors[i];
    const double shared = 0.1 * model[i] / data.errors[i];
    squares += residual * residual;
    overlap += residual * shared;
    gain += shared * shared;
    determinant *= data.errors[i] * data.errors[i];
  }
  const double expected =
      log_gaussian(squares - overlap * overlap / gain, determinant * gain, static_cast<double>(n));
  const ModelError error{Doubles(n * n, 0.01)};
  CHECK_THAT(GaussianLikelihood(data, error)(model), WithinRel(expected, 1e-12));

  // A window that reverses the order.
  data.window.resize(n * n);
  for (Index i = 0; i < n; ++i) data.window[i * n + n - 1 - i] = 1;
  std::ranges::reverse(model);
  CHECK_THAT(GaussianLikelihood(data, error)(model), WithinRel(expected, 1e-12));
}

TEST_CASE("Upper limits are soft or hard, and stable far in the tail") {
  const GaussianLikelihood soft({.values = {10}, .errors = {2}, .upper_limit = {true}});
  CHECK_THAT(soft(Doubles{10}), WithinRel(std::log(0.5), 1e-14));
  CHECK_THAT(soft(Doubles{12}), WithinRel(std::log(0.15865525393145707), 1e-14));
  CHECK(soft.chi_squared(Doubles{9}) == 0);
  CHECK(soft.chi_squared(Doubles{16}) == 9);
  CHECK_THAT(log_normal_cdf(10), WithinRel(-7.619853024160527e-24, 1e-12));
  CHECK_THAT(log_normal_cdf(-1e5), WithinRel(log_gaussian(1e10, 1e10, 1), 1e-15));
  // The series has taken over by here, and erfc has not yet underflowed.
  CHECK_THAT(log_normal_cdf(-36),
             WithinRel(std::log(std::erfc(36 / std::numbers::sqrt2) / 2), 1e-15));

  const Measurements limit{.values = {10}, .errors = {0}, .upper_limit = {true}};
  CHECK(GaussianLikelihood(limit)(Doubles{10}) == 0);
  CHECK(GaussianLikelihood(limit)(Doubles{10.001}) == -INFINITY);
  CHECK_THAT(GaussianLikelihood(limit, {{0.25}})(Doubles{20}), WithinRel(soft(Doubles{12}), 1e-14));

  const GaussianLikelihood mixed({.values = {3, 10, 9},
                                  .upper_limit = {false, true, false},
                                  .covariance = {4, 1, 2, 1, 4, 1, 2, 1, 10}});
  CHECK_THAT(mixed(Doubles{1, 12, 2}),
             WithinRel(log_gaussian(5, 36, 2) + soft(Doubles{12}), 1e-14));
}

TEST_CASE("Measurements that do not fit together are refused") {
  const auto refused = [](const Measurements& data, const char* words,
                          const ModelError& error = {}) {
    CHECK_THROWS_WITH(GaussianLikelihood(data, error), ContainsSubstring(words));
  };
  refused({}, "no measured values");
  refused({.values = {1, 2}, .errors = {1}}, "2 values but 1 errors");
  refused({.values = {1, 2}, .errors = {1, 0}}, "errors[1] is 0");
  refused({.values = {NAN}, .errors = {1}}, "values[0] is nan");
  refused({.values = {1}, .errors = {-1}, .upper_limit = {true}}, "errors[0] is -1");
  refused({.values = {1}, .errors = {1}, .upper_limit = {true, true}}, "2 upper_limit");
  refused({.values = {1, 2}, .errors = {1, 1}, .window = {1, 2, 3}}, "window has 3 entries");
  refused({.values = {1, 2}, .covariance = {1, 2, 2, 1}}, "not positive definite");
  refused({.values = {1, 2}, .errors = {1, 1}}, "not positive semidefinite", {{1, 2, 2, 1}});
  refused({.values = {1, 2}, .errors = {1, 1}}, "relative covariance has 1 entries", {{1}});
  CHECK_THROWS_WITH(GaussianLikelihood({.values = {1}, .errors = {1}})(Doubles{1, 2}),
                    ContainsSubstring("model has 2 entries"));
}

#include <numbers>

#include "reion/inference/sampler.hpp"
#include "reion/inference/scores.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;
using Doubles = std::vector<double>;
using Point = std::span<const double>;

namespace {

double square(double x) { return x * x; }
double round_gaussian(Point p) { return -(square(p[0]) + square(p[1])) / 2; }

const std::vector<Prior> wide(2, Prior::uniform(-20, 20));

Chain started(const std::vector<Prior>& priors, const BatchLogPosterior& posterior,
              Index walkers = 32) {
  return start_chain({"x", "y"}, draw_start(priors, walkers, posterior), posterior);
}

Chain converged(const std::vector<Prior>& priors, const LogLikelihood& likelihood,
                const Moves& moves = {}) {
  const auto posterior = with_priors(priors, likelihood);
  Chain chain = started(priors, posterior);
  const Diagnostics result = sample_until_converged(chain, posterior, 5000, 20'000, 1, moves);
  INFO(result.statement);
  REQUIRE(result.converged);
  CHECK(std::ranges::min(result.effective_samples) >= 5000);
  return chain;
}

/// The chain's mean of `function(x, y)` is within four standard errors of `expected`.
void check_mean(const Chain& chain, double expected,
                const std::function<double(double, double)>& function) {
  const Index burn_in = diagnose(chain).burn_in;
  Doubles values = chain.samples(0, burn_in);
  std::ranges::transform(values, chain.samples(1, burn_in), values.begin(), function);
  const double samples =
      static_cast<double>(values.size()) / autocorrelation_time(values, chain.walkers());
  CHECK(samples > 2000);
  CHECK_THAT(mean_of(values), WithinAbs(expected, 4 * deviation_of(values) / std::sqrt(samples)));
}

}  // namespace

TEST_CASE("Every move recovers a correlated Gaussian") {
  const Moves moves = GENERATE(Moves{}, Moves{1, 0, 0}, Moves{0, 1, 0}, Moves{0, 0, 1});
  const Chain chain = converged(
      wide, [](Point p) { return -(square(p[0] - 1) + square((p[1] - 2 * p[0]) / 0.1)) / 2; },
      moves);
  check_mean(chain, 1, [](double x, double /*y*/) { return x; });
  check_mean(chain, 1, [](double x, double /*y*/) { return square(x - 1); });
  check_mean(chain, 2, [](double x, double y) { return (x - 1) * (y - 2); });
  check_mean(chain, 0.01, [](double x, double y) { return square(y - 2 * x); });
}

TEST_CASE("A flat likelihood gives back the priors") {
  const Chain chain =
      converged({Prior::uniform(2, 3), Prior::log_uniform(1, 10)}, [](Point) { return 0.0; });
  check_mean(chain, 2.5, [](double x, double /*y*/) { return x; });
  check_mean(chain, 0.1, [](double x, double /*y*/) { return x < 2.05 || x > 2.95; });
  check_mean(chain, 0.5, [](double /*x*/, double y) { return std::log10(y); });
}

TEST_CASE("A Gaussian is cut by a prior's edge, which the likelihood never crosses") {
  double least = 1;
  const Chain chain = converged({Prior::uniform(0, 20), wide[1]}, [&](Point p) {
    least = std::min(least, p[0]);
    return round_gaussian(p);
  });
  CHECK(least >= 0);
  check_mean(chain, std::sqrt(2 / std::numbers::pi), [](double x, double /*y*/) { return x; });
  check_mean(chain, 1, [](double x, double /*y*/) { return x * x; });
}

TEST_CASE("The sampler follows a banana") {
  const Chain chain = converged(
      wide, [](Point p) { return -(square(p[0]) + square((p[1] - p[0] * p[0] / 2) / 0.2)) / 2; });
  check_mean(chain, 1, [](double x, double /*y*/) { return x * x; });
  check_mean(chain, 0.04, [](double x, double y) { return square(y - x * x / 2); });
}

TEST_CASE("Two far modes of unlike widths get their own weights") {
  const Chain chain = converged(wide, [](Point p) {
    const double narrow = 0.3 / 0.5 * std::exp(-square((p[0] - 8) / 0.5) / 2);
    return std::log(narrow + 0.7 * std::exp(-square(p[0] + 8) / 2)) - square(p[1]) / 2;
  });
  check_mean(chain, 0.3, [](double x, double /*y*/) { return x > 0; });
}

TEST_CASE("A sheared and rescaled problem has the same chain") {
  const auto original = with_priors(wide, round_gaussian);
  const BatchLogPosterior sheared = [&](Point points, std::span<double> values) {
    Doubles plain;
    for (std::size_t k = 0; k < points.size(); k += 2)
      plain.insert(plain.end(), {points[k] * 1e6, points[k + 1] - 5e7 * points[k]});
    original(plain, values);
  };
  Chain first = started(wide, original);
  Doubles start;
  for (Index k = 0; k < 64; k += 2) {
    const Point p = first.positions(0).subspan(k, 2);
    start.insert(start.end(), {p[0] / 1e6, p[1] + 50 * p[0]});
  }
  Chain second = start_chain({"u", "v"}, start, sheared);
  advance(first, original, {.steps = 15});
  advance(second, sheared, {.steps = 15});
  for (Index k = 0; k < 32; ++k)
    CHECK_THAT(second.log_posteriors(15)[k], WithinAbs(first.log_posteriors(15)[k], 1e-6));
}

TEST_CASE("A likelihood that throws or gives NaN costs one proposal, and is counted") {
  Index guilty = 0;
  const auto fenced = with_priors(wide, [&](Point p) {
    if (p[0] <= 1) return round_gaussian(p);
    ++guilty;
    return -HUGE_VAL;
  });
  Chain expected = started(wide, fenced);
  const Chain start = expected;
  guilty = 0;
  advance(expected, fenced, {.steps = 100});
  REQUIRE(guilty > 100);
  CHECK(expected.failed() == 0);

  const LogLikelihood throwing = [](Point p) {
    require(p[0] <= 1, "too far");
    return round_gaussian(p);
  };
  const BatchLogPosterior batch = [&](Point points, std::span<double> values) {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = throwing(points.subspan(2 * k, 2));
  };
  const auto giving = [](double bad) {
    return with_priors(wide, [=](Point p) { return p[0] > 1 ? bad : round_gaussian(p); });
  };
  const Workspace workspace(3);
  for (const auto& posterior : {with_priors(wide, throwing), with_priors(wide, throwing, workspace),
                                with_priors(wide, batch), giving(NAN), giving(INFINITY)}) {
    Chain chain = start;
    advance(chain, posterior, {.steps = 100});
    CHECK(chain.failed() == guilty);
    CHECK(chain.accepted() == expected.accepted());
    CHECK(chain.samples(0, 0) == expected.samples(0, 0));
    CHECK_THAT(diagnose(chain).statement, ContainsSubstring(join(guilty, " of 3200 proposals")));
  }
}

TEST_CASE("A chain that is interrupted goes on as if it had not been") {
  const auto posterior = with_priors(wide, round_gaussian);
  Chain whole = started(wide, posterior, GENERATE(6, 7, 33));
  Chain parts = whole;
  Chain reseeded = whole;
  advance(whole, posterior, {.steps = 30});
  const auto stop = [](Index done, Index /*total*/) { require(done < 11, "stop"); };
  CHECK_THROWS(advance(parts, posterior, {.progress = stop}));
  advance(parts, posterior, {.steps = 19});
  CHECK(parts == whole);
  advance(reseeded, posterior, {.steps = 30, .seed = 2});
  CHECK(reseeded != whole);
  CHECK(!sample_until_converged(whole, posterior, 100'000, 150, 1).converged);
  CHECK(whole.steps() == 150);
}

TEST_CASE("Starts that cannot work are refused") {
  const auto posterior = with_priors(wide, round_gaussian);
  const auto broken = with_priors(wide, [](Point) -> double { fail("no emulator"); });
  Doubles start = draw_start(wide, 8, posterior);
  CHECK_THROWS_WITH(started(wide, posterior, 5), ContainsSubstring("at least 6"));
  CHECK_THROWS_WITH(draw_start(wide, 1, broken), ContainsSubstring("throws: no emulator"));
  CHECK_THROWS_WITH(start_chain({"x", "y"}, start, broken), ContainsSubstring("no emulator"));
  CHECK_THROWS_WITH(start_chain({"x", "x"}, start, posterior), ContainsSubstring("named x"));
  CHECK_THROWS_WITH(start_chain({"x", "a b"}, start, posterior), ContainsSubstring("\"a b\""));
  CHECK_THROWS_WITH(start_chain({"x"}, start, posterior), ContainsSubstring("2 priors"));
  CHECK_THROWS_WITH(start_chain({"x", "y"}, Doubles(16, 0.1), posterior),
                    ContainsSubstring("one point, line or plane"));
  Chain chain = start_chain({"x", "y"}, start, posterior);
  CHECK_THROWS_WITH(advance(chain, posterior, {.moves = {0, 0, 0}}), ContainsSubstring("shares"));
  CHECK_THROWS_WITH(chain.samples(0, 1), ContainsSubstring("burn_in is 1"));
  start[6] = 21;
  CHECK_THROWS_WITH(start_chain({"x", "y"}, start, posterior),
                    ContainsSubstring("walker 3 it is -inf"));
}

TEST_CASE("A guide carries walkers between thin, separate components") {
  // Needles at y = -5 and 5. The likelihood's weight on them is 1 to 3.
  const GaussianMixtureDensity prior({{1, {0, -5}, {9, 0, 0, 1e-6}}, {1, {0, 5}, {9, 0, 0, 1e-6}}});
  const auto posterior = with_priors(wide, LogLikelihood([&](Point p) {
                                       return prior.log_density(p) - square((p[0] - 2) / 0.05) / 2 +
                                              (p[1] > 0 ? std::log(3) : 0);
                                     }));
  const Guide guide = guide_towards(posterior, prior, 32);
  Chain chain = start_chain({"x", "y"}, guide.start, posterior);
  REQUIRE(
      sample_until_converged(chain, posterior, 5000, 2000, 1, {.guide = &guide.density}).converged);
  check_mean(chain, 0.75, [](double /*x*/, double y) { return y > 0 ? 1 : 0; });
  const double variance = 1 / (1 / 9.0 + 400);
  check_mean(chain, variance, [&](double x, double /*y*/) { return square(x - 800 * variance); });
}

TEST_CASE("A mixture given its last coordinate is in proportion to the whole") {
  const GaussianMixtureDensity whole({{1, {0, 1}, {2, 1, 1, 3}}, {2, {3, -1}, {1, -0.5, -0.5, 1}}});
  const GaussianMixtureDensity slice = whole.given_last(0.5);
  const auto ratio = [&](double x) {
    return whole.log_density(Doubles{x, 0.5}) - slice.log_density(Doubles{x});
  };
  for (const double x : {-2.0, 1.0, 4.0}) CHECK_THAT(ratio(x), WithinAbs(ratio(0), 1e-12));
}

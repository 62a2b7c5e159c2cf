#include "reion/inference/diagnostics.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;
using Doubles = std::vector<double>;

namespace {

/// 32 first-order autoregressive walkers of unit variance. `change(x, walker)` gives what is
/// stored.
template <class Change>
Chain autoregressive(double time, Index steps, double start, const Change& change) {
  const double memory = (time - 1) / (time + 1);
  RandomStream random(1);
  Doubles hidden(32);
  for (double& x : hidden) x = start + random.normal();
  Doubles stored(32);
  Doubles values(32);
  const auto step = [&] {
    for (Index k = 0; k < 32; ++k) {
      hidden[k] = memory * hidden[k] + std::sqrt(1 - memory * memory) * random.normal();
      stored[k] = change(hidden[k], k);
      values[k] = -hidden[k] * hidden[k] / 2;
    }
  };
  step();
  Chain chain({"x"}, stored, values);
  while (chain.steps() < steps) {
    step();
    chain.append(stored, values, {.accepted = 8});
  }
  return chain;
}

Chain autoregressive(double time, Index steps, double start = 0) {
  return autoregressive(time, steps, start, [](double x, Index /*walker*/) { return x; });
}

}  // namespace

TEST_CASE("Autocorrelation times are those of an autoregressive process") {
  const double time = GENERATE(1, 3, 12, 40);
  const Chain chain = autoregressive(time, static_cast<Index>(400 * time));
  const Diagnostics result = diagnose(chain);
  CHECK_THAT(result.autocorrelation_time[0], WithinRel(time, 0.12));
  CHECK_THAT(result.effective_samples[0], WithinRel(32 * 400, 0.15));
  CHECK_THAT(result.r_hat[0], WithinAbs(1, 0.005));
  CHECK(result.acceptance == 0.25);
  CHECK(result.converged);
  CHECK_THAT(result.statement, ContainsSubstring("has converged"));
}

TEST_CASE("R-hat has its hand-computed value") {
  // The halves have means 1 and 5, and variances 2.
  CHECK_THAT(split_r_hat(Doubles{0, 2, 4, 6}, 1), WithinRel(std::sqrt(4.5), 1e-14));
  CHECK_THROWS_WITH(split_r_hat(Doubles{0, 2, 4}, 2), ContainsSubstring("whole steps"));
}

TEST_CASE("Burn-in covers the approach from a far start") {
  const Diagnostics result = diagnose(autoregressive(10, 1500, 1e12));
  CHECK(1e12 * std::pow(9.0 / 11, result.burn_in) < 0.01);
  CHECK(result.burn_in < 500);
  CHECK(result.converged);
}

TEST_CASE("A chain that has not converged says so, and why") {
  const auto says = [](const Chain& chain, const char* words, Index samples = 0) {
    const Diagnostics result = diagnose(chain, samples);
    CHECK(!result.converged);
    CHECK_THAT(result.statement,
               ContainsSubstring("has not converged") && ContainsSubstring(words));
  };
  for (const Index steps : {0, 1, 3}) says(autoregressive(1, steps), "has only");
  for (const Index steps : {8, 30, 500}) says(autoregressive(20, steps), "50 are needed");
  says(autoregressive(2, 500), "100000 were asked for", 100'000);
  says(autoregressive(2, 500, 0, [](double x, Index k) { return k == 3 ? 0 : x; }),
       "1 of its 32 walkers did not move");
  const Chain apart =
      autoregressive(2, 500, 0, [](double x, Index k) { return k < 4 ? x + 5 : x; });
  says(apart, "of x");
  CHECK(diagnose(apart).r_hat[0] > 1.5);
}

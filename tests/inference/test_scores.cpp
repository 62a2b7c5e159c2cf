#include "reion/inference/scores.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Scores have their hand-computed values") {
  const std::vector<double> truth{1, 2, 3, 6};
  const Scores scores = score(truth, std::vector<double>{2.5, 3, 3.5, 5});
  CHECK_THAT(scores.mse, WithinRel(4.5 / 4, 1e-12));
  CHECK_THAT(scores.bias, WithinRel(0.5, 1e-12));
  CHECK_THAT(scores.slope, WithinRel(0.5, 1e-12));
  CHECK_THAT(scores.r2, WithinRel(1 - 4.5 / 14, 1e-12));
  CHECK(score(truth, std::vector<double>{6, 3, 2, 1}).r2 < 0);
  CHECK(std::isnan(score(std::vector{0.1, 0.1, 0.1}, std::vector{1.0, 2.0, 3.0}).r2));
  CHECK(coverage(truth, std::vector(4, 2.0), std::vector(4, 4.0)) == 0.5);
  CHECK(quantile(std::vector<double>{6, 1, 3, 2}, 0.5) == 2.5);
  CHECK(quantile(truth, 1) == 6);
  CHECK_THAT(deviation_of(truth), WithinRel(std::sqrt(14.0 / 3), 1e-12));
  CHECK_THAT(rank_correlation(truth, std::vector<double>{9, 5, 0, -70}), WithinRel(-1, 1e-12));
  CHECK_THAT(rank_correlation(truth, std::vector<double>{1, 1, 2, 3}),
             WithinRel(std::sqrt(0.9), 1e-12));
  CHECK_THROWS_WITH(score(truth, std::vector{1.0}), ContainsSubstring("4 truths but 1"));
}

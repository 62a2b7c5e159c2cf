#include <omp.h>

#include "reion/inference/covariance.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;
using Doubles = std::vector<double>;

namespace {

Doubles noise(Index count, std::uint64_t seed) {
  RandomStream random(seed);
  Doubles values(count);
  for (double& value : values) value = random.uniform(-1, 1);
  return values;
}

}  // namespace

TEST_CASE("A covariance and its factor have their hand-computed values") {
  CHECK(estimate_covariance(Doubles{1, 1e9 + 2, 2, 1e9 + 6, 3, 1e9 + 4}, 2) == Doubles{1, 1, 1, 4});
  CHECK(estimate_covariance(Doubles{1, 3, 5}, 1) == Doubles{4});
  const Cholesky factor(Doubles{4, 2, 2, 10}, 2);
  CHECK_THAT(factor.log_determinant(), WithinRel(std::log(36.0), 1e-14));
  Doubles x{1, 2};
  factor.colour(x);
  CHECK(x == Doubles{2, 7});
  CHECK_THAT(factor.whiten(x), WithinRel(5, 1e-14));
}

TEST_CASE("A column of a covariance, whitened, has the length of its variance") {
  const Index n = GENERATE(1, 2, 8, 24, 25, 90);
  const Doubles matrix = estimate_covariance(noise(3 * n * n, n), n);
  const Cholesky checked(matrix, n);
  const Cholesky quick = Cholesky::if_definite(matrix, n).value();
  CHECK_THAT(quick.log_determinant(), WithinRel(checked.log_determinant(), 1e-12));
  for (const Cholesky* factor : {&checked, &quick}) {
    for (Index i = 0; i < n; ++i) {
      Doubles column(matrix.begin() + i * n, matrix.begin() + (i + 1) * n);
      REQUIRE_THAT(factor->whiten(column), WithinRel(matrix[i * n + i], 1e-12));
    }
  }
}

TEST_CASE("Covariances ignore the host's OpenMP setting, and leave it as it was") {
  const Doubles rows = noise(Index{700} * 300, 1);
  const int before = omp_get_max_threads();
  const auto on_threads = [&](int threads) {
    omp_set_num_threads(threads);
    Doubles x = noise(300, 2);
    Cholesky(estimate_covariance(rows, 300), 300).whiten(x);
    CHECK(omp_get_max_threads() == threads);
    return x;
  };
  CHECK(on_threads(1) == on_threads(3));
  omp_set_num_threads(before);
}

TEST_CASE("A matrix that is no covariance is refused by name") {
  const auto factor = [](const Doubles& matrix) { return Cholesky(matrix, 2, "the noise"); };
  CHECK_THROWS_WITH(factor({1, 0, 0}), ContainsSubstring("the noise has 3 entries"));
  CHECK_THROWS_WITH(factor({1, 0.5, 0.4, 1}), ContainsSubstring("the noise is not symmetric"));
  CHECK_THROWS_WITH(factor({1, 0, 0, NAN}), ContainsSubstring("nan in row 1, column 1"));
  for (const Doubles& matrix : {Doubles{1, 2, 2, 1}, Doubles{1, 1, 1, 1 + 1e-15}}) {
    CHECK_THROWS_WITH(factor(matrix), ContainsSubstring("not positive definite: row 1"));
    CHECK(!Cholesky::if_definite(matrix, 2));
  }
  CHECK_THROWS_WITH(Cholesky(estimate_covariance(noise(40, 1), 8), 8), ContainsSubstring("row 4"));
  CHECK_THROWS_WITH(estimate_covariance(Doubles{1, 2}, 2), ContainsSubstring("at least 2"));
  CHECK_THROWS_WITH(estimate_covariance(Doubles{1, 2, 3}, 2), ContainsSubstring("whole rows"));
  CHECK_THROWS_WITH(estimate_covariance(Doubles{1, INFINITY}, 1), ContainsSubstring("row 1"));
}

#include "reion/learning/distance.hpp"

#include <cmath>

#include "reion/nn/scaling.hpp"

namespace reion {

double energy_distance(nn::ConstView first, nn::ConstView second) {
  nn::require_batch("the second simulator's summaries", second, first.shape().sample());
  const Index split = first.shape()[0];
  const Index count = split + second.shape()[0];
  require(split > 1 && count > split + 1,
          "a distance needs at least two samples of each simulator");
  const Index width = first.size() / split;
  nn::Tensor all({count, width});
  std::ranges::copy(second, std::ranges::copy(first, all.begin()).out);
  nn::Scaling::standardising(all).apply(all, all);
  // By how many of the pair are of the second simulator.
  std::array<double, 3> sums{};
  std::array<double, 3> pairs{};
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      double squares = 0;
      for (Index k = 0; k < width; ++k)
        squares += std::pow(all[i * width + k] - all[j * width + k], 2);
      const int kind = int{i >= split} + int{j >= split};
      sums[kind] += std::sqrt(squares / static_cast<double>(width));
      ++pairs[kind];
    }
  }
  return 2 * sums[1] / pairs[1] - sums[0] / pairs[0] - sums[2] / pairs[2];
}

}  // namespace reion

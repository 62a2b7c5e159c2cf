#include "reion/signal/history.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reion/core/grid.hpp"
#include "signal/operations.hpp"

namespace reion {
namespace {

template <Real T>
double count_neutral(const CountNeutral<T>& neutral, Index count, const Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, sum_cells(neutral, count, workspace));
  // Single precision counts exactly within a block.
  constexpr Index block = Index{1} << 16;
  double total = 0;
  for (Index start = 0; start < count; start += block) {
    const Index end = std::min(start + block, count);
    T sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (Index i = start; i < end; ++i) sum += neutral(i);
    total += sum;
  }
  return total;
}

}  // namespace

std::optional<Index> History::node_after(double ionized) const {
  for (Index node = std::ssize(mean_x_hi) - 2; node >= 0; --node) {
    if (1 - mean_x_hi[node + 1] < ionized && 1 - mean_x_hi[node] >= ionized) return node;
  }
  return std::nullopt;
}

std::optional<double> History::redshift_at(double ionized) const {
  require(redshift.size() == mean_x_hi.size(), "the history has ", redshift.size(),
          " redshifts but ", mean_x_hi.size(), " neutral fractions");
  const std::optional<Index> node = node_after(ionized);
  if (!node) return std::nullopt;
  const double after = mean_x_hi[*node];
  const double before = mean_x_hi[*node + 1];
  return std::lerp(redshift[*node], redshift[*node + 1], (1 - ionized - after) / (before - after));
}

template <Real T>
History history_of(View<const T> z_re, std::vector<double> redshifts, Workspace& workspace) {
  summarise("the redshift of reionization", z_re, workspace);
  require(std::ranges::adjacent_find(redshifts, std::not_fn(std::less())) == redshifts.end(),
          "a history's redshifts must rise");
  const Contiguous<T> times(z_re, workspace);
  History history{.redshift = std::move(redshifts)};
  const Index nodes = std::ssize(history.redshift);
  std::vector<double> neutral(z_re.shape()[0] * nodes);
  for_each_run(z_re.shape(), workspace, [&](Index plane, Index count) {
    for (Index node = 0; node < nodes; ++node) {
      neutral[node * z_re.shape()[0] + plane] = count_neutral<T>(
          {static_cast<T>(history.redshift[node]), times.view().plane(plane)}, count, workspace);
    }
  });
  for (auto planes = neutral.begin(); planes != neutral.end(); planes += z_re.shape()[0]) {
    history.mean_x_hi.push_back(std::reduce(planes, planes + z_re.shape()[0]) /
                                static_cast<double>(z_re.size()));
  }
  return history;
}

template <Real T>
Milestones milestones_of(View<const T> z_re, Workspace& workspace) {
  summarise("the redshift of reionization", z_re, workspace);
  std::vector<T> cells(z_re.size());
  T* begin = cells.data();
  copy(z_re, View(begin, z_re.shape()), workspace);
  T* end = begin + z_re.size();
  const auto quantile = [&](double share) {
    const double rank = share * static_cast<double>(z_re.size() - 1);
    T* lower = begin + static_cast<Index>(rank);
    std::nth_element(begin, lower, end);
    const double upper = lower + 1 == end ? *lower : *std::min_element(lower + 1, end);
    return std::lerp(double{*lower}, upper, rank - std::floor(rank));
  };
  return {.z25 = quantile(0.75), .z50 = quantile(0.5), .z75 = quantile(0.25)};
}

template History history_of(View<const float>, std::vector<double>, Workspace&);
template History history_of(View<const double>, std::vector<double>, Workspace&);
template Milestones milestones_of(View<const float>, Workspace&);
template Milestones milestones_of(View<const double>, Workspace&);

}  // namespace reion

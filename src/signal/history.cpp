#include "reion/signal/history.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reion/core/grid.hpp"
#include "reion/ionization/cell_physics.hpp"

namespace reion {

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
  require(std::ranges::is_sorted(redshifts), "a history's redshifts must rise");
  const Contiguous<T> times(z_re, workspace);
  History history{.redshift = std::move(redshifts)};
  const std::size_t nodes = history.redshift.size();
  // Whole numbers, so the order of addition does not matter.
  std::vector<std::vector<double>> neutral(workspace.threads(), std::vector<double>(nodes));
  workspace.parallel_for(z_re.shape()[0], [&](Index plane, int thread) {
    constexpr Index block = 4096;
    for (Index start = 0; start < z_re.plane_size(); start += block) {
      const T* cells = times.view().plane(plane) + start;
      const Index count = std::min(block, z_re.plane_size() - start);
      for (std::size_t node = 0; node < nodes; ++node) {
        const auto z = static_cast<T>(history.redshift[node]);
        T sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (Index i = 0; i < count; ++i) sum += neutral_until(cells[i], z);
        neutral[thread][node] += sum;
      }
    }
  });
  for (std::size_t node = 0; node < nodes; ++node) {
    double sum = 0;
    for (const std::vector<double>& counts : neutral) sum += counts[node];
    history.mean_x_hi.push_back(sum / static_cast<double>(z_re.size()));
  }
  return history;
}

template <Real T>
Milestones milestones_of(View<const T> z_re, Workspace& workspace) {
  summarise("the redshift of reionization", z_re, workspace);
  const ScratchField<T> scratch(z_re.shape(), workspace);
  copy(z_re, scratch.view(), workspace);
  T* begin = scratch.view().data();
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

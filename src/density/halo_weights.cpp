#include "density/halo_weights.hpp"

#include <cmath>
#include <span>
#include <utility>

#include "core/thread_scratch.hpp"
#include "reion/cosmology/mass_function.hpp"

namespace reion {
namespace {

constexpr double collapse = Cosmology::collapse_overdensity;
/// Keeps the lightest halos from crowding into the deepest voids after z = 2.
constexpr double least_curvature = 0.1;

/// The peak-background split of the mass function (Sheth & Tormen 1999), less 1.
double lagrangian_bias(double variance) {
  constexpr ShethTormen fit;
  const double height = fit.a * collapse * collapse / variance;
  return (height - 1 + 2 * fit.p / (1 + std::pow(height, fit.p))) / collapse;
}

/// The mean d ln f / dx that gives the Lagrangian `bias` to halos whose cells have a mean linear
/// overdensity `x`. It would be `bias` if cells followed a long wave as collapsing spheres do. The
/// constants are fitted to second-order Lagrangian fields with cells of 0.5 to 8 Mpc, z = 0 to 9.
double needed_slope(double bias, double x, double linear_variance) {
  const double dense = std::max(x, 0.0);
  // Once streams cross, the densest cells hardly respond, and all others cluster too much.
  const double crossed = std::clamp(linear_variance - 0.1, 0.0, 1.5);
  const double excess = 0.28 * crossed * dense + 0.013 * std::pow(crossed, 4);
  const double response = (1 - 0.13 * dense) * std::exp(-0.72 * crossed * std::pow(dense, 3));
  return (bias - excess) / response;
}

}  // namespace

template <Real T>
HaloWeights::HaloWeights(Cosmology cosmology, double z, View<const T> density, Workspace& workspace)
    : cosmology_(std::move(cosmology)), growth_(cosmology_.growth(z)) {
  ThreadScratch<Index> counts(DensityLevel::count, workspace);
  workspace.parallel_for(density.shape()[0], [&](Index plane, int thread) {
    Index* own = counts[thread];
    for (const T cell : std::span(density.plane(plane), density.plane_size())) {
      ++own[DensityLevel::of(cell)];
    }
  });
  Moments by_mass;
  for (int number = 1; number < DensityLevel::count; ++number) {
    Index cells = 0;
    for (int thread = 0; thread < workspace.threads(); ++thread) cells += counts[thread][number];
    if (cells == 0) continue;
    const double share = static_cast<double>(cells) / static_cast<double>(density.size());
    const double evolved = DensityLevel::density(number);
    const double linear = collapse * (1 - std::pow(evolved, -1 / collapse));
    levels_.push_back({.number = number, .share = share, .density = evolved, .linear = linear});
    by_mass.add(linear, share * evolved);
  }
  linear_variance_ = by_mass.variance();
}

HaloWeights::Hosts HaloWeights::hosts(double slope, double curvature) const {
  const auto exponent = [&](double x) { return (slope - curvature * x / 2) * x; };
  double largest = exponent(levels_.front().linear);
  for (const Level& level : levels_) largest = std::max(largest, exponent(level.linear));
  Hosts found;
  found.weights.reserve(levels_.size());
  for (const Level& level : levels_) {
    found.weights.push_back(level.density *
                            std::exp(static_cast<float>(exponent(level.linear) - largest)));
    found.linear.add(level.linear, level.share * found.weights.back());
  }
  return found;
}

/// A cell's weight is (1 + δ) f(x), where x is its linear overdensity and ln f = slope x -
/// curvature x² / 2. The curvature is the conditional mass function's. A long wave shifts every x,
/// so the Lagrangian bias is the mean of d ln f / dx over the halos, and that fixes the slope.
std::vector<float> HaloWeights::expected(double mass_msun, double mean) const {
  const double variance = std::pow(growth_ * cosmology_.sigma(mass_msun).value, 2);
  const double bias = lagrangian_bias(variance);
  const double curvature = std::max(
      ShethTormen{}.a / std::max(variance - linear_variance_, variance / 2), least_curvature);

  double slope = bias;
  Hosts found = hosts(slope, curvature);
  for (int step = 0; step < 20; ++step) {
    const double x = found.linear.mean();
    const double miss = needed_slope(bias, x, linear_variance_) - (slope - curvature * x);
    if (std::abs(miss) < 1e-3 * (1 + std::abs(bias))) break;
    slope += miss / std::max(1 - curvature * found.linear.variance(), 0.3);
    found = hosts(slope, curvature);
  }
  std::vector<float> table(DensityLevel::count);
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    table[levels_[i].number] = static_cast<float>(mean * found.weights[i] / found.linear.weight);
  }
  return table;
}

template HaloWeights::HaloWeights(Cosmology, double, View<const float>, Workspace&);
template HaloWeights::HaloWeights(Cosmology, double, View<const double>, Workspace&);

}  // namespace reion

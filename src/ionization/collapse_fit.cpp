#include "ionization/collapse_fit.hpp"

#include <numbers>
#include <utility>

namespace reion {
namespace {

/// The polynomial through `function` at the Chebyshev nodes of [`low`, `high`].
template <Real T, int Terms, class Function>
void interpolate(const Function& function, double low, double high, Polynomial<T, Terms>& result) {
  const double middle = (high + low) / 2;
  const double half_width = (high - low) / 2;
  std::array<double, Terms> nodes{};
  std::array<double, Terms> c{};
  for (int i = 0; i < Terms; ++i) {
    nodes[i] = std::cos(std::numbers::pi * (i + 0.5) / Terms);
    c[i] = function(middle + half_width * nodes[i]);
  }
  // Björck and Pereyra (1970): divided differences, and from Newton's form to powers.
  for (int order = 1; order < Terms; ++order) {
    for (int i = Terms - 1; i >= order; --i)
      c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - order]);
  }
  for (int node = Terms - 2; node >= 0; --node) {
    for (int i = node; i < Terms - 1; ++i) c[i] -= nodes[node] * c[i + 1];
  }
  result.scale = static_cast<T>(1 / half_width);
  result.offset = static_cast<T>(-middle / half_width);
  std::ranges::transform(c, result.coefficients.begin(),
                         [](double x) { return static_cast<T>(x); });
}

}  // namespace

double collapse_root(double relative_fraction) {
  return std::pow(relative_fraction, 1.0 / (1U << unsigned{CollapseFit<double>::squarings}));
}

template <Real T>
CollapseFit<T> fit_collapse(const Population& population, double radius_mpc) {
  constexpr double barrier = Cosmology::collapse_overdensity;
  constexpr double saturation = ConditionalCollapse::saturation;
  const ConditionalCollapse collapse = population.within(radius_mpc);
  const double mean = population.mean_collapsed_fraction();
  const double split = CollapseFit<T>::highest_common;
  const double lowest = std::clamp(collapse.negligible_below(), -1.0, saturation - 0.01);
  const auto root = [&](double density) { return collapse_root(collapse(density) / mean); };

  CollapseFit<T> fit{.barrier = static_cast<T>(barrier),
                     .lowest_density = static_cast<T>(lowest),
                     .saturation = static_cast<T>(saturation),
                     .saturated_root = static_cast<T>(root(saturation))};
  interpolate(root, lowest, std::max(split, lowest + 0.005), fit.common);
  interpolate([&](double y) { return root(barrier - y * y); }, std::sqrt(barrier - saturation),
              std::sqrt(barrier - std::max(split, lowest)), fit.rare);
  return fit;
}

template CollapseFit<float> fit_collapse(const Population&, double);
template CollapseFit<double> fit_collapse(const Population&, double);

}  // namespace reion

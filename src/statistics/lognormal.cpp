#include "reion/statistics/lognormal.hpp"

#include <algorithm>
#include <numeric>
#include <unsupported/Eigen/LevenbergMarquardt>
#include <vector>

namespace reion {
namespace {

struct Point {
  double r;
  double value;
};

/// The solver's unknowns are ln a, μ and ln σ, so that a and σ stay positive.
LogNormal curve_of(const Eigen::VectorXd& unknowns) {
  return {.a = std::exp(unknowns[0]), .mu = unknowns[1], .sigma = std::exp(unknowns[2])};
}

class Residuals : public Eigen::DenseFunctor<double> {
 public:
  explicit Residuals(std::span<const Point> points)
      : DenseFunctor(3, static_cast<int>(points.size())), points_(points) {}

  int operator()(const InputType& unknowns, ValueType& residuals) const {
    const LogNormal curve = curve_of(unknowns);
    for (int i = 0; i < values(); ++i) residuals[i] = curve(points_[i].r) - points_[i].value;
    return 0;
  }

  int df(const InputType& unknowns, JacobianType& jacobian) const {
    const LogNormal curve = curve_of(unknowns);
    for (int i = 0; i < values(); ++i) {
      const double f = curve(points_[i].r);
      const double z = (std::log(points_[i].r) - curve.mu) / curve.sigma;
      jacobian.row(i) << f, f * z / curve.sigma, f * (z * z - 1);
    }
    return 0;
  }

 private:
  std::span<const Point> points_;
};

/// From the area under the points, and the mean and spread of ln r that it weights.
Eigen::VectorXd first_guess(std::span<const Point> points) {
  double area = 0;
  double first = 0;
  double second = 0;
  double previous_r = 0;
  for (const auto& [r, value] : points) {
    const double weight = value * (r - previous_r);
    area += weight;
    first += weight * std::log(r);
    second += weight * std::log(r) * std::log(r);
    previous_r = r;
  }
  const double mean = first / area;
  const double variance = std::max(second / area - mean * mean, 1e-6);
  return Eigen::Vector3d(std::log(area), mean, std::log(variance) / 2);
}

}  // namespace

LogNormalFit fit_lognormal(std::span<const double> r, std::span<const double> values) {
  require(r.size() == values.size(), "the fit has ", r.size(), " radii, but ", values.size(),
          " values");
  std::vector<Point> points;
  for (std::size_t i = 0; i < r.size(); ++i) {
    require(r[i] >= 0 && values[i] >= 0 && std::isfinite(r[i] + values[i]), "point ", i,
            " of the fit is (", r[i], ", ", values[i], "), but both must be finite and at least 0");
    if (r[i] > 0) points.push_back({.r = r[i], .value = values[i]});
  }
  if (std::ranges::count_if(points, [](const Point& p) { return p.value > 0; }) < 3) return {};
  std::ranges::sort(points, {}, &Point::r);

  Residuals residuals(points);
  Eigen::LevenbergMarquardt solver(residuals);
  solver.setFtol(1e-12);
  solver.setXtol(1e-10);
  Eigen::VectorXd unknowns = first_guess(points);
  solver.minimize(unknowns);
  const LogNormal curve = curve_of(unknowns);
  const double rms = solver.fnorm() / std::sqrt(static_cast<double>(points.size()));
  return {.curve = curve,
          .converged = solver.info() == Eigen::Success && std::isfinite(rms) &&
                       curve.peak() <= points.back().r,
          .rms_residual = rms};
}

LogNormalFit fit_lognormal(const BubbleSizes& sizes) {
  std::vector<double> values = sizes.r_dp_dr;
  const double area = sizes.bin_width_mpc * std::accumulate(values.begin(), values.end(), 0.0);
  if (area == 0) return {};
  for (double& value : values) value /= area;
  return fit_lognormal(sizes.r_mpc, values);
}

}  // namespace reion

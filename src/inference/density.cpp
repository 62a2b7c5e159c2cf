#include "reion/inference/density.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reion/core/error.hpp"

namespace reion {
namespace {

/// A term this far below the largest, in the logarithm, is lost in rounding.
constexpr double negligible = -37;
constexpr int format_version = 1;

Index entries_per_group(Index dimensions) { return 1 + dimensions * (dimensions + 3) / 2; }

}  // namespace

GaussianMixtureDensity::GaussianMixtureDensity(std::vector<Component> components)
    : components_(std::move(components)) {
  require(!components_.empty(), "a mixture needs at least one component");
  const Index d = dimensions();
  const Index count = std::ssize(components_);
  for (Index k = 0; k < count; ++k) {
    const auto& [weight, mean, covariance] = components_[k];
    require_positive(join("the weight of component ", k), weight);
    require(std::ssize(mean) == d &&
                std::ranges::all_of(mean, [](double x) { return std::isfinite(x); }),
            "the mean of component ", k, " must be ", d, " finite numbers");
    factors_.emplace_back(covariance, d, join("the covariance of component ", k));
    total_weight_ += weight;
  }
  require_positive("the sum of the weights", total_weight_);

  table_.resize(round_up(count, lanes) / lanes * entries_per_group(d));
  for (Index k = 0; k < count; ++k) {
    Lanes* const group = &table_[k / lanes * entries_per_group(d)];
    const Index lane = k % lanes;
    if (lane == 0) group[0].fill(-INFINITY);
    group[0][lane] =
        std::log(components_[k].weight / total_weight_) -
        (factors_[k].log_determinant() + static_cast<double>(d) * std::log(2 * std::numbers::pi)) /
            2;
    const auto row = [&](Index i) { return group + entries_per_group(i); };
    std::vector<double> column = components_[k].mean;
    factors_[k].whiten(column);
    for (Index i = 0; i < d; ++i) row(i)[0][lane] = -column[i];
    for (Index j = 0; j < d; ++j) {
      std::ranges::fill(column, 0);
      column[j] = 1;
      factors_[k].whiten(column);
      for (Index i = j; i < d; ++i) row(i)[1 + j][lane] = column[i];
    }
  }
}

GaussianMixtureDensity::Lanes GaussianMixtureDensity::log_terms(
    Index group, std::span<const double> point) const {
  const Index d = dimensions();
  require(std::ssize(point) == d, "the point has ", point.size(),
          " coordinates, but the density has ", d);
  const Lanes* entry = &table_[group * entries_per_group(d)];
  Lanes terms = *entry++;
  for (Index i = 0; i < d; ++i) {
    Lanes whitened = *entry++;
    for (Index j = 0; j <= i; ++j, ++entry) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane) whitened[lane] += (*entry)[lane] * point[j];
    }
    for (Index lane = 0; lane < lanes; ++lane) terms[lane] -= whitened[lane] * whitened[lane] / 2;
  }
  return terms;
}

double GaussianMixtureDensity::log_density(std::span<const double> point) const {
  double largest = -INFINITY;
  double sum = 0;  // In units of the largest term so far.
  for (Index group = 0; group * lanes < std::ssize(components_); ++group) {
    const Lanes terms = log_terms(group, point);
    if (std::isnan(terms[0])) return NAN;
    if (const double top = std::ranges::max(terms); top > largest) {
      sum *= std::exp(largest - top);
      largest = top;
    }
    for (const double term : terms) {
      if (term - largest > negligible) sum += std::exp(term - largest);
    }
  }
  return largest + std::log(sum);
}

double GaussianMixtureDensity::log_density(std::span<const double> point,
                                           std::span<double> shares) const {
  const Index count = std::ssize(components_);
  require(std::ssize(shares) == count, "there are ", count, " components but ", shares.size(),
          " shares");
  for (Index first = 0; first < count; first += lanes) {
    std::copy_n(log_terms(first / lanes, point).begin(), std::min(lanes, count - first),
                shares.begin() + first);
  }
  const double largest = std::ranges::max(shares);
  double sum = 0;
  for (double& share : shares) {
    share = share - largest < negligible ? 0 : std::exp(share - largest);
    sum += share;
  }
  for (double& share : shares) share /= sum;
  return largest + std::log(sum);
}

std::vector<double> GaussianMixtureDensity::draw(RandomStream& random) const {
  double choice = random.uniform(0, total_weight_);
  std::size_t k = 0;
  for (; k + 1 < components_.size() && choice >= components_[k].weight; ++k)
    choice -= components_[k].weight;
  std::vector<double> point(dimensions());
  for (double& x : point) x = random.normal();
  factors_[k].colour(point);
  for (Index i = 0; i < dimensions(); ++i) point[i] += components_[k].mean[i];
  return point;
}

GaussianMixtureDensity GaussianMixtureDensity::given_last(double value) const {
  const Index d = dimensions() - 1;
  require(d > 0, "a density of one coordinate has no others");
  std::vector<Component> slices;
  for (const auto& [weight, mean, covariance] : components_) {
    const auto with_last = std::span(covariance).last(d + 1);
    const double pull = (value - mean[d]) / with_last[d];
    Component slice{.weight =
                        weight * std::exp(-pull * (value - mean[d]) / 2) / std::sqrt(with_last[d])};
    for (Index i = 0; i < d; ++i) {
      slice.mean.push_back(mean[i] + with_last[i] * pull);
      for (Index j = 0; j < d; ++j)
        slice.covariance.push_back(covariance[i * (d + 1) + j] -
                                   with_last[i] * with_last[j] / with_last[d]);
    }
    if (slice.weight > 0) slices.push_back(std::move(slice));
  }
  require(!slices.empty(), "the density is 0 wherever its last coordinate is ", value);
  return GaussianMixtureDensity(std::move(slices));
}

Json GaussianMixtureDensity::to_json() const {
  Json list = Json::array();
  for (const auto& [weight, mean, covariance] : components_)
    list.push_back({{"weight", weight}, {"mean", mean}, {"covariance", covariance}});
  return {{"version", format_version}, {"components", list}};
}

GaussianMixtureDensity GaussianMixtureDensity::from_json(const Json& json) try {
  require(json.at("version") == format_version, "the mixture has version ", json.at("version"),
          ", but only ", format_version, " can be read");
  std::vector<Component> components;
  for (const Json& entry : json.at("components")) {
    components.push_back({.weight = entry.at("weight").get<double>(),
                          .mean = entry.at("mean").get<std::vector<double>>(),
                          .covariance = entry.at("covariance").get<std::vector<double>>()});
  }
  return GaussianMixtureDensity(std::move(components));
} catch (const Json::exception& error) {
  fail("this JSON is not a Gaussian mixture: ", error.what());
}

}  // namespace reion

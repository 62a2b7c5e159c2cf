#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/moments.hpp"
#include "reion/core/error.hpp"
#include "reion/inference/density.hpp"

namespace reion {
namespace {

using Component = GaussianMixtureDensity::Component;

constexpr int most_iterations = 200;
/// In the mean log density of a row.
constexpr double least_gain = 1e-4;
/// Every covariance gains this share of each column's variance.
constexpr double ridge = 1e-6;
/// Every component also holds this much of a row, with the components' mean covariance, so that
/// none can collapse on a few rows.
constexpr double prior_rows = 0.1;

struct Table {
  std::span<const double> values;
  Index columns;
  Index rows = std::ssize(values) / columns;
  std::vector<double> variances;

  [[nodiscard]] std::span<const double> row(Index k) const {
    return values.subspan(k * columns, columns);
  }
};

/// Gives each row to the nearest of centres that are spread as in k-means++.
std::vector<Moments> first_clusters(const Table& table, Index count, RandomStream random) {
  std::vector<Moments> clusters;
  std::vector<double> squares(table.rows, INFINITY);
  std::vector<Index> nearest(table.rows);
  std::vector<double> cumulative(table.rows);
  Index chosen = random.below(table.rows);
  for (Index cluster = 0; cluster < count; ++cluster) {
    const auto centre = table.row(chosen);
    clusters.emplace_back(centre);
    for (Index k = 0; k < table.rows; ++k) {
      double square = 0;
      for (Index i = 0; i < table.columns; ++i)
        square += std::pow(table.row(k)[i] - centre[i], 2) / table.variances[i];
      if (square >= squares[k]) continue;
      squares[k] = square;
      nearest[k] = cluster;
    }
    std::partial_sum(squares.begin(), squares.end(), cumulative.begin());
    chosen = std::ranges::lower_bound(cumulative, random.uniform(0, cumulative.back())) -
             cumulative.begin();
  }
  for (Index k = 0; k < table.rows; ++k) clusters[nearest[k]].add(table.row(k), 1);
  return clusters;
}

GaussianMixtureDensity mixture_of(const std::vector<Moments>& clusters, const Table& table) {
  const Index d = table.columns;
  const auto rows = static_cast<double>(table.rows);
  std::vector<Component> components;
  std::vector<double> pooled(d * d);
  for (const Moments& cluster : clusters) {
    components.push_back(cluster.scatter());
    for (Index i = 0; i < d * d; ++i) pooled[i] += components.back().covariance[i] / rows;
  }
  for (auto& [weight, mean, covariance] : components) {
    weight += prior_rows;
    for (Index i = 0; i < d * d; ++i)
      covariance[i] = (covariance[i] + prior_rows * pooled[i]) / weight;
    for (Index i = 0; i < d; ++i) covariance[i * d + i] += ridge * table.variances[i];
    weight /= rows + prior_rows * static_cast<double>(clusters.size());
  }
  return GaussianMixtureDensity(std::move(components));
}

}  // namespace

GaussianMixtureDensity GaussianMixtureDensity::fit(std::span<const double> rows, Index columns,
                                                   Index components, std::uint64_t seed) {
  const std::vector<double> covariance = estimate_covariance(rows, columns);
  Table table{.values = rows, .columns = columns};
  require(components >= 1 && components <= table.rows / (columns + 1), "components is ", components,
          ", but must be at least 1, and ", table.rows, " rows of ", columns,
          " columns allow at most ", table.rows / (columns + 1));
  for (Index i = 0; i < columns; ++i) {
    bool varies = false;
    for (Index k = 1; k < table.rows && !varies; ++k) varies = table.row(k)[i] != rows[i];
    require(varies, "column ", i, " is always ", rows[i], ", so it has no density");
    table.variances.push_back(covariance[i * columns + i]);
  }

  auto mixture = mixture_of(first_clusters(table, components, RandomStream(seed)), table);
  std::vector<double> shares(components);
  double before = -INFINITY;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    std::vector<Moments> clusters;
    for (const Component& component : mixture.components()) clusters.emplace_back(component.mean);
    double score = 0;
    for (Index k = 0; k < table.rows; ++k) {
      score += mixture.log_density(table.row(k), shares) / static_cast<double>(table.rows);
      for (Index c = 0; c < components; ++c) {
        if (shares[c] > 1e-8) clusters[c].add(table.row(k), shares[c]);
      }
    }
    mixture = mixture_of(clusters, table);
    if (std::abs(score - before) < least_gain) break;
    before = score;
  }
  return mixture;
}

}  // namespace reion

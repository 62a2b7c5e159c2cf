#include "signal/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace reion {
namespace {

/// The largest estimated error that is left in a node's neutral fraction.
constexpr double tolerance = 2e-3;
/// A box with less neutral gas than this needs no anchor after it.
constexpr double nearly_ionized = 2e-3;
/// After such a box, one that is expected to have less than this is taken as wholly ionized.
constexpr double wholly_ionized = 1e-8;
constexpr double unknown = std::numeric_limits<double>::infinity();

}  // namespace

Survey::Survey(std::vector<double> redshifts, std::vector<double> photons_per_baryon)
    : redshifts_(std::move(redshifts)), photons_(std::move(photons_per_baryon)) {
  for (const double photons : photons_) {
    require(photons >= 0 && std::isfinite(photons), "the model has ", photons,
            " photons per baryon, but the number must be finite and not negative");
  }
}

void Survey::record(Index node, double mean_x_hi, Calibration calibration) {
  anchors_[node] = {.mean_x_hi = mean_x_hi, .calibration = std::move(calibration)};
}

bool Survey::has_begun(Index node) const { return photons_[node] >= negligible_photons_per_baryon; }

std::optional<Index> Survey::anchor_above(Index node) const {
  const auto above = anchors_.upper_bound(node);
  return above == anchors_.end() ? std::nullopt : std::optional(above->first);
}

std::optional<Index> Survey::anchor_below(Index node) const {
  const auto above = anchors_.lower_bound(node);
  return above == anchors_.begin() ? std::nullopt : std::optional(std::prev(above)->first);
}

/// Up to four anchors: the nearest on each side first, so that even two of them bracket the node.
template <class Accept>
Survey::Stencil Survey::stencil(Index node, const Accept& accept) const {
  std::vector<std::array<Index, 3>> ranked;
  Index rank = 0;
  for (auto at = anchor_above(node); at && rank < 4; at = anchor_above(*at)) {
    if (has_begun(*at) && accept(anchors_.at(*at))) ranked.push_back({rank++, *at - node, *at});
  }
  rank = 0;
  for (auto at = anchor_below(node); at && rank < 4; at = anchor_below(*at)) {
    if (has_begun(*at) && accept(anchors_.at(*at))) ranked.push_back({rank++, node - *at, *at});
  }
  std::ranges::sort(ranked);
  Stencil nodes;
  for (const auto& entry : ranked) nodes.push_back(entry[2]);
  nodes.resize(std::min<std::size_t>(nodes.size(), 4));
  return nodes;
}

/// The polynomial in redshift through `value` at the first `points` of the stencil.
template <class Value>
double Survey::interpolate(Index node, const Stencil& stencil, std::size_t points,
                           const Value& value) const {
  const std::span used(stencil.data(), std::min(points, stencil.size()));
  double sum = 0;
  for (const Index anchor : used) {
    double term = value(anchor);
    for (const Index other : used) {
      if (other == anchor) continue;
      term *= (redshifts_[node] - redshifts_[other]) / (redshifts_[anchor] - redshifts_[other]);
    }
    sum += term;
  }
  return sum;
}

/// Sources that ionized at random would leave x = exp(-photons). The logarithm of how much better
/// the model does changes slowly, so that is what is interpolated.
double Survey::neutral_fraction(Index node, const Stencil& stencil, std::size_t points) const {
  constexpr double first_guess = 0.15;
  const double advantage = interpolate(node, stencil, points, [&](Index anchor) {
    return std::log(std::max(-std::log(anchors_.at(anchor).mean_x_hi), 1e-9) / photons_[anchor]);
  });
  return std::exp(-photons_[node] * std::exp(stencil.empty() ? first_guess : advantage));
}

void Survey::estimate_calibration(Index node, Index above, Estimate& estimate) const {
  const std::size_t size = anchors_.at(above).calibration.size();
  const Stencil alike =
      stencil(node, [&](const Anchor& anchor) { return anchor.calibration.size() == size; });
  const std::optional<Index> below = anchor_below(node);
  if (alike.empty() || (below && anchors_.at(*below).calibration.size() != size)) {
    estimate.error = unknown;
    return;
  }
  const std::size_t points = below ? alike.size() : 2;
  // The photon count is known at every node, so it shows where the sources change abruptly.
  const auto ln_photons = [&](Index at) { return std::log(photons_[at]); };
  double error = std::abs(interpolate(node, alike, points, ln_photons) - ln_photons(node));
  for (std::size_t i = 0; i < size; ++i) {
    const auto entry = [&](Index anchor) { return anchors_.at(anchor).calibration[i]; };
    estimate.calibration.push_back(interpolate(node, alike, points, entry));
    error = std::max(
        error, std::abs(estimate.calibration[i] - interpolate(node, alike, points - 1, entry)));
  }
  const double x = estimate.mean_x_hi;
  estimate.error = std::max(estimate.error, error * std::min(1 - x, 3 * x));
}

Survey::Estimate Survey::estimate(Index node) const {
  if (is_anchor(node)) return {.mean_x_hi = anchors_.at(node).mean_x_hi};
  if (!has_begun(node)) return {.mean_x_hi = 1};

  const std::optional<Index> above = anchor_above(node);
  const std::optional<Index> below = anchor_below(node);
  const double x_above = above ? anchors_.at(*above).mean_x_hi : 1;
  const bool finishing = above && x_above < nearly_ionized && photons_[node] >= photons_[*above];
  if (finishing && x_above == 0) return {.mean_x_hi = 0};

  const Stencil partial = stencil(node, [](const Anchor& anchor) { return anchor.mean_x_hi > 0; });
  const bool bracketed = above && below && x_above > 0 && anchors_.at(*below).mean_x_hi > 0;
  Estimate estimate{.mean_x_hi = neutral_fraction(node, partial, bracketed ? partial.size() : 2)};
  if (bracketed && partial.size() >= 2) {
    estimate.error =
        std::abs(estimate.mean_x_hi - neutral_fraction(node, partial, partial.size() - 1));
  } else if (finishing) {
    if (estimate.mean_x_hi < wholly_ionized) return {.mean_x_hi = 0};
    estimate.mean_x_hi = std::min(estimate.mean_x_hi, x_above);
  } else {
    estimate.error = unknown;
    return estimate;
  }
  estimate_calibration(node, *above, estimate);
  return estimate;
}

std::optional<Index> Survey::next() const {
  History expected{.redshift = redshifts_};
  std::vector<double> errors;
  for (Index node = 0; node < std::ssize(redshifts_); ++node) {
    const Estimate guess = estimate(node);
    expected.mean_x_hi.push_back(guess.mean_x_hi);
    errors.push_back(guess.error);
  }

  for (const double ionized : {0.25, 0.5, 0.75}) {
    const std::optional<Index> after = expected.node_after(ionized);
    if (!after) continue;
    // The nearer side goes first, since it is the likelier to be needed.
    const double middle = (expected.mean_x_hi[*after] + expected.mean_x_hi[*after + 1]) / 2;
    const Index nearer = 1 - ionized < middle ? *after : *after + 1;
    for (const Index node : {nearer, 2 * *after + 1 - nearer}) {
      if (!is_anchor(node)) return node;
    }
  }

  const auto worst = std::max_element(errors.rbegin(), errors.rend());
  if (*worst <= tolerance) return std::nullopt;
  Index node = errors.rend() - worst - 1;
  if (*worst == unknown && anchor_above(node)) {
    // Of a run of unknown nodes, take the end of reionization if it lies among them. Otherwise take
    // the last, or the middle if both ends are anchored.
    const Index highest = node;
    while (node > 0 && errors[node - 1] == unknown &&
           expected.mean_x_hi[node] > nearly_ionized / 4) {
      --node;
    }
    if (node > 0 && is_anchor(node - 1)) node = (node + highest) / 2;
  }
  return node;
}

}  // namespace reion

#include "inference/proposals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace reion {
namespace {

/// Tails this heavy bring back a walker that is stranded far from the rest.
constexpr double degrees_of_freedom = 6;
constexpr Index neighbourhoods = 8;

/// χ² with `degrees_of_freedom`, as a sum of three exponentials.
double draw_chi_squared(RandomStream& random) {
  double product = 1;
  for (int pair = 0; 2 * pair < degrees_of_freedom; ++pair) product *= 1 - random.uniform();
  return -2 * std::log(product);
}

}  // namespace

Proposals::Proposals(std::vector<double> others, Index dimensions, const Moves& moves)
    : others_(std::move(others)),
      dimensions_(dimensions),
      count_(std::ssize(others_) / dimensions),
      moves_(moves),
      offset_(dimensions) {
  if (moves.independent > 0 && moves.guide == nullptr) fit_kernels();
}

std::span<const double> Proposals::other(Index walker) const {
  return std::span(others_).subspan(walker * dimensions_, dimensions_);
}

bool Proposals::add_kernel(std::span<const double> rows, double weight) {
  auto shape = Cholesky::if_definite(estimate_covariance(rows, dimensions_), dimensions_);
  if (!shape) return false;
  const double log_volumes =
      kernels_.empty() ? 0 : shape->log_determinant() - kernels_[0].shape.log_determinant();
  kernels_.push_back({.centre = column_means(rows, dimensions_),
                      .shape = std::move(*shape),
                      .weight = weight,
                      .height = weight * std::exp(-log_volumes / 2)});
  return true;
}

void Proposals::fit_kernels() {
  if (!add_kernel(others_, 1)) return;
  const Index neighbours = std::max(3 * dimensions_, count_ / 4);
  if (2 * neighbours > count_) return;

  // Distances in units of the ensemble's own covariance keep the choice affine-invariant.
  std::vector<double> whitened = others_;
  for (Index walker = 0; walker < count_; ++walker)
    kernels_[0].shape.whiten(std::span(whitened).subspan(walker * dimensions_, dimensions_));
  std::vector<std::pair<double, Index>> nearest(count_);
  std::vector<double> rows(neighbours * dimensions_);
  for (Index anchor = 0; anchor < std::min(neighbourhoods, count_); ++anchor) {
    for (Index walker = 0; walker < count_; ++walker) {
      double squares = 0;
      for (Index i = 0; i < dimensions_; ++i) {
        squares +=
            std::pow(whitened[walker * dimensions_ + i] - whitened[anchor * dimensions_ + i], 2);
      }
      nearest[walker] = {squares, walker};
    }
    std::ranges::nth_element(nearest, nearest.begin() + neighbours);
    for (Index k = 0; k < neighbours; ++k)
      std::ranges::copy(other(nearest[k].second), rows.begin() + k * dimensions_);
    add_kernel(rows, 1.0 / neighbourhoods);
  }
}

double Proposals::kernel_density(std::span<const double> point) {
  const double power = -(degrees_of_freedom + static_cast<double>(dimensions_)) / 2;
  double density = 0;
  for (const Kernel& kernel : kernels_) {
    for (Index i = 0; i < dimensions_; ++i) offset_[i] = point[i] - kernel.centre[i];
    density +=
        kernel.height * std::pow(1 + kernel.shape.whiten(offset_) / degrees_of_freedom, power);
  }
  return density;
}

double Proposals::propose(std::span<const double> from, std::span<double> to,
                          RandomStream& random) {
  const double choice =
      random.uniform(0, moves_.stretch + moves_.differential + moves_.independent);
  if (choice < moves_.stretch) return stretch(from, to, random);
  if (choice < moves_.stretch + moves_.differential) return differ(from, to, random);
  if (moves_.guide != nullptr) {
    std::ranges::copy(moves_.guide->draw(random), to.begin());
    return moves_.guide->log_density(from) - moves_.guide->log_density(to);
  }
  return kernels_.empty() ? differ(from, to, random) : redraw(from, to, random);
}

double Proposals::stretch(std::span<const double> from, std::span<double> to,
                          RandomStream& random) const {
  const std::span<const double> pivot = other(random.below(count_));
  const double factor = std::pow(random.uniform(1, 2), 2) / 2;  // Its density is ∝ 1/√z on [½, 2].
  for (Index i = 0; i < dimensions_; ++i) to[i] = pivot[i] + factor * (from[i] - pivot[i]);
  return static_cast<double>(dimensions_ - 1) * std::log(factor);
}

double Proposals::differ(std::span<const double> from, std::span<double> to,
                         RandomStream& random) const {
  const Index first = random.below(count_);
  const std::span<const double> head = other(first);
  const std::span<const double> tail = other((first + 1 + random.below(count_ - 1)) % count_);
  // The scale that suits a Gaussian overshoots a thin, curved ridge, so shorter ones are tried too.
  const double gaussian = 2.38 / std::sqrt(2 * static_cast<double>(dimensions_));
  const double kind = random.uniform();
  const double scale = kind < 0.1   ? 1
                       : kind < 0.5 ? gaussian * random.log_uniform(0.05, 0.7)
                                    : gaussian * random.uniform(0.7, 1.2);
  for (Index i = 0; i < dimensions_; ++i) to[i] = from[i] + scale * (head[i] - tail[i]);
  return 0;
}

double Proposals::redraw(std::span<const double> from, std::span<double> to, RandomStream& random) {
  double total = 0;
  for (const Kernel& kernel : kernels_) total += kernel.weight;
  double choice = random.uniform(0, total);
  auto kernel = kernels_.begin();
  for (; kernel + 1 != kernels_.end() && choice >= kernel->weight; ++kernel)
    choice -= kernel->weight;

  const double scale = std::sqrt(degrees_of_freedom / draw_chi_squared(random));
  for (double& x : to) x = scale * random.normal();
  kernel->shape.colour(to);
  for (Index i = 0; i < dimensions_; ++i) to[i] += kernel->centre[i];
  return std::log(kernel_density(from) / kernel_density(to));
}

}  // namespace reion

#pragma once

#include <span>
#include <vector>

#include "reion/inference/density.hpp"

namespace reion {

/// Weighted sums of rows, about a centre near their mean so that no digits cancel.
class Moments {
 public:
  explicit Moments(std::span<const double> centre)
      : centre_(centre.begin(), centre.end()),
        sums_(centre.size()),
        products_(centre.size() * centre.size()) {}

  void add(std::span<const double> row, double weight) {
    const std::size_t d = centre_.size();
    weight_ += weight;
    for (std::size_t i = 0; i < d; ++i) {
      const double weighted = weight * (row[i] - centre_[i]);
      sums_[i] += weighted;
      for (std::size_t j = 0; j <= i; ++j) products_[i * d + j] += weighted * (row[j] - centre_[j]);
    }
  }

  /// With the sum of squares about the mean in place of a covariance.
  [[nodiscard]] GaussianMixtureDensity::Component scatter() const {
    const std::size_t d = centre_.size();
    const double inverse = weight_ > 0 ? 1 / weight_ : 0;
    GaussianMixtureDensity::Component result{
        .weight = weight_, .mean = centre_, .covariance = products_};
    for (std::size_t i = 0; i < d; ++i) {
      result.mean[i] += sums_[i] * inverse;
      for (std::size_t j = 0; j <= i; ++j) {
        result.covariance[i * d + j] -= sums_[i] * sums_[j] * inverse;
        result.covariance[j * d + i] = result.covariance[i * d + j];
      }
    }
    return result;
  }

 private:
  std::vector<double> centre_;
  double weight_ = 0;
  std::vector<double> sums_;
  std::vector<double> products_;
};

}  // namespace reion

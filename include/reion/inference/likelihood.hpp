#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reion/inference/covariance.hpp"

namespace reion {

/// n measured values, each a detection or an upper limit. Matrices are stored row by row.
struct Measurements {
  std::vector<double> values;
  /// Standard deviations. If empty, they are taken from the diagonal of `covariance`.
  std::vector<double> errors;
  /// Empty for none. A limit's likelihood is Φ((value - model) / error), whatever the other values
  /// are, and an error of 0 makes it a hard limit.
  std::vector<bool> upper_limit;
  /// n × n, or empty. It replaces the errors of the detections.
  std::vector<double> covariance;
  /// n × m, or empty. The model then has m entries, and window × model is compared with the values.
  std::vector<double> window;
};

/// The error of an emulator. It scales with the model, so every evaluation has its own covariance.
struct ModelError {
  /// m × m, of (true - model) / model, or empty. It may be singular. It also widens the limits.
  std::vector<double> relative_covariance;
};

/// The probability of measurements given a model. Any number of threads can share one.
class GaussianLikelihood {
 public:
  explicit GaussianLikelihood(Measurements measurements, ModelError model_error = {});

  [[nodiscard]] Index model_size() const { return model_size_; }

  /// The logarithm, normalised over the detections' values. It is NaN if the model is not finite.
  [[nodiscard]] double operator()(std::span<const double> model) const;

  /// A limit counts only where the model exceeds it.
  [[nodiscard]] double chi_squared(std::span<const double> model) const;

 private:
  struct Fit {
    double log_likelihood = 0;
    double chi_squared = 0;
  };
  [[nodiscard]] Fit compare(std::span<const double> model) const;
  /// The n × n covariance that the model's error gives the values. Only its lower triangle is set.
  [[nodiscard]] std::vector<double> model_covariance(std::span<const double> model) const;

  Measurements data_;
  std::vector<double> relative_covariance_;
  Index model_size_;
  std::vector<Index> detections_;
  std::vector<Index> limits_;
  /// The detections' variances if they are independent and fixed, or else their covariance.
  std::vector<double> noise_;
  /// Of `noise_`, if that is a matrix.
  std::optional<Cholesky> factor_;
  /// The sum of the logarithms of `noise_`, if it is not.
  double log_variances_ = 0;
};

/// ln Φ(x) for the unit Gaussian, to full precision in both tails.
[[nodiscard]] double log_normal_cdf(double x);

}  // namespace reion

#include "reion/inference/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "reion/core/error.hpp"

namespace reion {
namespace {

constexpr double log_two_pi = 1.8378770664093453;

double dot(const double* first, const double* second, Index count) {
  return std::inner_product(first, first + count, second, 0.0);
}

void require_finite(std::string_view name, std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    require(std::isfinite(values[i]), name, "[", i, "] is ", values[i], ", but must be finite");
}

/// Checks the sizes, and fills in the errors and limits that were left out.
Measurements completed(Measurements data) {
  const Index n = std::ssize(data.values);
  require(n > 0, "there are no measured values");
  if (!data.covariance.empty()) require_symmetric("the covariance", data.covariance, n);
  if (data.errors.empty() && !data.covariance.empty()) {
    for (Index i = 0; i < n; ++i) {
      const double variance = data.covariance[i * n + i];
      require(variance >= 0, "the covariance is not positive definite: variance ", i, " is ",
              variance);
      data.errors.push_back(std::sqrt(variance));
    }
  }
  if (data.upper_limit.empty()) data.upper_limit.resize(n);
  require(std::ssize(data.errors) == n, "there are ", n, " values but ", data.errors.size(),
          " errors");
  require(std::ssize(data.upper_limit) == n, "there are ", n, " values but ",
          data.upper_limit.size(), " upper_limit flags");
  require(std::ssize(data.window) % n == 0, "the window has ", data.window.size(),
          " entries, but must have a row for each of the ", n, " values");
  require_finite("values", data.values);
  require_finite("window", data.window);
  for (Index i = 0; i < n; ++i) {
    if (data.upper_limit[i]) {
      require(data.errors[i] >= 0 && std::isfinite(data.errors[i]), "errors[", i, "] is ",
              data.errors[i], ", but must be finite, and 0 or more");
    } else if (data.covariance.empty()) {
      require_positive(join("errors[", i, "]"), data.errors[i]);
    }
  }
  return data;
}

void require_semidefinite(std::string_view name, std::vector<double> matrix, Index size) {
  require_symmetric(name, matrix, size);
  for (Index i = 0; i < size; ++i) matrix[i * size + i] = matrix[i * size + i] * (1 + 1e-6) + 1e-30;
  require(Cholesky::if_definite(std::move(matrix), size).has_value(), name,
          " is not positive semidefinite");
}

}  // namespace

double log_normal_cdf(double x) {
  const double tail = std::erfc(std::abs(x) / std::numbers::sqrt2) / 2;
  if (x > 0) return std::log1p(-tail);
  if (x > -35) return std::log(tail);
  // erfc soon underflows, and the asymptotic series is exact to rounding by here.
  const double u = 1 / (x * x);
  const double series = -u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u))));
  return -(x * x + log_two_pi) / 2 - std::log(-x) + std::log1p(series);
}

GaussianLikelihood::GaussianLikelihood(Measurements measurements, ModelError model_error)
    : data_(completed(std::move(measurements))),
      relative_covariance_(std::move(model_error.relative_covariance)),
      model_size_(std::ssize(data_.values)) {
  const Index n = std::ssize(data_.values);
  if (!data_.window.empty()) model_size_ = std::ssize(data_.window) / n;
  if (!relative_covariance_.empty())
    require_semidefinite("the model's relative covariance", relative_covariance_, model_size_);
  for (Index i = 0; i < n; ++i) (data_.upper_limit[i] ? limits_ : detections_).push_back(i);
  if (detections_.empty()) return;

  if (data_.covariance.empty() && relative_covariance_.empty()) {
    for (const Index i : detections_) {
      noise_.push_back(data_.errors[i] * data_.errors[i]);
      log_variances_ += 2 * std::log(data_.errors[i]);
    }
    return;
  }
  for (const Index i : detections_) {
    for (const Index j : detections_) {
      const double independent = i == j ? data_.errors[i] * data_.errors[i] : 0;
      noise_.push_back(data_.covariance.empty() ? independent : data_.covariance[i * n + j]);
    }
  }
  factor_.emplace(noise_, std::ssize(detections_),
                  limits_.empty() ? "the covariance" : "the detections' covariance");
}

std::vector<double> GaussianLikelihood::model_covariance(std::span<const double> model) const {
  const Index n = std::ssize(data_.values);
  const Index m = model_size_;
  std::vector<double> covariance(n * n);
  if (data_.window.empty()) {
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j <= i; ++j)
        covariance[i * n + j] = model[i] * model[j] * relative_covariance_[i * n + j];
    }
    return covariance;
  }
  std::vector<double> row(m);  // Of window × the model's own covariance.
  for (Index i = 0; i < n; ++i) {
    std::ranges::fill(row, 0);
    for (Index a = 0; a < m; ++a) {
      const double weight = data_.window[i * m + a] * model[a];
      if (weight == 0) continue;
      for (Index b = 0; b < m; ++b) row[b] += weight * relative_covariance_[a * m + b];
    }
    for (Index b = 0; b < m; ++b) row[b] *= model[b];
    for (Index j = 0; j <= i; ++j) covariance[i * n + j] = dot(row.data(), &data_.window[j * m], m);
  }
  return covariance;
}

GaussianLikelihood::Fit GaussianLikelihood::compare(std::span<const double> model) const {
  require(std::ssize(model) == model_size_, "the model has ", model.size(),
          " entries, but the measurements need ", model_size_);
  constexpr Fit undefined{.log_likelihood = NAN, .chi_squared = NAN};
  if (!std::ranges::all_of(model, [](double value) { return std::isfinite(value); }))
    return undefined;
  const Index n = std::ssize(data_.values);
  const auto residual = [&](Index i) {
    if (data_.window.empty()) return data_.values[i] - model[i];
    return data_.values[i] - dot(&data_.window[i * model_size_], model.data(), model_size_);
  };
  const auto extra = relative_covariance_.empty() ? std::vector<double>{} : model_covariance(model);

  Fit fit;
  const Index count = std::ssize(detections_);
  double log_determinant = log_variances_;
  if (!factor_) {
    for (Index k = 0; k < count; ++k)
      fit.chi_squared += std::pow(residual(detections_[k]), 2) / noise_[k];
  } else {
    std::optional<Cholesky> widened;
    if (!extra.empty()) {
      std::vector<double> total = noise_;
      for (Index k = 0; k < count; ++k) {
        for (Index l = 0; l <= k; ++l)
          total[k * count + l] += extra[detections_[k] * n + detections_[l]];
      }
      widened = Cholesky::if_definite(std::move(total), count);
      if (!widened) return undefined;
    }
    const Cholesky& factor = widened ? *widened : *factor_;
    std::vector<double> residuals(count);
    std::ranges::transform(detections_, residuals.begin(), residual);
    fit.chi_squared = factor.whiten(residuals);
    log_determinant = factor.log_determinant();
  }
  fit.log_likelihood =
      -(fit.chi_squared + log_determinant + static_cast<double>(count) * log_two_pi) / 2;

  for (const Index i : limits_) {
    const double widening = extra.empty() ? 0 : std::max(extra[i * n + i], 0.0);
    const double error = std::sqrt(data_.errors[i] * data_.errors[i] + widening);
    const double room = residual(i);
    if (error == 0 && room >= 0) continue;
    fit.log_likelihood += log_normal_cdf(room / error);
    if (room < 0) fit.chi_squared += std::pow(room / error, 2);
  }
  return fit;
}

double GaussianLikelihood::operator()(std::span<const double> model) const {
  return compare(model).log_likelihood;
}

double GaussianLikelihood::chi_squared(std::span<const double> model) const {
  return compare(model).chi_squared;
}

}  // namespace reion

#pragma once

/// Covariance matrices, stored row by row.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reion/core/types.hpp"

namespace reion {

/// The mean of each column of a table that is stored row by row.
[[nodiscard]] std::vector<double> column_means(std::span<const double> rows, Index columns);

/// The covariance of the columns, with n - 1 in the denominator. It is singular unless there are
/// more rows than columns.
[[nodiscard]] std::vector<double> estimate_covariance(std::span<const double> rows, Index columns);

/// Refuses, as `name`, a matrix that is not `size` × `size`, finite and symmetric to about 6
/// digits.
void require_symmetric(std::string_view name, std::span<const double> matrix, Index size);

/// A covariance C, as the lower triangular L for which C = L Lᵀ.
class Cholesky {
 public:
  /// Refuses, as `name`, a matrix that is not symmetric and positive definite beyond rounding.
  Cholesky(std::span<const double> matrix, Index size, std::string_view name = "the covariance");

  /// For inner loops: reads only the lower triangle, and gives nothing in place of a refusal.
  [[nodiscard]] static std::optional<Cholesky> if_definite(std::vector<double> matrix, Index size);

  [[nodiscard]] Index size() const { return size_; }
  /// Of C.
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// Replaces x with L⁻¹x, and returns its squared length, xᵀC⁻¹x.
  double whiten(std::span<double> x) const;
  /// Replaces x with L x, which gives unit Gaussians the covariance C.
  void colour(std::span<double> x) const;

 private:
  Cholesky() = default;
  /// These return the first row that is not definite, or `size_`.
  [[nodiscard]] Index factorise_small();
  [[nodiscard]] Index factorise_with_lapack();

  std::vector<double> lower_;
  Index size_ = 0;
  double log_determinant_ = 0;
};

}  // namespace reion

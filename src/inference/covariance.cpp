#include "reion/inference/covariance.hpp"

#include <array>
#include <cmath>
#include <xtensor-blas/xblas.hpp>
#include <xtensor-blas/xlapack.hpp>
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xtensor.hpp>

#include "core/single_threaded.hpp"
#include "reion/core/error.hpp"

namespace reion {
namespace {

/// Up to this size, plain loops finish before a call to LAPACK has paid for itself.
constexpr Index small_size = 24;
/// A row with less of its variance than this left unexplained by earlier rows is singular.
constexpr double least_own_share = 1e-13;

std::array<std::size_t, 2> shape_of(Index rows, Index columns) {
  return {static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
}

void require_square(std::string_view name, Index entries, Index size) {
  require(size > 0 && entries % size == 0 && entries / size == size, name, " has ", entries,
          " entries, but must be ", size, " by ", size, " and not empty");
}

}  // namespace

std::vector<double> column_means(std::span<const double> rows, Index columns) {
  require(columns > 0 && !rows.empty() && std::ssize(rows) % columns == 0, rows.size(),
          " values do not make whole rows of ", columns, " columns");
  const Index count = std::ssize(rows) / columns;
  std::vector<double> means(columns);
  for (Index row = 0; row < count; ++row) {
    for (Index j = 0; j < columns; ++j) {
      const double value = rows[row * columns + j];
      require(std::isfinite(value), "row ", row, ", column ", j, " is ", value,
              ", but must be finite");
      means[j] += value;
    }
  }
  for (double& mean : means) mean /= static_cast<double>(count);
  return means;
}

std::vector<double> estimate_covariance(std::span<const double> rows, Index columns) {
  const std::vector<double> means = column_means(rows, columns);
  const Index count = std::ssize(rows) / columns;
  require(count >= 2, "there is 1 row, but a covariance needs at least 2");
  xt::xtensor<double, 2> centred(shape_of(count, columns));
  for (Index row = 0; row < count; ++row) {
    for (Index j = 0; j < columns; ++j) centred(row, j) = rows[row * columns + j] - means[j];
  }
  xt::xtensor<double, 2> product(shape_of(columns, columns), 0.0);
  const SingleThreaded one_thread;
  xt::blas::gemm(centred, centred, product, 1, 0, 1 / static_cast<double>(count - 1));
  // The two triangles may be rounded differently.
  for (Index i = 0; i < columns; ++i) {
    for (Index j = 0; j < i; ++j) product(j, i) = product(i, j);
  }
  return {product.begin(), product.end()};
}

void require_symmetric(std::string_view name, std::span<const double> matrix, Index size) {
  require_square(name, std::ssize(matrix), size);
  for (Index i = 0; i < size * size; ++i) {
    require(std::isfinite(matrix[i]), name, " has ", matrix[i], " in row ", i / size, ", column ",
            i % size, ", but must be finite");
  }
  const auto deviation = [&](Index i) { return std::sqrt(std::abs(matrix[i * size + i])); };
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) {
      const double below = matrix[i * size + j];
      const double above = matrix[j * size + i];
      require(std::abs(below - above) <= 1e-5 * deviation(i) * deviation(j), name,
              " is not symmetric: entry (", i, ", ", j, ") is ", below, ", but (", j, ", ", i,
              ") is ", above);
    }
  }
}

Cholesky::Cholesky(std::span<const double> matrix, Index size, std::string_view name)
    : lower_(matrix.begin(), matrix.end()), size_(size) {
  require_symmetric(name, matrix, size);
  const Index row = factorise_with_lapack();
  require(row == size, name, " is not positive definite: row ", row,
          " (from 0) has no variance of its own. An estimate needs more samples than columns");
}

std::optional<Cholesky> Cholesky::if_definite(std::vector<double> matrix, Index size) {
  require_square("the covariance", std::ssize(matrix), size);
  Cholesky factor;
  factor.lower_ = std::move(matrix);
  factor.size_ = size;
  const Index row = size <= small_size ? factor.factorise_small() : factor.factorise_with_lapack();
  if (row < size) return std::nullopt;
  return factor;
}

Index Cholesky::factorise_small() {
  const Index n = size_;
  double* const l = lower_.data();
  for (Index j = 0; j < n; ++j) {
    double own = l[j * n + j];
    for (Index k = 0; k < j; ++k) own -= l[j * n + k] * l[j * n + k];
    if (!(own > least_own_share * l[j * n + j])) return j;
    log_determinant_ += std::log(own);
    l[j * n + j] = std::sqrt(own);
    const double inverse = 1 / l[j * n + j];
    for (Index i = j + 1; i < n; ++i) {
      double rest = l[i * n + j];
      for (Index k = 0; k < j; ++k) rest -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = rest * inverse;
    }
  }
  return n;
}

Index Cholesky::factorise_with_lapack() {
  if (size_ == 1) return factorise_small();
  std::vector<double> variances(size_);
  for (Index i = 0; i < size_; ++i) variances[i] = lower_[i * size_ + i];
  // Our lower triangle is the upper one of LAPACK's column-major matrix.
  auto matrix = xt::adapt<xt::layout_type::column_major>(lower_, shape_of(size_, size_));
  const SingleThreaded one_thread;
  const int failed = xt::lapack::potr(matrix, 'U');
  // Rounding can carry LAPACK past the first singular row.
  const Index factorised = failed > 0 ? failed - 1 : size_;
  for (Index i = 0; i < factorised; ++i) {
    const double own = matrix(i, i) * matrix(i, i);
    if (!(own > least_own_share * variances[i])) return i;
    log_determinant_ += std::log(own);
  }
  return factorised;
}

double Cholesky::whiten(std::span<double> x) const {
  require(std::ssize(x) == size_, "a vector of ", x.size(), " does not fit a matrix of ", size_);
  double squares = 0;
  for (Index i = 0; i < size_; ++i) {
    const double* const row = &lower_[i * size_];
    double rest = x[i];
    for (Index k = 0; k < i; ++k) rest -= row[k] * x[k];
    x[i] = rest * (1 / row[i]);  // The division then need not wait for the sum.
    squares += x[i] * x[i];
  }
  return squares;
}

void Cholesky::colour(std::span<double> x) const {
  require(std::ssize(x) == size_, "a vector of ", x.size(), " does not fit a matrix of ", size_);
  for (Index i = size_ - 1; i >= 0; --i) {
    double sum = 0;
    for (Index k = 0; k <= i; ++k) sum += lower_[i * size_ + k] * x[k];
    x[i] = sum;
  }
}

}  // namespace reion

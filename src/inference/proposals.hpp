#pragma once

#include <span>
#include <vector>

#include "reion/inference/covariance.hpp"
#include "reion/inference/sampler.hpp"

namespace reion {

/// Proposals for one half of an ensemble. They depend only on the other half, which stands still
/// meanwhile, so each keeps detailed balance.
class Proposals {
 public:
  /// `others` is walkers × dimensions, in random order.
  Proposals(std::vector<double> others, Index dimensions, const Moves& moves);

  /// Writes a proposal `to`, and returns the logarithm of its Hastings factor.
  double propose(std::span<const double> from, std::span<double> to, RandomStream& random);

 private:
  /// A Student's t distribution.
  struct Kernel {
    std::vector<double> centre;
    Cholesky shape;
    double weight = 1;
    /// The weighted density at the centre, up to a factor that all kernels share.
    double height = 1;
  };

  void fit_kernels();
  bool add_kernel(std::span<const double> rows, double weight);
  [[nodiscard]] double kernel_density(std::span<const double> point);
  [[nodiscard]] std::span<const double> other(Index walker) const;

  double stretch(std::span<const double> from, std::span<double> to, RandomStream& random) const;
  double differ(std::span<const double> from, std::span<double> to, RandomStream& random) const;
  double redraw(std::span<const double> from, std::span<double> to, RandomStream& random);

  std::vector<double> others_;
  Index dimensions_;
  Index count_;
  Moves moves_;
  std::vector<Kernel> kernels_;
  std::vector<double> offset_;
};

}  // namespace reion

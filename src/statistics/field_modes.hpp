#pragma once

#include <algorithm>

#include "core/fft_layout.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "statistics/bin_sums.hpp"

namespace reion {

/// The modes of one field or two, ready to be binned.
template <Real T>
class FieldModes {
 public:
  FieldModes(View<const T> field, const View<const T>* other, const Box& box,
             const PowerOptions& options, Workspace& workspace);

  struct Estimate {
    double power;
    double error;
  };

  /// The power of each bin, with its sample variance. `sum_bins(a, b)` gives the bins' sums for
  /// Re(a b*); those of the two fields are left in `sums`.
  template <class SumBins>
  [[nodiscard]] std::vector<Estimate> estimate(const SumBins& sum_bins,
                                               std::vector<BinSums>& sums) const {
    sums = sum_bins(first_, second_);
    const std::vector<BinSums> own_first = cross_ ? sum_bins(first_, first_) : sums;
    const std::vector<BinSums> own_second = cross_ ? sum_bins(second_, second_) : sums;
    std::vector<Estimate> estimates(sums.size());
    for (std::size_t bin = 0; bin < sums.size(); ++bin) {
      const double power = power_of(sums[bin]);
      const double product = power_of(own_first[bin]) * power_of(own_second[bin]);
      estimates[bin] = {power,
                        std::sqrt((product + power * power) * variance_factor_ / sums[bin].modes)};
    }
    return estimates;
  }

 private:
  [[nodiscard]] double power_of(const BinSums& sums) const;

  /// A taper couples modes, which leaves fewer independent ones.
  double variance_factor_ = 1;
  bool cross_;
  Spectrum<T> first_;
  Spectrum<T> second_;
};

/// Leaves in `power[i]`, for i up to n₀/2, the sum of Re(a b*) over the up to four modes with
/// |k₀| and |k₁| at indices i and `k1`. `power` has room for a whole line.
template <Real T>
[[gnu::always_inline]] inline void fold_line(const Spectrum<T>& first, const Spectrum<T>& second,
                                             Index k1, Index k2, double* __restrict power) {
  const Index n0 = first.box().cells[0];
  const Index n1 = first.box().cells[1];
  std::fill_n(power, n0, 0.0);
  for (int twin = 0; twin < twins(k1, n1); ++twin) {
    const std::complex<T>* a = first.line(twin == 0 ? k1 : n1 - k1, k2);
    const std::complex<T>* b = second.line(twin == 0 ? k1 : n1 - k1, k2);
    for (Index i = 0; i < n0; ++i) power[i] += cross_power(as_reals(a + i), as_reals(b + i));
  }
#pragma omp simd
  for (Index i = 1; i <= (n0 - 1) / 2; ++i) power[i] += power[n0 - i];
}

/// Has `add_sheet(k2, scratch, sums)` add each sheet to `count` bins, in an order that does not
/// depend on the threads. `scratch` has room for two lines.
[[nodiscard]] std::vector<BinSums> sum_over_sheets(
    const Box& box, Index count, Workspace& workspace,
    const std::function<void(Index, double*, BinSums*)>& add_sheet);

/// The edges, with the last moved up so that every bin can be taken as [low, high).
[[nodiscard]] std::vector<double> half_open_edges(const WavenumberBins& bins);

}  // namespace reion

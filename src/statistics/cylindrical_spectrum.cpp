#include "reion/statistics/cylindrical_spectrum.hpp"

#include <cmath>
#include <limits>

#include "statistics/field_modes.hpp"

namespace reion {
namespace {

/// The bin of each mode in the part of k that some axes give, which does not depend on the others.
class PartialBins {
 public:
  /// The part along `axes`, which are those with a 1.
  PartialBins(const Box& box, const Shape& axes, const WavenumberBins& bins) {
    const std::vector<double> edges = half_open_edges(bins);
    // One more bin takes the modes that lie outside.
    sums_.resize(edges.size());
    Shape shape{};
    for (int axis = 0; axis < 3; ++axis) shape[axis] = 1 + axes[axis] * (box.cells[axis] / 2);
    strides_ = {axes[0], axes[1] * shape[0], axes[2] * shape[0] * shape[1]};
    for (Index k2 = 0; k2 < shape[2]; ++k2) {
      for (Index k1 = 0; k1 < shape[1]; ++k1) {
        for (Index k0 = 0; k0 < shape[0]; ++k0) {
          const double k = std::sqrt(box.wavenumber_across_squared(k1, k2) +
                                     std::pow(box.wavenumber_per_mpc(0, k0), 2));
          const Index bin =
              wrap(std::ranges::upper_bound(edges, k) - edges.begin() - 1, std::ssize(edges));
          const double modes =
              twins(k0, box.cells[0]) * twins(k1, box.cells[1]) * twins(k2, box.cells[2]);
          sums_[bin] += {.k = modes * k, .modes = modes};
          bin_of_.push_back(static_cast<int>(bin));
        }
      }
    }
  }

  [[nodiscard]] Index count() const { return std::ssize(sums_) - 1; }
  [[nodiscard]] double modes(Index bin) const { return sums_[bin].modes; }
  /// For the Fourier indices of non-negative frequencies. Outside the edges it is `count()`.
  [[nodiscard]] View<const int> bin_of() const { return {bin_of_.data(), {}, strides_}; }

  [[nodiscard]] std::vector<double> mean_k() const {
    std::vector<double> means(count());
    for (Index bin = 0; bin < count(); ++bin) means[bin] = mean_k_of(sums_[bin]);
    return means;
  }

 private:
  Shape strides_{};
  std::vector<int> bin_of_;
  std::vector<BinSums> sums_;
};

Shape axis_mask(int line_of_sight, Index along) {
  require_between("the line of sight's axis", line_of_sight, 0, 2);
  Shape mask;
  mask.fill(1 - along);
  mask[line_of_sight] = along;
  return mask;
}

}  // namespace

CylindricalBins CylindricalBins::logarithmic(const Box& box, Index count, int line_of_sight) {
  const auto spanning = [&](const Shape& axes) {
    Box part = box;
    for (int axis = 0; axis < 3; ++axis) {
      if (axes[axis] == 0) part.cells[axis] = 1;
    }
    double lowest = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < 3; ++axis) {
      if (part.cells[axis] > 1) lowest = std::min(lowest, box.fundamental_per_mpc(axis));
    }
    return WavenumberBins::logarithmic(lowest, part.corner_per_mpc(), count);
  };
  box.validate();
  return {.across = spanning(axis_mask(line_of_sight, 0)),
          .along = spanning(axis_mask(line_of_sight, 1))};
}

namespace detail {

template <Real T>
CylindricalSpectrum cylindrical_power(View<const T> field, const View<const T>* other,
                                      const Box& box, const CylindricalBins& bins,
                                      Workspace& workspace, const PowerOptions& options) {
  workspace.require_cpu("a cylindrical spectrum");
  box.validate();
  const PartialBins across(box, axis_mask(options.line_of_sight, 0), bins.across);
  const PartialBins along(box, axis_mask(options.line_of_sight, 1), bins.along);
  require(across.count() * along.count() <= WavenumberBins::max_count, "there are ", across.count(),
          " by ", along.count(), " bins, but there can be at most ", WavenumberBins::max_count,
          " in all");
  const Index pitch = along.count() + 1;

  const auto sum_bins = [&](const Spectrum<T>& first, const Spectrum<T>& second) {
    const auto add_sheet = [&, row = across.bin_of(), column = along.bin_of()](
                               Index k2, double* power, BinSums* sums) {
      for (Index k1 = 0; k1 <= box.cells[1] / 2; ++k1) {
        fold_line(first, second, k1, k2, power);
        for (Index k0 = 0; k0 <= box.cells[0] / 2; ++k0) {
          sums[row(k0, k1, k2) * pitch + column(k0, k1, k2)].power +=
              power[k0] * twins(k2, box.cells[2]);
        }
      }
    };
    std::vector<BinSums> sums =
        sum_over_sheets(box, (across.count() + 1) * pitch, workspace, add_sheet);
    for (Index bin = 0; bin < std::ssize(sums); ++bin)
      sums[bin].modes = across.modes(bin / pitch) * along.modes(bin % pitch);
    return sums;
  };
  std::vector<BinSums> sums;
  const auto estimates =
      FieldModes<T>(field, other, box, options, workspace).estimate(sum_bins, sums);

  CylindricalSpectrum spectrum{
      .bins = bins, .k_perp_per_mpc = across.mean_k(), .k_par_per_mpc = along.mean_k()};
  for (Index row = 0; row < across.count(); ++row) {
    std::vector<double>& power = spectrum.power.emplace_back();
    std::vector<double>& error = spectrum.power_error.emplace_back();
    std::vector<Index>& modes = spectrum.modes.emplace_back();
    for (Index bin = row * pitch; bin < row * pitch + along.count(); ++bin) {
      power.push_back(estimates[bin].power);
      error.push_back(estimates[bin].error);
      modes.push_back(static_cast<Index>(sums[bin].modes));
    }
  }
  return spectrum;
}

template CylindricalSpectrum cylindrical_power(View<const float>, const View<const float>*,
                                               const Box&, const CylindricalBins&, Workspace&,
                                               const PowerOptions&);
template CylindricalSpectrum cylindrical_power(View<const double>, const View<const double>*,
                                               const Box&, const CylindricalBins&, Workspace&,
                                               const PowerOptions&);

}  // namespace detail
}  // namespace reion

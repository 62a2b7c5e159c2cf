#include "statistics/field_modes.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/thread_scratch.hpp"

namespace reion {
namespace {

/// The taper's weight for each slice, with a mean square of 1 so that the power is kept.
std::vector<double> taper_weights(const Box& box, const PowerOptions& options) {
  require_between("the line of sight's axis", options.line_of_sight, 0, 2);
  if (options.taper == Taper::none) return {};
  const std::array terms = options.taper == Taper::hann
                               ? std::array{0.5, -0.5, 0.0, 0.0}
                               : std::array{0.35875, -0.48829, 0.14128, -0.01168};
  std::vector<double> weights(box.cells[options.line_of_sight]);
  const auto slices = static_cast<double>(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double phase = 2 * std::numbers::pi * (static_cast<double>(i) + 0.5) / slices;
    for (int n = 0; n < 4; ++n) weights[i] += terms[n] * std::cos(n * phase);
  }
  const double rms = std::sqrt(
      std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0) / slices);
  for (double& weight : weights) weight /= rms;
  return weights;
}

template <Real T>
Spectrum<T> modes_of(const char* name, View<const T> field, const Box& box,
                     const PowerOptions& options, Workspace& workspace) {
  box.validate();
  require_shape(name, field.shape(), box.cells);
  const std::vector<double> weights = taper_weights(box, options);
  if (weights.empty()) {
    Spectrum<T> modes = forward_transform(field, box, workspace);
    // The k = 0 mode sums every cell, so it shows a NaN without another pass.
    T sum = 0;
    copy<T>({modes.real_parts().data(), {1, 1, 1}}, {&sum, {1, 1, 1}}, workspace);
    if (!std::isfinite(sum)) summarise(name, field, workspace);
    return modes;
  }

  workspace.require_cpu("a tapered spectrum");
  // A tapered mean would leak into the longest modes.
  const double mean = summarise(name, field, workspace).mean;
  const ScratchField<T> scratch(box.cells, workspace);
  const View<T> tapered = scratch.view();
  Shape along{};
  along[options.line_of_sight] = 1;
  const View<const double> weight(weights.data(), box.cells, along);
  workspace.parallel_for(box.cells[0], [&](Index i, int) {
    for (Index j = 0; j < box.cells[1]; ++j) {
      for (Index k = 0; k < box.cells[2]; ++k)
        tapered(i, j, k) = static_cast<T>((field(i, j, k) - mean) * weight(i, j, k));
    }
  });
  return forward_transform<T>(tapered, box, workspace);
}

}  // namespace

template <Real T>
FieldModes<T>::FieldModes(View<const T> field, const View<const T>* other, const Box& box,
                          const PowerOptions& options, Workspace& workspace)
    : cross_(other != nullptr),
      first_(modes_of("the field", field, box, options, workspace)),
      second_(cross_ ? modes_of("the second field", *other, box, options, workspace) : first_) {
  if (const std::vector<double> weights = taper_weights(box, options); !weights.empty()) {
    variance_factor_ = std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus{},
                                             [](double w) { return std::pow(w, 4); }) /
                       static_cast<double>(weights.size());
  }
}

template <Real T>
double FieldModes<T>::power_of(const BinSums& sums) const {
  require(std::isfinite(sums.power),
          "the field's values are so large that its Fourier transform overflows");
  if (sums.modes == 0) return std::numeric_limits<double>::quiet_NaN();
  const Box& box = first_.box();
  return sums.power / sums.modes * box.volume_mpc3() / std::pow(static_cast<double>(box.size()), 2);
}

template class FieldModes<float>;
template class FieldModes<double>;

std::vector<BinSums> sum_over_sheets(
    const Box& box, Index count, Workspace& workspace,
    const std::function<void(Index, double*, BinSums*)>& add_sheet) {
  const Index sheets = box.cells[2] / 2 + 1;
  const Index tasks = std::min<Index>(sheets, 64);
  std::vector<std::vector<BinSums>> partial(tasks);
  ThreadScratch<double> scratch(2 * box.cells[0] + 1, workspace);
  workspace.parallel_for(tasks, [&](Index task, int thread) {
    partial[task].resize(count);
    for (Index k2 = task; k2 < sheets; k2 += tasks)
      add_sheet(k2, scratch[thread], partial[task].data());
  });
  std::vector<BinSums> totals(count);
  for (const std::vector<BinSums>& sums : partial) {
    for (Index bin = 0; bin < count; ++bin) totals[bin] += sums[bin];
  }
  return totals;
}

std::vector<double> half_open_edges(const WavenumberBins& bins) {
  bins.validate();
  std::vector<double> edges = bins.edges_per_mpc;
  edges.back() = std::nextafter(edges.back(), std::numeric_limits<double>::infinity());
  return edges;
}

}  // namespace reion

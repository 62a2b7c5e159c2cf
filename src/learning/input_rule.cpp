#include "reion/learning/input_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reion/core/grid.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion {
namespace {

using Step = InputRule::Step;
using nn::Extents;
using nn::Tensor;

constexpr std::array step_names{"subtract_mean", "min_max", "log10", "slice_spectra",
                                "slice_minimum"};
/// Keeps the logarithm of an ionized box's power finite [mK²].
constexpr float least_power = 1e-3F;

/// Octaves of the wavenumber, from the longest mode to the shortest along an axis.
Index octaves(const Extents& slices) {
  return std::max<Index>(static_cast<Index>(std::log2(std::min(slices[1], slices[2]))) - 1, 1);
}

template <class Visit>
void for_slices(Tensor& slices, const Visit& visit) {
  for (Index n = 0; n < slices.shape()[0]; ++n) visit(n, nn::MutableView(slices).rows(n, 1));
}

void subtract_mean(Tensor& slices) {
  for_slices(slices, [](Index /*number*/, nn::MutableView slice) {
    const auto mean = static_cast<float>(std::reduce(slice.begin(), slice.end(), 0.0) /
                                         static_cast<double>(slice.size()));
    for (float& value : slice) value -= mean;
  });
}

void min_max(Tensor& sample, Workspace& workspace) {
  const FieldSummary range =
      summarise<float>("the input", {sample.data(), {1, 1, sample.size()}}, workspace);
  const auto low = static_cast<float>(range.min);
  const auto scale = static_cast<float>(range.max > range.min ? 1 / (range.max - range.min) : 0);
  for (float& value : sample) value = (value - low) * scale;
}

/// The variance in each octave of each slice.
Tensor slice_spectra(Tensor& slices, Workspace& workspace) {
  const Extents shape = slices.shape();
  const Box map{{1, shape[1], shape[2]},
                {1, static_cast<double>(shape[1]), static_cast<double>(shape[2])}};
  const double lowest = 2 * std::numbers::pi / static_cast<double>(std::min(shape[1], shape[2]));
  WavenumberBins bins{{0.99 * lowest}};
  while (std::ssize(bins.edges_per_mpc) <= octaves(shape))
    bins.edges_per_mpc.push_back(2 * bins.edges_per_mpc.back());
  Tensor variances({shape[0] * octaves(shape)});
  for_slices(slices, [&, next = variances.data()](Index n, nn::MutableView slice) {
    const PowerSpectrum spectrum =
        power_spectrum(View<const float>(slice.data(), map.cells), map, bins, workspace);
    for (Index bin = 0; bin < octaves(shape); ++bin) {
      const auto modes = static_cast<double>(spectrum.modes[bin]);
      next[n * octaves(shape) + bin] =
          static_cast<float>(modes > 0 ? spectrum.power[bin] * modes / map.volume_mpc3() : 0);
    }
  });
  return variances;
}

/// Each slice's minimum, and the share of its pixels that have it.
Tensor slice_minimum(Tensor& slices) {
  Tensor features({2 * slices.shape()[0]});
  for_slices(slices, [&](Index n, nn::MutableView slice) {
    features[2 * n] = std::ranges::min(slice);
    features[2 * n + 1] = static_cast<float>(std::ranges::count(slice, features[2 * n])) /
                          static_cast<float>(slice.size());
  });
  return features;
}

}  // namespace

InputRule InputRule::read(Section& section) {
  InputRule rule;
  section.read("product", rule.product);
  for (const std::size_t step :
       section.choose_several("steps", {step_names.begin(), step_names.end()}))
    rule.steps.push_back(static_cast<Step>(step));
  return rule;
}

Json InputRule::to_json() const {
  Json json{{"product", product}, {"steps", Json::array()}};
  for (const Step step : steps) json["steps"].push_back(step_names[static_cast<std::size_t>(step)]);
  return json;
}

Extents InputRule::input_shape(Extents array_shape) const {
  Extents& shape = array_shape;
  for (const Step step : steps) {
    if (step == Step::min_max || step == Step::log10) continue;
    require(shape.rank() == 3, "the step ", step_names[static_cast<std::size_t>(step)],
            " needs slices, but gets an array of shape ", shape);
    if (step == Step::slice_spectra) shape = {shape[0] * octaves(shape)};
    if (step == Step::slice_minimum) shape = {2 * shape[0]};
  }
  return shape;
}

void InputRule::apply(Tensor& sample, Workspace& workspace) const {
  for (const Step step : steps) {
    switch (step) {
      case Step::subtract_mean:
        subtract_mean(sample);
        break;
      case Step::min_max:
        min_max(sample, workspace);
        break;
      case Step::log10:
        for (float& value : sample) value = std::log10(std::max(value, least_power));
        break;
      case Step::slice_spectra:
        sample = slice_spectra(sample, workspace);
        break;
      case Step::slice_minimum:
        sample = slice_minimum(sample);
        break;
    }
  }
}

}  // namespace reion

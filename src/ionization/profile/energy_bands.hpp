#pragma once

#include <cmath>
#include <vector>

#include "ionization/profile/atomic_rates.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"

namespace reion::profile {

/// The edges of bands that cover all allowed energies, are at most `width` wide in ln E, and
/// straddle no threshold.
[[nodiscard]] inline std::vector<double> band_edges_ev(double width) {
  std::vector<double> edges;
  for (int i = 0; i < absorbers; ++i) {
    const double end = i + 1 < absorbers ? threshold_ev[i + 1] : SourceSpectrum::max_energy_ev;
    const double span = std::log(end / threshold_ev[i]);
    const int count = static_cast<int>(std::ceil(span / width));
    for (int k = 0; k < count; ++k) edges.push_back(threshold_ev[i] * std::exp(span * k / count));
  }
  edges.push_back(SourceSpectrum::max_energy_ev);
  return edges;
}

}  // namespace reion::profile

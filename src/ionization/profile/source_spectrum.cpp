#include "reion/ionization/profile/source_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "ionization/profile/atomic_rates.hpp"
#include "ionization/profile/energy_bands.hpp"
#include "reion/core/error.hpp"
#include "reion/ionization/profile/gas.hpp"

namespace reion {

using namespace profile;

namespace {

/// What a line does in neutral primordial gas.
struct Absorption {
  double cm2_per_hydrogen;
  double ionizations;
};

Absorption absorption_of(const SpectralLine& line) {
  const PerAbsorber sigma = cross_sections_cm2(line.energy_ev);
  const double by_helium = helium_per_hydrogen * sigma[hei];
  const double total = sigma[hi] + by_helium;
  const double fast_ev = (sigma[hi] * fast_energy_ev(line.energy_ev - threshold_ev[hi]) +
                          by_helium * fast_energy_ev(line.energy_ev - threshold_ev[hei])) /
                         total;
  const SecondaryYields yields = secondary_yields(0);
  return {total, line.share_of_photons * (1 + fast_ev * (yields.hi_per_ev + yields.hei_per_ev))};
}

/// Gathers a continuum into a line per narrow band, at the band's mean energy. It is smooth between
/// neighbouring `breaks_ev`, and zero outside them.
SourceSpectrum gather(std::span<const double> breaks_ev,
                      const std::function<double(double)>& photons_per_ev) {
  const std::vector<double> edges = band_edges_ev(0.03);
  std::vector<SpectralLine> lines;
  for (std::size_t band = 0; band + 1 < edges.size(); ++band) {
    const double start = std::max(edges[band], breaks_ev.front());
    const double end = std::min(edges[band + 1], breaks_ev.back());
    double photons = 0;
    double energy = 0;
    for (double from = start; from < end;) {
      const double to = std::min(end, *std::ranges::upper_bound(breaks_ev, from));
      // Gauss's two-point rule, which never samples a break.
      for (const double place : {0.21132486540518713, 0.78867513459481287}) {
        const double at = std::lerp(from, to, place);
        const double count = photons_per_ev(at) * (to - from) / 2;
        photons += count;
        energy += count * at;
      }
      from = to;
    }
    if (photons > 0) lines.push_back({std::clamp(energy / photons, start, end), photons});
  }
  return SourceSpectrum::from_lines(std::move(lines));
}

}  // namespace

struct SourceSpectrum::Data {
  std::vector<SpectralLine> lines;
  std::vector<Absorption> absorptions;
};

SourceSpectrum::SourceSpectrum(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

SourceSpectrum SourceSpectrum::from_lines(std::vector<SpectralLine> lines) {
  double total = 0;
  for (const SpectralLine& line : lines) {
    require_between("the spectrum's energy_ev", line.energy_ev, min_energy_ev, max_energy_ev);
    require_between("a line's share_of_photons", line.share_of_photons, 0, 1e300);
    total += line.share_of_photons;
  }
  require(total > 0, "the spectrum has no photons between ", min_energy_ev, " and ", max_energy_ev,
          " eV");
  // Lines that sum to 1 already keep their bits, so that a saved spectrum comes back equal.
  if (std::abs(total - 1) > 1e-12) {
    for (SpectralLine& line : lines) line.share_of_photons /= total;
  }
  std::erase_if(lines, [](const SpectralLine& line) { return line.share_of_photons == 0; });
  std::ranges::stable_sort(lines, {}, &SpectralLine::energy_ev);
  Data data{.lines = std::move(lines)};
  for (const SpectralLine& line : data.lines) data.absorptions.push_back(absorption_of(line));
  return SourceSpectrum(std::make_shared<const Data>(std::move(data)));
}

SourceSpectrum SourceSpectrum::monochromatic(double energy_ev) {
  return from_lines({{energy_ev, 1}});
}

SourceSpectrum SourceSpectrum::blackbody(double temperature_k) {
  require_between("the blackbody's temperature_k", temperature_k, 3e3, 1e8);
  const double kt = boltzmann_ev_per_k * temperature_k;
  // Fewer than 10⁻¹⁴ of the ionizing photons lie higher.
  return gather(std::array{min_energy_ev, min_energy_ev + 40 * kt},
                [&](double e) { return e * e / std::expm1(e / kt); });
}

SourceSpectrum SourceSpectrum::power_law(double index, double min_ev, double max_ev) {
  require_between("the power law's index", index, -10, 10);
  require_positive("the power law's min_ev", min_ev);
  require(max_ev > min_ev && std::isfinite(max_ev), "the power law's max_ev is ", max_ev,
          ", but must be finite and above min_ev, which is ", min_ev);
  return gather(std::array{min_ev, max_ev}, [&](double e) { return std::pow(e, -index - 1); });
}

SourceSpectrum SourceSpectrum::table(std::span<const double> energy_ev,
                                     std::span<const double> photons_per_ev) {
  require(energy_ev.size() == photons_per_ev.size() && energy_ev.size() >= 2, "the spectrum has ",
          energy_ev.size(), " energies and ", photons_per_ev.size(),
          " values, but needs as many of each, and at least 2");
  for (std::size_t row = 0; row < energy_ev.size(); ++row) {
    require_positive("the spectrum's energy_ev", energy_ev[row]);
    require_between("the spectrum's photons_per_ev", photons_per_ev[row], 0, 1e200);
    if (row == 0) continue;
    require(energy_ev[row] > energy_ev[row - 1], "the spectrum's energies must rise, but ",
            energy_ev[row], " follows ", energy_ev[row - 1]);
  }
  return gather(energy_ev, [&](double e) {
    const auto row =
        std::upper_bound(energy_ev.begin(), energy_ev.end() - 1, e) - energy_ev.begin();
    const double from = energy_ev[row - 1];
    const double to = energy_ev[row];
    const double low = photons_per_ev[row - 1];
    const double high = photons_per_ev[row];
    if (low == 0 || high == 0) return std::lerp(low, high, (e - from) / (to - from));
    return std::exp(
        std::lerp(std::log(low), std::log(high), std::log(e / from) / std::log(to / from)));
  });
}

SourceSpectrum SourceSpectrum::mixed_with(const SourceSpectrum& other,
                                          double share_of_photons) const {
  require_between("share_of_photons", share_of_photons, 0, 1);
  std::vector<SpectralLine> mixture;
  const auto add = [&](const SourceSpectrum& part, double share) {
    for (const SpectralLine& line : part.lines()) {
      mixture.push_back({line.energy_ev, share * line.share_of_photons});
    }
  };
  add(*this, 1 - share_of_photons);
  add(other, share_of_photons);
  return from_lines(std::move(mixture));
}

std::span<const SpectralLine> SourceSpectrum::lines() const { return data_->lines; }

double SourceSpectrum::mean_energy_ev() const {
  double mean = 0;
  for (const SpectralLine& line : lines()) mean += line.share_of_photons * line.energy_ev;
  return mean;
}

bool SourceSpectrum::operator==(const SourceSpectrum& other) const {
  return data_ == other.data_ || data_->lines == other.data_->lines;
}

double penetrating_share(const SourceSpectrum& spectrum, double hydrogen_column_per_cm2) {
  require(hydrogen_column_per_cm2 >= 0, "hydrogen_column_per_cm2 is ", hydrogen_column_per_cm2,
          ", but must be 0 or more");
  double all = 0;
  double beyond = 0;
  for (const Absorption& line : spectrum.data_->absorptions) {
    all += line.ionizations;
    beyond += line.ionizations * std::exp(-line.cm2_per_hydrogen * hydrogen_column_per_cm2);
  }
  return beyond / all;
}

}  // namespace reion

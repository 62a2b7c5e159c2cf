#include "ionization/profile/beam.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "ionization/profile/decay.hpp"
#include "ionization/profile/energy_bands.hpp"

namespace reion::profile {
namespace {

/// One or two lines with the same first three moments of ln E as `lines`: Gauss's rule for them.
std::vector<SpectralLine> condense(std::span<const SpectralLine> lines) {
  if (lines.size() <= 2) return {lines.begin(), lines.end()};
  double total = 0;
  for (const SpectralLine& line : lines) total += line.share_of_photons;
  const auto moment = [&](double centre, int power) {
    double sum = 0;
    for (const SpectralLine& line : lines) {
      sum += line.share_of_photons / total * std::pow(std::log(line.energy_ev) - centre, power);
    }
    return sum;
  };
  const auto energy = [&](double log_energy) {
    return std::clamp(std::exp(log_energy), lines.front().energy_ev, lines.back().energy_ev);
  };
  const double mean = moment(0, 1);
  const double variance = moment(mean, 2);
  if (variance < 1e-12) return {{energy(mean), total}};
  const double shift = moment(mean, 3) / (2 * variance);
  const double half_gap = std::sqrt(variance + shift * shift);
  const double upper_share = (1 - shift / half_gap) / 2;
  return {{energy(mean + shift - half_gap), total * (1 - upper_share)},
          {energy(mean + shift + half_gap), total * upper_share}};
}

}  // namespace

Beam::Beam(const SourceSpectrum& spectrum, double resolution) {
  std::span<const SpectralLine> rest = spectrum.lines();
  for (const double edge : band_edges_ev(0.6 / resolution)) {
    const auto end = edge < SourceSpectrum::max_energy_ev
                         ? std::ranges::lower_bound(rest, edge, {}, &SpectralLine::energy_ev)
                         : rest.end();
    for (const SpectralLine& line : condense({rest.begin(), end})) {
      add_group(line.energy_ev, line.share_of_photons);
    }
    rest = {end, rest.end()};
  }
}

void Beam::add_group(double energy_ev, double share) {
  Group group{.share = share, .sigma = cross_sections_cm2(energy_ev)};
  for (int i = 0; i < absorbers; ++i) {
    group.sigma_electron_ev[i] = group.sigma[i] * (energy_ev - threshold_ev[i]);
    group.sigma_fast_ev[i] = group.sigma[i] * fast_energy_ev(energy_ev - threshold_ev[i]);
  }
  groups_.push_back(group);
}

void Beam::emit(double photons) {
  for (Group& group : groups_) group.entering = group.share * photons;
  first_ = 0;
  negligible_photons_ = 1e-20 * photons;
}

Absorbed Beam::try_shell(const PerAbsorber& columns) {
  Absorbed sum;
  for (Group& group : std::span(groups_).subspan(first_)) {
    double depth = 0;
    for (int i = 0; i < absorbers; ++i) depth += group.sigma[i] * columns[i];
    const Decay slab(depth);
    group.tried = group.entering * slab.end;
    const double photons = group.entering * slab.mean;
    // With 2 / τ, atoms meet as many electrons while a front crosses the shell as they do in the
    // travelling wave of a resolved front.
    const double mixed = depth > 2 ? photons * 2 / depth : photons;
    for (int i = 0; i < absorbers; ++i) {
      sum.photons[i] += photons * group.sigma[i];
      sum.electron_ev[i] += photons * group.sigma_electron_ev[i];
      sum.fast_ev[i] += photons * group.sigma_fast_ev[i];
      sum.mixing[i] += mixed * group.sigma[i];
    }
  }
  for (int i = 0; i < absorbers; ++i) {
    sum.mixing[i] = sum.photons[i] > 0 ? sum.mixing[i] / sum.photons[i] : 1;
  }
  return sum;
}

void Beam::accept(double share_of_step) {
  for (Group& group : std::span(groups_).subspan(first_)) {
    group.leaving += share_of_step * group.tried;
  }
}

void Beam::pass_shell() {
  for (Group& group : std::span(groups_).subspan(first_)) {
    group.entering = group.leaving > negligible_photons_ ? group.leaving : 0;
    group.leaving = 0;
  }
  while (!spent() && groups_[first_].entering == 0) ++first_;
}

double Beam::photons() const {
  double sum = 0;
  for (const Group& group : groups_) sum += group.entering;
  return sum;
}

double Beam::mean_cross_section_cm2() const {
  double sum = 0;
  for (const Group& group : groups_) sum += group.share * group.sigma[hi];
  return sum;
}

}  // namespace reion::profile

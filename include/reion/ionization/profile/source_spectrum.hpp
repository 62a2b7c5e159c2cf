#pragma once

#include <memory>
#include <span>
#include <vector>

namespace reion {

struct SpectralLine {
  double energy_ev;
  double share_of_photons;

  bool operator==(const SpectralLine&) const = default;
};

/// How a source's ionizing photons are shared among energies. It never changes, so threads can
/// share it, and copies are cheap. A continuum is held as lines 3% apart in energy, and whatever
/// part of it lies outside [`min_energy_ev`, `max_energy_ev`] is left out.
class SourceSpectrum {
 public:
  static constexpr double min_energy_ev = 13.6;
  static constexpr double max_energy_ev = 1e5;

  [[nodiscard]] static SourceSpectrum monochromatic(double energy_ev);
  [[nodiscard]] static SourceSpectrum blackbody(double temperature_k);
  /// The energy flux is L_E ∝ E^-index, so the photons per eV fall as E^-(index + 1).
  [[nodiscard]] static SourceSpectrum power_law(double index, double min_ev, double max_ev);
  /// Energies must rise, and the amplitude is free. Rows are joined by power laws, or by a straight
  /// line where one of the two is zero. There are no photons beyond the ends.
  [[nodiscard]] static SourceSpectrum table(std::span<const double> energy_ev,
                                            std::span<const double> photons_per_ev);
  /// In any order. The shares are scaled to sum to 1.
  [[nodiscard]] static SourceSpectrum from_lines(std::vector<SpectralLine> lines);

  /// `other` gives `share_of_photons` of the mixture's photons, and this spectrum the rest.
  [[nodiscard]] SourceSpectrum mixed_with(const SourceSpectrum& other,
                                          double share_of_photons) const;

  /// In order of rising energy. The shares are positive and sum to 1.
  [[nodiscard]] std::span<const SpectralLine> lines() const;
  [[nodiscard]] double mean_energy_ev() const;

  [[nodiscard]] bool operator==(const SourceSpectrum& other) const;

 private:
  struct Data;
  explicit SourceSpectrum(std::shared_ptr<const Data> data);
  friend double penetrating_share(const SourceSpectrum& spectrum, double hydrogen_column_per_cm2);

  std::shared_ptr<const Data> data_;
};

/// The share of all ionizations, secondaries included, that the source would make beyond a column
/// of neutral primordial gas, if all the gas stayed neutral. It costs one exponential per line.
[[nodiscard]] double penetrating_share(const SourceSpectrum& spectrum,
                                       double hydrogen_column_per_cm2);

}  // namespace reion

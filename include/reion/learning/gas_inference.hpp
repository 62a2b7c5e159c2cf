#pragma once

/// From measured band powers to the ionized fraction and the sizes of the bubbles.

#include <string>
#include <vector>

#include "reion/io/band_table.hpp"
#include "reion/learning/posterior.hpp"

namespace reion {

struct Observation {
  std::vector<io::Band> bands;
  double redshift = 0;
  /// Both have a row and a column for each band, or are empty. The covariance [mK⁴] takes the place
  /// of the detections' errors. Row i of the window gives the weight of each true band in measured
  /// band i.
  std::vector<double> covariance;
  std::vector<double> window;
};

struct GasEstimate {
  Posterior posterior;
  std::vector<Marginal> prior;
  /// For each parameter, whether its posterior is nearly its prior.
  std::vector<bool> unconstrained;
  /// Of the training spectrum that is nearest to the data, allowing 15% besides their errors.
  double nearest_chi_squared = 0;
  bool unlike_training = false;
  /// The share of the posterior that is far from every training model.
  double far_share = 0;
  /// The posterior's median Δ² in each band.
  std::vector<double> fitted_mk2;

  [[nodiscard]] bool all_unconstrained() const;
  /// Every reason to distrust it, in words.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// An emulator of Δ² [mK²] on a grid of k. Its last parameter is the redshift, and its `about` has
/// `k_per_mpc`, `redshift_range`, `h` and `assumptions`.
class SpectrumEmulator {
 public:
  explicit SpectrumEmulator(Emulator emulator);

  [[nodiscard]] const Emulator& emulator() const { return emulator_; }
  /// That of the training simulations.
  [[nodiscard]] double h() const { return h_; }
  [[nodiscard]] const std::string& assumptions() const { return assumptions_; }

  /// Row i averages the grid's Δ², linear in ln k between its points, over the modes of band i.
  /// Refuses a band that reaches beyond the grid.
  [[nodiscard]] std::vector<double> band_weights(std::span<const io::Band> bands) const;

  /// `options.fixed` is ignored.
  [[nodiscard]] GasEstimate infer(const Observation& observation,
                                  PosteriorOptions options = {}) const;

 private:
  Emulator emulator_;
  std::vector<double> k_per_mpc_;
  std::array<double, 2> redshift_range_{};
  double h_ = 0;
  std::string assumptions_;
};

}  // namespace reion

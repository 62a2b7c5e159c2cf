#pragma once

#include <map>
#include <optional>
#include <vector>

#include "reion/ionization/model.hpp"
#include "reion/signal/history.hpp"

namespace reion {

/// Chooses the nodes of a lightcone that are ionized as whole boxes (the anchors), and estimates
/// the mean neutral fraction and the calibration of the others from them.
///
/// It anchors both sides of each milestone and both ends of reionization, and then any node where
/// interpolations of different order disagree.
class Survey {
 public:
  /// For each node, lowest redshift first.
  Survey(std::vector<double> redshifts, std::vector<double> photons_per_baryon);

  /// The node to anchor next, or nothing once the rest can be estimated.
  [[nodiscard]] std::optional<Index> next() const;
  void record(Index node, double mean_x_hi, Calibration calibration);

  [[nodiscard]] bool is_anchor(Index node) const { return anchors_.contains(node); }

  struct Estimate {
    /// Exactly 0 if the box is wholly ionized.
    double mean_x_hi = 1;
    Calibration calibration;
    /// The likely error in the neutral fraction, of the mean or from the calibration.
    double error = 0;
  };
  [[nodiscard]] Estimate estimate(Index node) const;

 private:
  struct Anchor {
    double mean_x_hi;
    Calibration calibration;
  };
  /// Anchors, in the order in which an interpolation should take them.
  using Stencil = std::vector<Index>;

  [[nodiscard]] bool has_begun(Index node) const;
  [[nodiscard]] std::optional<Index> anchor_above(Index node) const;
  [[nodiscard]] std::optional<Index> anchor_below(Index node) const;
  template <class Accept>
  [[nodiscard]] Stencil stencil(Index node, const Accept& accept) const;
  template <class Value>
  [[nodiscard]] double interpolate(Index node, const Stencil& stencil, std::size_t points,
                                   const Value& value) const;
  [[nodiscard]] double neutral_fraction(Index node, const Stencil& stencil,
                                        std::size_t points) const;
  void estimate_calibration(Index node, Index above, Estimate& estimate) const;

  std::vector<double> redshifts_;
  std::vector<double> photons_;
  std::map<Index, Anchor> anchors_;
};

}  // namespace reion

#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

/// The redshifts at which 25%, 50% and 75% of the volume is ionized; empty if it never is within
/// the redshifts that were simulated.
struct Milestones {
  std::optional<double> z25;
  std::optional<double> z50;
  std::optional<double> z75;

  /// The duration of reionization, z25 - z75.
  [[nodiscard]] std::optional<double> delta_z() const {
    return z25 && z75 ? std::optional(*z25 - *z75) : std::nullopt;
  }

  /// All four, under the names that files and reports use.
  [[nodiscard]] std::array<std::pair<const char*, std::optional<double>>, 4> named() const {
    return {{{"z25", z25}, {"z50", z50}, {"z75", z75}, {"delta_z", delta_z()}}};
  }
};

/// The volume-averaged neutral fraction against redshift, lowest redshift first.
struct History {
  std::vector<double> redshift;
  std::vector<double> mean_x_hi;

  /// The node just after the ionized fraction first rises to `ionized`.
  [[nodiscard]] std::optional<Index> node_after(double ionized) const;
  /// Where it does so, linear in z between the nodes.
  [[nodiscard]] std::optional<double> redshift_at(double ionized) const;

  [[nodiscard]] Milestones milestones() const {
    return {.z25 = redshift_at(0.25), .z50 = redshift_at(0.5), .z75 = redshift_at(0.75)};
  }
};

/// The history of a box whose cells are ionized at `z_re`, at rising `redshifts`.
template <Real T>
[[nodiscard]] History history_of(View<const T> z_re, std::vector<double> redshifts,
                                 Workspace& workspace);

/// The exact milestones of such a box, which are quantiles of `z_re`.
template <Real T>
[[nodiscard]] Milestones milestones_of(View<const T> z_re, Workspace& workspace);

}  // namespace reion

#pragma once

/// Spending photons on the gas nearest to their sources. Both count in units of a mean cell's
/// atoms, and every view is contiguous.

#include <functional>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

template <Real T>
struct Budget {
  Box box;
  /// Times `amplitude`. In all they are fewer than the demand.
  View<const T> photons;
  double amplitude = 1;
  /// What each cell needs to end fully ionized; never 0 unless it is and stays so.
  View<const T> demand;
  /// Output: the share of each cell's demand that is not met.
  View<T> unmet;
  /// How many of the photons that a source has emitted pass its front. Empty for none.
  std::function<double(double)> hard_photons;
  /// Output, if there are hard photons: where they enter the neutral gas.
  View<T> arrivals;
};

/// Each cell first uses its own photons. The surplus travels, and as it does, sources whose bubbles
/// have met are merged, so the work is proportional to the number of cells.
template <Real T>
void spend_merged(const Budget<T>& budget, Workspace& workspace);

/// GRIZZLY's steps: a bubble for each source, a refund for overlaps, and regrowth by turns.
template <Real T>
void spend_source_by_source(const Budget<T>& budget, Workspace& workspace);

}  // namespace reion

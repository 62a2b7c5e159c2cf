#pragma once

#include <cmath>
#include <limits>

#include "reion/statistics/region.hpp"

namespace reion {

/// A threshold, in the precision of the field.
template <Real T>
class CellTest {
 public:
  explicit CellTest(const Threshold& threshold)
      : sign_(threshold.side == Side::at_or_above ? 1 : -1),
        least_(sign_ * static_cast<T>(threshold.value)) {}

  [[nodiscard]] constexpr bool passes(T value) const { return sign_ * value >= least_; }
  [[nodiscard]] static constexpr bool usable(T value) {
    return std::abs(value) <= std::numeric_limits<T>::max();
  }

 private:
  T sign_;
  T least_;
};

namespace gpu {

/// Packs the cells of `field` that pass into `words`, and counts each row's into `counts`. Both are
/// in the host's memory. Returns whether every value was usable.
template <Real T>
[[nodiscard]] bool pack_cells(View<const T> field, CellTest<T> test, Region::Word* words,
                              Index* counts, const Workspace& workspace);

}  // namespace gpu
}  // namespace reion

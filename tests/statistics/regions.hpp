#pragma once

#include "reion/statistics/region.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

namespace reion::test {

/// A box whose cells are cubes of `cell_mpc`.
inline Box box_with_cells(const Shape& cells, double cell_mpc = 1) {
  Box box{.cells = cells};
  for (int axis = 0; axis < 3; ++axis) {
    box.length_mpc[axis] = cell_mpc * static_cast<double>(cells[axis]);
  }
  return box;
}

template <class Holds>
Region region_where(const Box& box, const Holds& holds) {
  Workspace workspace(1);
  return {field_of<float>(box.cells, holds), box, {}, workspace};
}

/// Takes each cell with probability `share`.
inline Region random_region(const Box& box, double share, std::uint64_t seed) {
  RandomStream random(seed);
  return region_where(box, [&](Index, Index, Index) { return random.uniform() < share; });
}

/// The cases of one kind; there is at least one.
inline std::vector<Json> cases_of(const Oracle& oracle, const std::string& kind) {
  std::vector<Json> found;
  std::ranges::copy_if(oracle.cases.at("cases"), std::back_inserter(found),
                       [&](const Json& entry) { return entry.at("kind") == kind; });
  REQUIRE(!found.empty());
  return found;
}

}  // namespace reion::test

#include "picture/panels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "reion/core/grid.hpp"

namespace reion::picture {

Panel panel_of(View<const float> slice, std::string title, std::string units) {
  std::vector<float> values(slice.size());
  copy(slice, View(values.data(), slice.shape()), Workspace(1));
  std::ranges::sort(values);
  const std::size_t outliers = values.size() / 1000;
  return {.slice = slice,
          .title = std::move(title),
          .low = values[outliers],
          .high = values[values.size() - 1 - outliers],
          .units = std::move(units)};
}

void add_redshift_ticks(Panel& panel, const std::vector<double>& redshifts) {
  panel.tick_title = "redshift";
  for (auto z = static_cast<int>(std::ceil(redshifts.front())); z <= redshifts.back(); ++z) {
    const auto slice = std::ranges::lower_bound(redshifts, z) - redshifts.begin();
    panel.ticks.push_back({.cell = static_cast<double>(slice) + 0.5, .label = join(z)});
  }
}

void add_distance_ticks(Panel& panel, const Box& box, int axis) {
  const double step = std::pow(10, std::floor(std::log10(box.length_mpc[axis] / 2)));
  panel.tick_title = "Mpc";
  for (int n = 0; n * step <= box.length_mpc[axis]; ++n) {
    panel.ticks.push_back({.cell = n * step / box.cell_mpc(axis), .label = join(n * step)});
  }
}

}  // namespace reion::picture

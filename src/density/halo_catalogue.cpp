/// A user's catalogue: the checks of its units, and its place on the grid.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "density/halo_data.hpp"

namespace reion {
namespace {

constexpr double lightest_msun = 1e3;
/// As a share of the box: what single precision, or six printed digits, can move a position by.
constexpr double rounding = 1e-5;
/// The values of h that a user may have left out.
constexpr double least_h = 0.6;
constexpr double greatest_h = 0.8;
constexpr const char* units_option = "--halo-units msun_h,mpc_h";

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double x) {
    low = std::min(low, x);
    high = std::max(high, x);
  }
};

struct Extent {
  Range mass_msun;
  std::array<Range, 3> position_mpc;
};

Extent extent_of(std::span<const Halo> catalogue) {
  Extent extent;
  for (const Halo& halo : catalogue) {
    const Index number = &halo - catalogue.data() + 1;
    require(halo.mass_msun > 0 && std::isfinite(halo.mass_msun), "halo ", number, " has a mass of ",
            halo.mass_msun, " Msun, but it must be positive and finite");
    extent.mass_msun.include(halo.mass_msun);
    for (int axis = 0; axis < 3; ++axis) {
      const double x = halo.position_mpc[axis];
      require(std::isfinite(x), "halo ", number, " has a position of ", x, " along axis ", axis,
              ", but it must be finite");
      extent.position_mpc[axis].include(x);
    }
  }
  return extent;
}

void check_masses(const Range& mass) {
  if (mass.low >= lightest_msun && mass.high <= HaloAbundance::max_mass_msun) return;
  const char* cause = "If they are in units of 1e10 Msun, or count particles, convert them";
  if (mass.low > 4 && mass.high < 17) {
    cause = "If they are logarithms, or in units of 1e10 Msun, convert them";
  } else if (mass.low >= lightest_msun) {
    cause = "If they are in grams or kilograms, convert them";
  }
  fail("the halos' masses run from ", mass.low, " to ", mass.high,
       ", but must be in units of Msun, between ", lightest_msun, " and ",
       HaloAbundance::max_mass_msun, ". ", cause);
}

void check_inside(const Range& x, double length_mpc, int axis) {
  const double low = x.low / length_mpc;
  const double high = x.high / length_mpc;
  if (low >= -rounding && high <= 1 + rounding) return;
  std::string cause = "Check their units and box.length_mpc, and wrap them into the box";
  if (high > 30) {
    cause = "If their units are kpc or kpc/h, divide them by 1000";
  } else if (low < -0.05 && low >= -0.5 - rounding && high <= 0.5 + rounding) {
    cause = "If their units are right but the box is centred on 0, add half its length";
  } else if (high > 1.1 && high < 1.02 / least_h) {
    cause = join("The units may be Mpc against Mpc/h: box.length_mpc has no h, and ", units_option,
                 " is only for a table in Mpc/h");
  }
  fail("the halos' positions along axis ", axis, " run from ", x.low, " to ", x.high,
       " Mpc, outside the box of 0 to ", length_mpc, " Mpc. ", cause);
}

/// Whether the halos reach every part of the block between the origin and their farthest positions,
/// as a whole simulation's do and a clump's do not.
bool fills_its_corner(std::span<const Halo> catalogue, const Extent& extent) {
  if (catalogue.size() < 200) return false;
  for (const Range& x : extent.position_mpc) {
    if (x.low > 0.02 * x.high) return false;
  }
  std::array<std::size_t, 64> parts{};
  for (const Halo& halo : catalogue) {
    int part = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = 4 * halo.position_mpc[axis] / extent.position_mpc[axis].high;
      part = 4 * part + std::clamp(static_cast<int>(along), 0, 3);
    }
    ++parts[part];
  }
  // A ball leaves its 8 corners nearly empty; clustering may empty a few parts too.
  const auto sparse = [&](std::size_t halos) { return 8 * halos < catalogue.size() / 64; };
  return std::ranges::count_if(parts, sparse) < 7;
}

void check_not_shrunk(std::span<const Halo> catalogue, const Extent& extent, const Box& box) {
  Range reach_mpc;
  Range share;
  for (int axis = 0; axis < 3; ++axis) {
    reach_mpc.include(extent.position_mpc[axis].high);
    share.include(extent.position_mpc[axis].high / box.length_mpc[axis]);
  }
  const bool box_units = reach_mpc.low > 0.97 && reach_mpc.high <= 1 + rounding;
  const bool per_h = share.low > 0.99 * least_h && share.low > 0.97 * share.high;
  if (share.high > greatest_h + rounding || !(box_units || per_h)) return;
  if (!fills_its_corner(catalogue, extent)) return;
  fail("the halos' positions fill only a corner of the box, up to ", reach_mpc.high, " Mpc or ",
       share.high, " of each side. ",
       box_units ? "If they are in units of the box, multiply them by its length in Mpc"
                 : join("If their units are Mpc/h, divide them by h, as ", units_option, " does"));
}

Index cell_of(const Halo& halo, const Box& box) {
  Index cell = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = box.length_mpc[axis];
    const Index cells = box.cells[axis];
    double x = halo.position_mpc[axis];
    if (x < 0 || x >= length) x -= std::copysign(length, x);
    const auto along = static_cast<Index>(x * static_cast<double>(cells) / length);
    cell = cell * cells + std::min(along, cells - 1);
  }
  return cell;
}

/// Sorts by cell and then by mass: first into buckets of a few halos, and then within each.
Halos::Data sorted_on_grid(std::span<const Halo> catalogue, const Box& box) {
  int shift = 0;
  while ((box.size() >> shift) > std::ssize(catalogue)) ++shift;
  std::vector<Index, Allocator<Index>> cells(catalogue.size());
  std::ranges::transform(catalogue, cells.begin(),
                         [&](const Halo& halo) { return cell_of(halo, box); });
  std::vector<Index, Allocator<Index>> starts((box.size() >> shift) + 2);
  for (const Index cell : cells) ++starts[cell >> shift];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Halos::Data data;
  data.singles.resize(catalogue.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    data.singles[--starts[cells[at] >> shift]] = {cells[at], catalogue[at].mass_msun};
  }
  for (std::size_t bucket = 0; bucket + 1 < starts.size(); ++bucket) {
    std::sort(data.singles.begin() + starts[bucket], data.singles.begin() + starts[bucket + 1]);
  }
  return data;
}

}  // namespace

Halos::Halos(const Box& box, std::span<const Halo> catalogue) : box_(box) {
  box.validate();
  if (!catalogue.empty()) {
    const Extent extent = extent_of(catalogue);
    check_masses(extent.mass_msun);
    for (int axis = 0; axis < 3; ++axis) {
      check_inside(extent.position_mpc[axis], box.length_mpc[axis], axis);
    }
    check_not_shrunk(catalogue, extent, box);
  }
  data_ = std::make_shared<const Data>(sorted_on_grid(catalogue, box));
}

}  // namespace reion

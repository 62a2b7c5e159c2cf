#include <algorithm>
#include <cmath>

#include "reion/core/error.hpp"
#include "reion/ionization/profile/solver.hpp"

namespace reion {
namespace {

double middle(const std::vector<double>& outer, std::size_t shell) {
  return ((shell > 0 ? outer[shell - 1] : 0) + outer[shell]) / 2;
}

void require_column(const Profile& profile, std::span<const double> column) {
  require(!column.empty() && column.size() == profile.outer_radius_mpc.size(),
          "a column of the profile has ", column.size(), " values for ",
          profile.outer_radius_mpc.size(), " shells, but needs one for each, and at least one");
}

}  // namespace

double Profile::value_at(std::span<const double> column, double radius_mpc) const {
  require_column(*this, column);
  require(radius_mpc >= 0, "radius_mpc is ", radius_mpc, ", but must be 0 or more");
  std::size_t above =
      std::ranges::lower_bound(outer_radius_mpc, radius_mpc) - outer_radius_mpc.begin();
  if (above < column.size() && middle(outer_radius_mpc, above) < radius_mpc) ++above;
  if (above == 0) return column.front();
  if (above == column.size()) return column.back();
  const double from = middle(outer_radius_mpc, above - 1);
  return std::lerp(column[above - 1], column[above],
                   (radius_mpc - from) / (middle(outer_radius_mpc, above) - from));
}

double Profile::front_mpc(std::span<const double> column) const {
  require_column(*this, column);
  const std::size_t below =
      std::ranges::find_if(column, [](double x) { return x < 0.5; }) - column.begin();
  if (below == 0) return 0;
  if (below == column.size()) return outer_radius_mpc.back();
  return std::lerp(middle(outer_radius_mpc, below - 1), middle(outer_radius_mpc, below),
                   (column[below - 1] - 0.5) / (column[below - 1] - column[below]));
}

void Profile::validate() const {
  for (const auto* column : {&x_hii, &x_heii, &x_heiii, &temperature_k}) {
    require_column(*this, *column);
  }
  require_between("helium_per_hydrogen", helium_per_hydrogen, 0, 1);
  double inner = 0;
  for (std::size_t i = 0; i < outer_radius_mpc.size(); ++i) {
    require_between("a shell's outer_radius_mpc", outer_radius_mpc[i], 1e-50, 1e50);
    require(outer_radius_mpc[i] > inner, "the radii of shells must rise, but ", outer_radius_mpc[i],
            " follows ", inner);
    inner = outer_radius_mpc[i];
    require_between("x_hii", x_hii[i], 0, 1);
    require_between("x_heii", x_heii[i], 0, 1);
    require_between("x_heiii", x_heiii[i], 0, 1);
    require_between("temperature_k", temperature_k[i], 1e-50, 1e50);
  }
}

}  // namespace reion

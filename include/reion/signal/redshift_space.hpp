#pragma once

#include <cstdint>
#include <span>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// How peculiar velocities enter the brightness. The first two describe the same effect, so there
/// is no way to ask for both.
enum class RedshiftSpace : std::uint8_t {
  /// Divides by 1 + (∂v/∂r) / H, and leaves the cells where they are.
  velocity_gradient,
  /// Moves the gas to where it appears.
  cell_moving,
  none,
};

/// Their names in configurations and files, in order.
inline constexpr std::array redshift_space_names{"velocity_gradient", "cell_moving", "none"};

[[nodiscard]] constexpr const char* name_of(RedshiftSpace treatment) {
  return redshift_space_names[static_cast<std::size_t>(treatment)];
}

/// Your word that a brightness has had neither treatment yet.
template <Real T>
struct RealSpace {
  explicit RealSpace(View<const T> field) : cells(field) {}

  View<const T> cells;
};

template <StridedArray A>
RealSpace(const A&) -> RealSpace<ValueOf<A>>;

enum class VelocityUnit : std::uint8_t {
  /// A comoving dx/dt, as 21cmFAST stores it.
  mpc_per_s,
  /// A proper peculiar velocity.
  km_per_s,
};

/// One `unit` at redshift `z`, as a comoving dx/dt in Mpc/s.
[[nodiscard]] constexpr double in_mpc_per_s(VelocityUnit unit, double z) {
  return unit == VelocityUnit::mpc_per_s ? 1 : (1 + z) / 3.0856775814913673e19;
}

/// The velocity along the line of sight, positive towards rising indices.
template <Real T>
struct Velocity {
  View<const T> cells;
  VelocityUnit unit = VelocityUnit::mpc_per_s;
  int line_of_sight = 2;
};

/// Refuses a velocity that is not finite, or is faster than light, as one in the wrong unit is.
template <Real T>
void require_velocity(const Velocity<T>& velocity, const Box& box, double z, Workspace& workspace);

/// Moves a field into redshift space (Mao et al. 2012). Each cell face moves by the mean v/H of the
/// two cells that share it, and each cell's content spreads evenly between its moved faces. Every
/// line of sight keeps its sum.
///
/// One redshift means a periodic box. One for each slice means a lightcone, whose two ends stay
/// put. `moved` may be the field itself.
template <Real T>
void move_cells(const RealSpace<T>& field, const std::type_identity_t<Velocity<T>>& velocity,
                const Box& box, const Cosmology& cosmology, std::span<const double> redshifts,
                ViewOf<T> moved, Workspace& workspace);

}  // namespace reion

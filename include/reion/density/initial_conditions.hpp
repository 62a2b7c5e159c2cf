#pragma once

#include <cstdint>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// The axis order that puts the line of sight, the last axis, first. In this frame a slab of a
/// lightcone is a run of whole planes.
inline constexpr std::array<int, 3> line_of_sight_first{2, 0, 1};
/// Undoes `line_of_sight_first`.
inline constexpr std::array<int, 3> line_of_sight_last{1, 2, 0};

struct LagrangianOptions {
  /// 1 for the Zel'dovich approximation, 2 for second-order perturbation theory.
  int order = 2;
  /// Points of the linear field per cell and axis. The default needs no fine grid, and matches
  /// the statistics of 21cmFAST's; 3 is that code's own recipe, at 27 times the cost.
  int refinement = 1;

  void validate() const;
};

/// A linear density field and its Lagrangian displacements, from which `perturb` makes the density
/// at any redshift. It never changes, so threads can share it, and copies share their fields. Their
/// memory goes back to the workspace afterwards, ready for the next draw.
template <Real T>
class InitialConditions {
 public:
  /// The particles leave their grid at this redshift.
  static constexpr double start_redshift = 300;

  /// A Gaussian field. A mode depends only on the seed and its whole-number frequencies, so one
  /// seed gives the same large-scale structure at every resolution and in both precisions.
  InitialConditions(const Cosmology& cosmology, const Box& box, std::uint64_t seed,
                    Workspace& workspace, const LagrangianOptions& options = {});

  /// The user's own linear overdensity, extrapolated to z = 0, with `options.refinement` times the
  /// box's cells along each axis. Its mean is ignored. The seed is for its halos.
  InitialConditions(const Cosmology& cosmology, const Box& box, View<const T> linear_density,
                    Workspace& workspace, const LagrangianOptions& options = {},
                    std::uint64_t seed = 1);

  /// What an object holds, and the scratch memory that making it takes besides.
  [[nodiscard]] static double stored_bytes(const Box& box, const LagrangianOptions& options);
  [[nodiscard]] static double scratch_bytes(const Box& box, const LagrangianOptions& options);

  [[nodiscard]] const Cosmology& cosmology() const { return cosmology_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const LagrangianOptions& options() const { return options_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  /// Whether a GPU made the fields, which are then in its memory.
  [[nodiscard]] bool on_gpu() const { return on_gpu_; }

  /// The linear overdensity at z = 0, at one point of each cell's fine grid.
  [[nodiscard]] View<const T> linear_density(const Shape& point = {}) const;

  /// The displacement ψ₁ or ψ₂ along `axis`, without growth factors.
  [[nodiscard]] View<const T> displacement_mpc(int order, int axis) const;

  /// The largest size of any component of ψ₁ or ψ₂.
  [[nodiscard]] double largest_displacement_mpc(int order) const { return largest_.at(order - 1); }

 private:
  InitialConditions(const Cosmology& cosmology, const Box& box, const LagrangianOptions& options,
                    std::uint64_t seed, Workspace& workspace);
  [[nodiscard]] Box fine_box() const;
  [[nodiscard]] View<T> field(Index number) const;
  [[nodiscard]] View<T> density_field(const Shape& point) const;
  template <class Modes>
  void displace(const Modes& linear, Workspace& workspace);

  Cosmology cosmology_;
  Box box_;
  LagrangianOptions options_;
  std::uint64_t seed_;
  bool on_gpu_;
  /// Displacements, then linear densities, each laid out with the line of sight first.
  Scratch<T> fields_;
  std::array<double, 2> largest_{};
};

}  // namespace reion

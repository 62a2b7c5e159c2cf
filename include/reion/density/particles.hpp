#pragma once

/// Cloud-in-cell deposit of an N-body code's particles, straight from its own memory.

#include <array>
#include <cstring>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

/// One `float` or `double` for each particle, in memory that the host owns.
class ParticleColumn {
 public:
  ParticleColumn() = default;

  /// The stride is in bytes: `3 * sizeof(T)` in an N×3 array, and the struct's size in an array of
  /// structs.
  template <Real T>
  ParticleColumn(const T* first, Index stride_bytes = sizeof(T))
      : first_(reinterpret_cast<const char*>(first)),
        stride_bytes_(stride_bytes),
        is_double_(std::same_as<T, double>) {}

  [[nodiscard]] bool empty() const { return first_ == nullptr; }

  [[nodiscard]] double operator[](Index particle) const {
    return is_double_ ? read<double>(particle) : read<float>(particle);
  }

 private:
  template <Real T>
  [[nodiscard]] double read(Index particle) const {
    T value;
    std::memcpy(&value, first_ + particle * stride_bytes_, sizeof(T));
    return value;
  }

  const char* first_ = nullptr;
  Index stride_bytes_ = 0;
  bool is_double_ = false;
};

/// Three columns, from the first of three neighbouring values: x, y and z of the first particle.
template <Real T>
[[nodiscard]] std::array<ParticleColumn, 3> xyz_columns(const T* first,
                                                        Index stride_bytes = 3 * sizeof(T)) {
  if (first == nullptr) return {};
  return {{{first, stride_bytes}, {first + 1, stride_bytes}, {first + 2, stride_bytes}}};
}

struct HostParticles {
  Index count = 0;
  /// Along axes 0, 1 and 2. They are wrapped into the box, from up to one box length outside it.
  std::array<ParticleColumn, 3> position;
  /// In any unit. Without them, all particles weigh the same.
  ParticleColumn mass;
  /// What one unit of position is worth, in comoving Mpc.
  double position_unit_mpc = 1;
};

/// Writes the overdensity δ = ρ/ρ̄ - 1, with any strides, on the CPU. Cell i spans [i, i + 1) cell
/// lengths, so a particle at its centre gives it everything. Mass is conserved, and the result does
/// not depend on the number of threads.
void deposit_particles(const HostParticles& particles, const Box& box, View<float> density,
                       Workspace& workspace);
void deposit_particles(const HostParticles& particles, const Box& box, View<double> density,
                       Workspace& workspace);

/// The particles' velocities along one axis.
struct HostVelocities {
  ParticleColumn along_axis;
  /// What one unit is worth as a comoving dx/dt. A peculiar km/s is (1 + z) / 3.0857e19.
  double unit_mpc_per_s = 1;
};

/// Also writes each cell's mass-weighted velocity, which is 0 where there is no mass.
void deposit_particles(const HostParticles& particles, const HostVelocities& velocities,
                       const Box& box, View<float> density, View<float> velocity_mpc_per_s,
                       Workspace& workspace);
void deposit_particles(const HostParticles& particles, const HostVelocities& velocities,
                       const Box& box, View<double> density, View<double> velocity_mpc_per_s,
                       Workspace& workspace);

}  // namespace reion

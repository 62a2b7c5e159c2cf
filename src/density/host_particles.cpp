/// Particles in any order are sorted by plane, a batch at a time, so that a thread works on two
/// planes that stay in its cache. The sort is stable, so the threads never change a sum's order.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "reion/density/particles.hpp"

namespace reion {
namespace {

/// Sums the mass and, with two `Channels`, the momentum.
template <int Channels>
class CloudInCell {
 public:
  using Load = std::array<double, Channels>;

  CloudInCell(const HostParticles& particles, ParticleColumn velocity, const Box& box,
              Workspace& workspace)
      : particles_(particles), velocity_(velocity), box_(box), workspace_(&workspace) {
    for (int axis = 0; axis < 3; ++axis) {
      cells_per_unit_[axis] = particles.position_unit_mpc / box.cell_mpc(axis);
    }
    // A batch may touch every cache line of the grid, so a larger grid wants larger batches.
    const Index batch = std::min(particles.count, std::max(Index{1} << 20, box.size() / 8));
    workspace.require_memory("depositing particles",
                             box.field_bytes<Load>() + sizeof(Cloud) * static_cast<double>(batch));
    grid_ = workspace.borrow<Load>(box.size());
    const Index plane_size = box.cells[1] * box.cells[2];
    workspace.parallel_for(box.cells[0], [&](Index plane, int) {
      std::fill_n(grid_.get() + plane * plane_size, plane_size, Load{});
    });
    const auto clouds = workspace.borrow<Cloud>(batch);
    for (Index first = 0; first < particles.count; first += batch) {
      const Index count = std::min(batch, particles.count - first);
      add_planes(clouds.get(), sort_by_plane(first, count, clouds.get()));
    }
  }

  [[nodiscard]] View<const Load> grid() const { return {grid_.get(), box_.cells}; }

 private:
  struct Cloud {
    /// In cells from the centre of cell 0, within [0, cells).
    std::array<double, 3> at;
    Load load;
  };

  [[nodiscard]] double coordinate(Index particle, int axis) const {
    const auto cells = static_cast<double>(box_.cells[axis]);
    double at = particles_.position[axis][particle] * cells_per_unit_[axis] - 0.5;
    if (at >= 0 && at < cells) [[likely]] {
      return at;
    }
    require(std::abs(at + 0.5 - cells / 2) <= 1.5 * cells, "particle ", particle, " is at ",
            (at + 0.5) * box_.cell_mpc(axis), " Mpc along axis ", axis,
            ", but must be finite and near the box of 0 to ", box_.length_mpc[axis],
            " Mpc: check the stride and position_unit_mpc");
    at -= cells * std::floor(at / cells);
    return at >= 0 && at < cells ? at : 0;
  }

  [[nodiscard]] Load load(Index particle) const {
    const double mass = particles_.mass.empty() ? 1 : particles_.mass[particle];
    require(mass >= 0 && std::isfinite(mass), "particle ", particle, " has a mass of ", mass,
            ", but it must be finite and not negative");
    if constexpr (Channels == 1) {
      return {mass};
    } else {
      const double velocity = velocity_[particle];
      require(std::isfinite(mass * velocity), "particle ", particle, " has a velocity of ",
              velocity, ", but it must be finite");
      return {mass, mass * velocity};
    }
  }

  /// Returns where each plane's clouds start, and where the last one's end.
  std::vector<Index> sort_by_plane(Index first, Index count, Cloud* clouds) const {
    const Index planes = box_.cells[0];
    const Index parts = workspace_->threads();
    const Index pitch = planes + 16;
    std::vector<Index> next(parts * pitch);
    const auto for_each_particle = [&](const auto& visit) {
      workspace_->parallel_for(parts, [&](Index part, int) {
        const Index last = first + count * (part + 1) / parts;
        for (Index particle = first + count * part / parts; particle < last; ++particle) {
          const double at = coordinate(particle, 0);
          visit(particle, at, next[part * pitch + static_cast<Index>(at)]);
        }
      });
    };
    for_each_particle([](Index, double, Index& size) { ++size; });
    std::vector<Index> starts{0};
    for (Index plane = 0, total = 0; plane < planes; ++plane) {
      for (Index part = 0; part < parts; ++part) {
        total += std::exchange(next[part * pitch + plane], total);
      }
      starts.push_back(total);
    }
    for_each_particle([&](Index particle, double at, Index& slot) {
      clouds[slot++] = {{at, coordinate(particle, 1), coordinate(particle, 2)}, load(particle)};
    });
    return starts;
  }

  void add(const Cloud& cloud) const {
    std::array<std::array<Index, 2>, 3> cells{};
    std::array<std::array<double, 2>, 3> shares{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto cell = static_cast<Index>(cloud.at[axis]);
      const double beyond = cloud.at[axis] - static_cast<double>(cell);
      cells[axis] = {cell, cell + 1 == box_.cells[axis] ? 0 : cell + 1};
      shares[axis] = {1 - beyond, beyond};
    }
    const Load load = cloud.load;
    for (int a = 0; a < 2; ++a) {
      for (int b = 0; b < 2; ++b) {
        Load* row = grid_.get() + (cells[0][a] * box_.cells[1] + cells[1][b]) * box_.cells[2];
        for (int c = 0; c < 2; ++c) {
          const double share = shares[0][a] * shares[1][b] * shares[2][c];
          for (int n = 0; n < Channels; ++n) row[cells[2][c]][n] += share * load[n];
        }
      }
    }
  }

  /// A plane's clouds reach the next plane too, so even and odd planes take turns. The last of an
  /// odd number reaches plane 0, and goes alone.
  void add_planes(const Cloud* clouds, const std::vector<Index>& starts) const {
    const auto add_plane = [&](Index plane) {
      for (Index at = starts[plane]; at < starts[plane + 1]; ++at) add(clouds[at]);
    };
    const Index planes = box_.cells[0];
    for (const Index parity : {0, 1}) {
      workspace_->parallel_for(planes / 2, [&](Index pair, int) { add_plane(2 * pair + parity); });
    }
    if (planes % 2 == 1) add_plane(planes - 1);
  }

  HostParticles particles_;
  ParticleColumn velocity_;
  Box box_;
  Workspace* workspace_;
  std::array<double, 3> cells_per_unit_{};
  Scratch<Load> grid_;
};

/// With one of `Channels`, neither velocity is used.
template <int Channels, Real T>
void deposit_fields(const HostParticles& particles, const HostVelocities& velocities,
                    const Box& box, View<T> density, View<T> velocity, Workspace& workspace) {
  workspace.require_cpu("depositing a host's particles");
  box.validate();
  require(particles.count > 0, "there are ", particles.count,
          " particles, but a density needs at least 1");
  require(std::ranges::none_of(particles.position, &ParticleColumn::empty),
          "the particles need positions along all 3 axes");
  require_positive("the particles' position_unit_mpc", particles.position_unit_mpc);
  require_shape("the density", density.shape(), box.cells);
  if constexpr (Channels == 2) {
    require(!velocities.along_axis.empty(), "the particles' velocities are missing");
    require_positive("the velocities' unit_mpc_per_s", velocities.unit_mpc_per_s);
    require_shape("the velocity", velocity.shape(), box.cells);
  }
  const CloudInCell<Channels> sums(particles, velocities.along_axis, box, workspace);
  const auto grid = sums.grid();

  std::vector<double> plane_masses(box.cells[0]);
  workspace.parallel_for(box.cells[0], [&](Index i, int) {
    plane_masses[i] = std::accumulate(grid.plane(i), grid.plane(i + 1), 0.0,
                                      [](double sum, const auto& load) { return sum + load[0]; });
  });
  const double mass = std::accumulate(plane_masses.begin(), plane_masses.end(), 0.0);
  require_positive("the particles' total mass", mass);
  const double mean = mass / static_cast<double>(box.size());
  workspace.parallel_for(box.cells[0], [&](Index i, int) {
    for (Index j = 0; j < box.cells[1]; ++j) {
      for (Index k = 0; k < box.cells[2]; ++k) {
        const auto& load = grid(i, j, k);
        density(i, j, k) = static_cast<T>(load[0] / mean - 1);
        if constexpr (Channels == 2) {
          velocity(i, j, k) =
              static_cast<T>(load[0] > 0 ? load[1] / load[0] * velocities.unit_mpc_per_s : 0);
        }
      }
    }
  });
}

}  // namespace

void deposit_particles(const HostParticles& particles, const Box& box, View<float> density,
                       Workspace& workspace) {
  deposit_fields<1>(particles, {}, box, density, {}, workspace);
}

void deposit_particles(const HostParticles& particles, const Box& box, View<double> density,
                       Workspace& workspace) {
  deposit_fields<1>(particles, {}, box, density, {}, workspace);
}

void deposit_particles(const HostParticles& particles, const HostVelocities& velocities,
                       const Box& box, View<float> density, View<float> velocity_mpc_per_s,
                       Workspace& workspace) {
  deposit_fields<2>(particles, velocities, box, density, velocity_mpc_per_s, workspace);
}

void deposit_particles(const HostParticles& particles, const HostVelocities& velocities,
                       const Box& box, View<double> density, View<double> velocity_mpc_per_s,
                       Workspace& workspace) {
  deposit_fields<2>(particles, velocities, box, density, velocity_mpc_per_s, workspace);
}

}  // namespace reion

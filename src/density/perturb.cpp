#include "reion/density/perturb.hpp"

#include "density/fine_points.hpp"
#include "density/particles.hpp"
#include "reion/core/grid.hpp"

namespace reion {
namespace {

/// The particles at `point` of every cell's fine grid, with the line of sight first.
template <Real T>
Particles<T> particles_at(const InitialConditions<T>& initial, double redshift,
                          const Shape& point) {
  const Box& box = initial.box();
  const auto [order, refinement] = initial.options();
  const double start = initial.cosmology().growth(InitialConditions<T>::start_redshift);
  const double now = initial.cosmology().growth(redshift);
  const double first_growth = now - start;
  const double second_growth = order == 2 ? 3.0 / 7 * (now * now - start * start) : 0;

  const double farthest_mpc = first_growth * initial.largest_displacement_mpc(1) +
                              second_growth * initial.largest_displacement_mpc(order);

  // With no fine grid, a particle stands for the 27 that 21cmFAST moves together.
  Particles<T> particles{.cells = box.permuted(line_of_sight_first).cells,
                         .linear_density = initial.linear_density(point).data(),
                         .growth = static_cast<T>(start),
                         .mass = static_cast<T>(std::pow(refinement, -3)),
                         .spread = refinement == 1 ? T{1} / 3 : 0};
  for (int turned = 0; turned < 3; ++turned) {
    const int axis = line_of_sight_first[turned];
    const double cell = box.cell_mpc(axis);
    require(farthest_mpc / cell <= static_cast<double>(std::max<Index>(box.cells[axis], 256)),
            "particles move by up to ", farthest_mpc,
            " Mpc, which is more than the whole box: the linear density is too strong");
    const double offset = (static_cast<double>(point[axis]) + 0.5) / refinement - 0.5;
    particles.motion[turned] = {.first = initial.displacement_mpc(1, axis).data(),
                                .second = initial.displacement_mpc(order, axis).data(),
                                .first_scale = static_cast<T>(first_growth / cell),
                                .second_scale = static_cast<T>(second_growth / cell),
                                .offset = static_cast<T>(offset),
                                .farthest = std::abs(offset) + farthest_mpc / cell};
  }
  return particles;
}

}  // namespace

template <Real T>
void perturb(const InitialConditions<T>& initial, double redshift, ViewOf<T> density,
             Workspace& workspace) {
  require_redshift("redshift", redshift);
  require_shape("the density", density.shape(), initial.box().cells);
  require(initial.on_gpu() == workspace.on_gpu(), "the initial conditions were made on the ",
          initial.on_gpu() ? "GPU" : "CPU", ", and must be used there");
  const Index refinement = initial.options().refinement;
  write_contiguous(density.permuted(line_of_sight_first), workspace, [&](View<T> turned) {
    for (const Shape& point : fine_points(refinement)) {
      deposit(particles_at(initial, redshift, point),
              point == Shape{} ? Deposit::start : Deposit::add, turned, workspace);
    }
  });
}

template void perturb(const InitialConditions<float>&, double, ViewOf<float>, Workspace&);
template void perturb(const InitialConditions<double>&, double, ViewOf<double>, Workspace&);

}  // namespace reion

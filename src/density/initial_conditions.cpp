#include "reion/density/initial_conditions.hpp"

#include <algorithm>
#include <cmath>

#include "density/fine_points.hpp"
#include "density/gaussian_field.hpp"
#include "density/operations.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"

namespace reion {
namespace {

int field_count(const LagrangianOptions& options) {
  return 3 * options.order + options.refinement * options.refinement * options.refinement;
}

/// The distance between stored fields. The deposit reads them together, so they start in different
/// cache sets.
Index field_stride(const Box& box) { return round_up(box.size(), 1024) + 144; }

/// One `point` of each cell of a grid that is `refinement` times finer.
template <class T>
View<const T> every_nth(View<T> fine, Index refinement, const Shape& point) {
  Shape shape = fine.shape();
  Shape strides = fine.strides();
  for (int axis = 0; axis < 3; ++axis) {
    shape[axis] /= refinement;
    strides[axis] *= refinement;
  }
  return {&fine(point[0], point[1], point[2]), shape, strides};
}

/// Turns δ, in `field`, into the source of the second-order displacement,
/// Σ_{a<b} (φ_aa φ_bb - φ_ab²) = (δ² - Σ_ab φ_ab²) / 2, where ∇²φ = δ.
template <Real T>
void second_order_source(const Spectrum<T>& linear, View<T> field, Workspace& workspace) {
  const Box& box = linear.box();
  for (int a = 0; a < 3; ++a) {
    for (int b = a; b < 3; ++b) {
      Filter<T> tide{.inverse_laplacian = true};
      tide.multiply_by_wavenumber(box, a);
      tide.multiply_by_wavenumber(box, b);
      const T weight = a == b ? T{0.5} : T{1};
      inverse_transform(linear, tide, {0, box.cells[0]}, workspace, [&](const CellRun<T>& run) {
        for_cells(SubtractTide<T>{run.values, weight, b == 0, field.plane(run.plane) + run.offset},
                  run.count, workspace);
      });
    }
  }
}

}  // namespace

void LagrangianOptions::validate() const {
  require_between("density.order", order, 1, 2);
  require_between("density.refinement", refinement, 1, 8);
}

template <Real T>
double InitialConditions<T>::stored_bytes(const Box& box, const LagrangianOptions& options) {
  return box.field_bytes<T>() * field_count(options);
}

template <Real T>
double InitialConditions<T>::scratch_bytes(const Box& box, const LagrangianOptions& options) {
  // A real field and three arrays of modes, with their padding.
  return box.field_bytes<T>() * std::pow(options.refinement, 3) * 4.3;
}

template <Real T>
InitialConditions<T>::InitialConditions(const Cosmology& cosmology, const Box& box,
                                        const LagrangianOptions& options, std::uint64_t seed,
                                        Workspace& workspace)
    : cosmology_(cosmology),
      box_(box),
      options_(options),
      seed_(seed),
      on_gpu_(workspace.on_gpu()) {
  box.validate();
  options.validate();
  workspace.require_memory("a box of " + to_string(box.cells) + " cells",
                           stored_bytes(box, options) + scratch_bytes(box, options));
  fields_ = workspace.borrow<T>(field_count(options) * field_stride(box));
}

template <Real T>
InitialConditions<T>::InitialConditions(const Cosmology& cosmology, const Box& box,
                                        std::uint64_t seed, Workspace& workspace,
                                        const LagrangianOptions& options)
    : InitialConditions(cosmology, box, options, seed, workspace) {
  displace(gaussian_field<T>(cosmology, fine_box(), seed, workspace), workspace);
}

template <Real T>
InitialConditions<T>::InitialConditions(const Cosmology& cosmology, const Box& box,
                                        View<const T> linear_density, Workspace& workspace,
                                        const LagrangianOptions& options, std::uint64_t seed)
    : InitialConditions(cosmology, box, options, seed, workspace) {
  require_shape("the linear density", linear_density.shape(), fine_box().cells);
  summarise("the linear density", linear_density, workspace);
  const Spectrum<T> linear = forward_transform(linear_density, fine_box(), workspace);
  for_cells(Fill<T>{linear.real_parts().data(), 0}, 2, workspace);
  displace(linear, workspace);
}

template <Real T>
template <class Modes>
void InitialConditions<T>::displace(const Modes& linear, Workspace& workspace) {
  const Box fine = fine_box();
  const Index refinement = options_.refinement;
  const ScratchField<T> scratch(fine.cells, workspace);
  const View<T> real = scratch.view();

  // ψ = i k source / k², averaged over the sphere of one cell's volume.
  const Filter<T> smoothing = Filter<T>::top_hat(fine, box_.cell_radius_mpc());
  const auto store_displacements = [&](int order, const Spectrum<T>& source) {
    for (int axis = 0; axis < 3; ++axis) {
      Filter<T> filter{.inverse_laplacian = true, .imaginary = true, .radial = smoothing.radial};
      filter.multiply_by_wavenumber(fine, axis);
      inverse_transform(source, filter, real, workspace);
      const View<T> stored = field(3 * (order - 1) + axis);
      copy(every_nth(real, refinement, {}), stored, workspace);
      const FieldSummary range = summarise<T>("the displacement", stored, workspace);
      largest_[order - 1] = std::max({largest_[order - 1], range.max, -range.min});
    }
  };
  store_displacements(1, linear);

  inverse_transform(linear, {}, real, workspace);
  for (const Shape& point : fine_points(refinement)) {
    copy(every_nth(real, refinement, point), density_field(point), workspace);
  }

  if (options_.order == 2) {
    second_order_source(linear, real, workspace);
    store_displacements(2, forward_transform<T>(real, fine, workspace));
  }
  // Other workspaces, on other streams, may now read the fields.
  workspace.synchronize();
}

template <Real T>
Box InitialConditions<T>::fine_box() const {
  Box fine = box_;
  for (Index& side : fine.cells) side *= options_.refinement;
  return fine;
}

template <Real T>
View<T> InitialConditions<T>::field(Index number) const {
  const View<T> stored(fields_.get() + number * field_stride(box_),
                       box_.permuted(line_of_sight_first).cells);
  return stored.permuted(line_of_sight_last);
}

template <Real T>
View<T> InitialConditions<T>::density_field(const Shape& point) const {
  Index number = 0;
  for (const Index along : point) {
    require(along >= 0 && along < options_.refinement, "a cell has no fine point ", along);
    number = number * options_.refinement + along;
  }
  return field(Index{3} * options_.order + number);
}

template <Real T>
View<const T> InitialConditions<T>::linear_density(const Shape& point) const {
  return density_field(point);
}

template <Real T>
View<const T> InitialConditions<T>::displacement_mpc(int order, int axis) const {
  require_between("the displacement's order", order, 1, options_.order);
  require_between("the axis", axis, 0, 2);
  return field(3 * (order - 1) + axis);
}

template class InitialConditions<float>;
template class InitialConditions<double>;

}  // namespace reion

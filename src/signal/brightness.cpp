#include "reion/signal/brightness.hpp"

#include <cmath>

#include "core/dispatch.hpp"
#include "reion/density/velocity.hpp"
#include "reion/ionization/profile/gas.hpp"
#include "signal/operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "signal/brightness.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

template <Real T>
void brightness_loop(const Shine<T>& operation, Index count, const Workspace& workspace) {
  for_cells(operation, count, workspace);
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

/// `stream_gradient(planes, sink)` hands (∂v/∂r) / H to the sink.
template <Real T, class Stream>
void shine(Snapshot<T>& snapshot, Index first_plane, View<const T> neutral_fraction,
           View<T> brightness_mk, const Stream& stream_gradient) {
  const Shape& cells = snapshot.box().cells;
  const Planes planes{.first = first_plane, .count = brightness_mk.shape()[0]};
  require_shape("the brightness", brightness_mk.shape(), {planes.count, cells[1], cells[2]});
  require_shape("the neutral fraction", neutral_fraction.shape(), brightness_mk.shape());
  const Contiguous<T> neutral(neutral_fraction, snapshot.workspace());

  const auto mean =
      static_cast<T>(neutral_brightness_mk(snapshot.cosmology(), snapshot.redshift()));
  write_contiguous(brightness_mk, snapshot.workspace(), [&](View<T> out) {
    stream_gradient(planes, [&](const CellRun<T>& run) {
      const Shine<T> operation{
          mean, neutral.view().plane(run.plane) + run.offset,
          snapshot.density().plane(wrap(first_plane + run.plane, cells[0])) + run.offset,
          run.values, out.plane(run.plane) + run.offset};
      REION_DISPATCH(brightness_loop<T>, operation, run.count, snapshot.workspace());
    });
  });
}

template <Real T>
void shine_in_real_space(Snapshot<T>& snapshot, Index first_plane, View<const T> neutral_fraction,
                         View<T> brightness_mk) {
  Workspace& workspace = snapshot.workspace();
  shine(snapshot, first_plane, neutral_fraction, brightness_mk,
        [&](Planes planes, const CellSink<T>& sink) {
          const ScratchField<T> zeros(brightness_mk.shape(), workspace);
          fill(zeros.view(), 0, workspace);
          for_each_run(snapshot.box().cells, planes, workspace, [&](Index plane, Index count) {
            sink({plane, 0, count, zeros.view().plane(plane)});
          });
        });
}

/// Extends a filter that gives a velocity along `axis` to one that gives (∂v/∂r) / H.
template <Real T>
Filter<T> gradient_of(Filter<T> velocity, const Snapshot<T>& snapshot, int axis) {
  velocity.scale /= snapshot.cosmology().hubble_per_s(snapshot.redshift());
  velocity.differentiate(snapshot.box(), axis);
  return velocity;
}

}  // namespace

double neutral_brightness_mk(const Cosmology& cosmology, double z) {
  const CosmologyParameters& p = cosmology.parameters();
  const double h2 = p.h * p.h;
  return 27 * (p.omega_b * h2 / 0.023) * std::sqrt(0.15 / (p.omega_m * h2) * (1 + z) / 10);
}

template <Real T>
void emitting_fraction(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                       ViewOf<const T> spin_temperature_k, ViewOf<T> emitting) {
  Workspace& workspace = snapshot.workspace();
  workspace.require_cpu("a spin temperature");
  const Shape& cells = snapshot.box().cells;
  require_shape("the neutral fraction", neutral_fraction.shape(), cells);
  require_shape("the spin temperature", spin_temperature_k.shape(), cells);
  require_shape("the emitting fraction", emitting.shape(), cells);
  require_positive("the lowest spin temperature",
                   summarise("the spin temperature", spin_temperature_k, workspace).min);
  const auto cmb_k = static_cast<T>(cmb_temperature_k(snapshot.redshift()));
  workspace.parallel_for(cells[0], [&](Index i, int) {
    for (Index j = 0; j < cells[1]; ++j) {
      for (Index k = 0; k < cells[2]; ++k) {
        emitting(i, j, k) = neutral_fraction(i, j, k) * (1 - cmb_k / spin_temperature_k(i, j, k));
      }
    }
  });
}

template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            ViewOf<T> brightness_mk, const BrightnessOptions& options) {
  const int axis = options.line_of_sight;
  switch (options.redshift_space) {
    case RedshiftSpace::none:
      return shine_in_real_space(snapshot, options.first_plane, neutral_fraction, brightness_mk);
    case RedshiftSpace::velocity_gradient:
      return shine(snapshot, options.first_plane, neutral_fraction, brightness_mk,
                   [&](Planes planes, const CellSink<T>& sink) {
                     inverse_transform(snapshot.spectrum(),
                                       gradient_of(velocity_filter(snapshot, axis), snapshot, axis),
                                       planes, snapshot.workspace(), sink);
                   });
    case RedshiftSpace::cell_moving:
      require(options.first_plane == 0, "cell moving needs the whole box");
      const ScratchField<T> velocity(snapshot.box().cells, snapshot.workspace());
      velocity_mpc_per_s(snapshot, axis, velocity.view());
      return brightness_temperature(snapshot, neutral_fraction,
                                    {velocity.view(), VelocityUnit::mpc_per_s, axis}, brightness_mk,
                                    options.redshift_space);
  }
}

template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            const std::type_identity_t<Velocity<T>>& velocity,
                            ViewOf<T> brightness_mk, RedshiftSpace redshift_space) {
  Workspace& workspace = snapshot.workspace();
  const Box& box = snapshot.box();
  const double z = snapshot.redshift();
  if (redshift_space == RedshiftSpace::velocity_gradient) {
    require_velocity(velocity, box, z, workspace);
    return shine(snapshot, 0, neutral_fraction, brightness_mk,
                 [&](Planes planes, const CellSink<T>& sink) {
                   inverse_transform(forward_transform(velocity.cells, box, workspace),
                                     gradient_of({.scale = in_mpc_per_s(velocity.unit, z)},
                                                 snapshot, velocity.line_of_sight),
                                     planes, workspace, sink);
                 });
  }
  shine_in_real_space(snapshot, 0, neutral_fraction, brightness_mk);
  if (redshift_space == RedshiftSpace::cell_moving) {
    move_cells(RealSpace<T>(brightness_mk), velocity, box, snapshot.cosmology(), {&z, 1},
               brightness_mk, workspace);
  }
}

#define REION_INSTANTIATE(T)                                                                  \
  template void emitting_fraction(Snapshot<T>&, ViewOf<const T>, ViewOf<const T>, ViewOf<T>); \
  template void brightness_temperature(Snapshot<T>&, ViewOf<const T>, ViewOf<T>,              \
                                       const BrightnessOptions&);                             \
  template void brightness_temperature(Snapshot<T>&, ViewOf<const T>,                         \
                                       const std::type_identity_t<Velocity<T>>&, ViewOf<T>,   \
                                       RedshiftSpace);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif

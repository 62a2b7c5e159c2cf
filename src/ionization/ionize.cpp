#include "reion/ionization/ionize.hpp"

#include "reion/ionization/cell_physics.hpp"

namespace reion {

template <Real T>
double checked_mean_neutral_fraction(View<const T> neutral_fraction, Workspace& workspace) {
  const FieldSummary summary = summarise("the neutral fraction", neutral_fraction, workspace);
  require(summary.min >= 0 && summary.max <= 1, "the neutral fraction runs from ", summary.min,
          " to ", summary.max, ", but must lie between 0 and 1");
  return summary.mean;
}

template <Real T>
FieldSummary reionization_redshift(const ModelOf<T>& model, Snapshot<T>& snapshot, ViewOf<T> z_re) {
  require(bool{model.reionization_redshift}, "this model gives no redshift of reionization");
  require_shape("the redshift of reionization", z_re.shape(), snapshot.box().cells);
  model.reionization_redshift(snapshot, z_re);
  return summarise<T>("the redshift of reionization", z_re, snapshot.workspace());
}

template <Real T>
double neutral_at(double redshift, ViewOf<const T> z_re, View<T> neutral_fraction,
                  Workspace& workspace) {
  require_shape("the neutral fraction", neutral_fraction.shape(), z_re.shape());
  const Contiguous<T> times(z_re, workspace);
  write_contiguous(neutral_fraction, workspace, [&](View<T> target) {
    workspace.parallel_for(target.shape()[0], [&](Index plane, int) {
      std::transform(times.view().plane(plane), times.view().plane(plane) + target.plane_size(),
                     target.plane(plane),
                     [z = static_cast<T>(redshift)](T time) { return neutral_until(time, z); });
    });
  });
  return checked_mean_neutral_fraction<T>(neutral_fraction, workspace);
}

template <Real T>
double ionize(const ModelOf<T>& model, Snapshot<T>& snapshot, ViewOf<T> neutral_fraction) {
  require_shape("the neutral fraction", neutral_fraction.shape(), snapshot.box().cells);
  if (model.ionize_box) {
    model.ionize_box(snapshot, neutral_fraction);
    return checked_mean_neutral_fraction<T>(neutral_fraction, snapshot.workspace());
  }
  reionization_redshift(model, snapshot, neutral_fraction);
  return neutral_at(snapshot.redshift(), neutral_fraction, neutral_fraction, snapshot.workspace());
}

#define REION_INSTANTIATE(T)                                                               \
  template double checked_mean_neutral_fraction(View<const T>, Workspace&);                \
  template FieldSummary reionization_redshift(const ModelOf<T>&, Snapshot<T>&, ViewOf<T>); \
  template double neutral_at(double, ViewOf<const T>, View<T>, Workspace&);                \
  template double ionize(const ModelOf<T>&, Snapshot<T>&, ViewOf<T>);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

#include "reion/ionization/ionize.hpp"

#include "ionization/kernels.hpp"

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
  FieldSummary summary;
  write_contiguous(z_re, snapshot.workspace(), [&](View<T> target) {
    model.reionization_redshift(snapshot, target);
    summary = summarise<T>("the redshift of reionization", target, snapshot.workspace());
  });
  return summary;
}

template <Real T>
double neutral_at(double redshift, ViewOf<const T> z_re, View<T> neutral_fraction,
                  Workspace& workspace) {
  require_shape("the neutral fraction", neutral_fraction.shape(), z_re.shape());
  const Contiguous<T> times(z_re, workspace);
  double mean = 0;
  write_contiguous(neutral_fraction, workspace, [&](View<T> target) {
    for_each_run(target.shape(), workspace, [&](Index plane, Index count) {
      for_cells(
          NeutralAt<T>{static_cast<T>(redshift), times.view().plane(plane), target.plane(plane)},
          count, workspace);
    });
    mean = checked_mean_neutral_fraction<T>(target, workspace);
  });
  return mean;
}

template <Real T>
double ionize(const ModelOf<T>& model, Snapshot<T>& snapshot, ViewOf<T> neutral_fraction) {
  require_shape("the neutral fraction", neutral_fraction.shape(), snapshot.box().cells);
  Workspace& workspace = snapshot.workspace();
  double mean = 0;
  write_contiguous(neutral_fraction, workspace, [&](View<T> target) {
    if (model.ionize_box) {
      model.ionize_box(snapshot, target);
      mean = checked_mean_neutral_fraction<T>(target, workspace);
    } else {
      reionization_redshift(model, snapshot, target);
      mean = neutral_at(snapshot.redshift(), target, target, workspace);
    }
  });
  return mean;
}

#define REION_INSTANTIATE(T)                                                               \
  template double checked_mean_neutral_fraction(View<const T>, Workspace&);                \
  template FieldSummary reionization_redshift(const ModelOf<T>&, Snapshot<T>&, ViewOf<T>); \
  template double neutral_at(double, ViewOf<const T>, View<T>, Workspace&);                \
  template double ionize(const ModelOf<T>&, Snapshot<T>&, ViewOf<T>);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

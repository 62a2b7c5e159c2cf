/// The excursion set on a field of photons.

#include "ionization/paint_spheres.hpp"
#include "ionization/transfer/cell_kernels.hpp"
#include "reion/ionization/emission.hpp"
#include "reion/ionization/excursion_set.hpp"

namespace reion::detail {

template <Real T>
void ionize_with_halos(const Emitters& sources, double age_myr, const Rungs& rungs,
                       Snapshot<T>& snapshot, View<T> neutral_fraction) {
  const Box& box = snapshot.box();
  Workspace& workspace = snapshot.workspace();
  require_shape("the neutral fraction", neutral_fraction.shape(), box.cells);
  const T* density = snapshot.density().data();
  const ScratchField<T> excess_field(box.cells, workspace);
  const ScratchField<Mark> marks(box.cells, workspace);
  T* excess = excess_field.view().data();
  Mark* mark = marks.view().data();

  // A sphere is ionized if the mean of its photons less its atoms is positive. One cell can hold
  // far more than the box needs, and the rounding of its transform would drown the rest.
  emit_photons(sources, age_myr, snapshot, excess_field.view());
  const auto plenty = static_cast<T>(2 * box.size());
  for_all_cells(box.cells, workspace, [&](Index i) {
    excess[i] = std::min(excess[i], plenty) - gas_of(density[i]);
    mark[i] = excess[i] >= 0 ? 1 : 0;
  });
  const std::vector<double> radii = filter_radii_mpc(box, rungs.max_radius_mpc);
  FilterSeries<T> filtered(forward_transform<T>(excess_field.view(), box, workspace),
                           {0, box.cells[0]});
  for (std::size_t rung = 0; rung + 1 < radii.size(); ++rung) {
    const Verdict<T> verdict{.threshold = 0, .mark = static_cast<Mark>(radii.size() - rung)};
    filtered.stream(rungs.filter_at<T>(box, radii[rung]), workspace, [&](const CellRun<T>& run) {
      for_cells_fast(
          ApplyVerdict<T>{verdict, run.values, marks.view().plane(run.plane) + run.offset},
          run.count, workspace);
    });
  }
  if (rungs.flagging == Flagging::full_sphere) paint_spheres(marks.view(), {box, radii}, workspace);
  write_contiguous(neutral_fraction, workspace, [&](View<T> out) {
    for_all_cells(box.cells, workspace, [&](Index i) {
      out.data()[i] = mark[i] != 0 ? 0 : -excess[i] / gas_of(density[i]);
    });
  });
}

template void ionize_with_halos(const Emitters&, double, const Rungs&, Snapshot<float>&,
                                View<float>);
template void ionize_with_halos(const Emitters&, double, const Rungs&, Snapshot<double>&,
                                View<double>);

}  // namespace reion::detail

#include <algorithm>
#include <utility>

#include "core/cell_loops.hpp"
#include "core/inverse_passes.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"

namespace reion {

template <Real T>
void FilterSeries<T>::stream(const Filter<T>& filter, Workspace& workspace,
                             const CellSink<T>& sink) {
  const Box& box = spectrum_.box();
  filter.validate(box);
  require(planes_.count >= 0, "the number of planes is ", planes_.count);
  REION_RETURN_ON_GPU(workspace, inverse_transform(spectrum_, filter, planes_, workspace, sink));
  const KeptModes<T> kept(box, filter.max_k_per_mpc, planes_.count, workspace);
  if (filter.is_sharp_cut() && planes_.count <= ShellSums<T>::max_planes) {
    if (!sums_) sums_ = std::make_shared<ShellSums<T>>(spectrum_, planes_, workspace);
    sums_->widen(filter.max_k_per_mpc, kept, workspace);
  } else {
    inverse_sheets(spectrum_, filter, planes_, kept, workspace);
  }
  inverse_planes(kept, box.cells, planes_.count, workspace, sink);
}

template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, ViewOf<T> field,
                       Workspace& workspace, Index first_plane) {
  const Shape& cells = spectrum.box().cells;
  require_shape("the filtered field", field.shape(), {field.shape()[0], cells[1], cells[2]});
  write_contiguous(field, workspace, [&](View<T> target) {
    inverse_transform(spectrum, filter, {first_plane, target.shape()[0]}, workspace,
                      [&](const CellRun<T>& run) {
                        for_cells(CopyCells<T>{run.values, target.plane(run.plane) + run.offset},
                                  run.count, workspace);
                      });
  });
}

template class FilterSeries<float>;
template class FilterSeries<double>;
template void inverse_transform(const Spectrum<float>&, const Filter<float>&, ViewOf<float>,
                                Workspace&, Index);
template void inverse_transform(const Spectrum<double>&, const Filter<double>&, ViewOf<double>,
                                Workspace&, Index);

}  // namespace reion

/// Each thread sums one bin's run of one line of modes, and the lines are then added in order. No
/// atomics are needed, so the sums repeat to the bit.

#include "core/cell_loops.cuh"
#include "statistics/bin_sums.hpp"

namespace reion::gpu {
namespace {

template <Real T>
struct SumRun {
  Box box;
  View<T> first;
  View<T> second;
  const double* edges;
  View<BinSums> runs;

  __device__ void operator()(Index bin, Index k1, Index k2) const {
    const Shape& n = box.cells;
    const double across = box.wavenumber_across_squared(k1, k2);
    const double step = box.fundamental_per_mpc(0);
    const double room = edges[bin] * edges[bin] - across;
    BinSums run;
    // The search starts a little before the bin does.
    for (auto k0 =
             static_cast<Index>(std::clamp(sqrt(std::max(room, 0.0)) / step - 1, 0.0, 1.0 * n[0]));
         k0 <= n[0] / 2; ++k0) {
      const double k = sqrt(across + (k0 * step) * (k0 * step));
      if (k >= edges[bin + 1]) break;
      if (k < edges[bin]) continue;
      run += {.k = twins(k0, n[0]) * k, .modes = 1.0 * twins(k0, n[0])};
      for (int a = 0; a < twins(k0, n[0]); ++a) {
        for (int b = 0; b < twins(k1, n[1]); ++b) {
          const Index i = a == 0 ? k0 : n[0] - k0;
          const Index j = b == 0 ? k1 : n[1] - k1;
          run.power += cross_power(&first(i, j, k2), &second(i, j, k2));
        }
      }
    }
    runs(bin, k1, k2) = on_full_grid(run, k1, k2, n);
  }
};

struct SumSheet {
  View<BinSums> runs;
  View<BinSums> sheets;

  __device__ void operator()(Index bin, Index, Index k2) const {
    BinSums sum;
    for (Index k1 = 0; k1 < runs.shape()[1]; ++k1) sum += runs(bin, k1, k2);
    sheets(bin, 0, k2) = sum;
  }
};

}  // namespace

template <Real T>
std::vector<BinSums> sum_bins(const Spectrum<T>& first, const Spectrum<T>& second,
                              const std::vector<double>& edges, Workspace& workspace) {
  const Index rows = first.box().cells[1] / 2 + 1;
  const Index bins_at_once = std::max<Index>(1, (Index{1} << 22) / (rows * first.sheets()));
  const Scratch<double> device_edges = upload(edges, workspace);
  std::vector<BinSums> totals(edges.size() - 1);
  for (Index done = 0; done < std::ssize(totals); done += bins_at_once) {
    const Index bins = std::min(bins_at_once, std::ssize(totals) - done);
    const ScratchField<BinSums> runs({bins, rows, first.sheets()}, workspace);
    const ScratchField<BinSums> sheets({bins, 1, first.sheets()}, workspace);
    for_grid(SumRun<T>{first.box(), first.real_parts(), second.real_parts(),
                       device_edges.get() + done, runs.view()},
             runs.view().shape(), workspace);
    for_grid(SumSheet{runs.view(), sheets.view()}, sheets.view().shape(), workspace);
    std::vector<BinSums> sums(sheets.view().size());
    transfer(sums.data(), sheets.view().data(), sums.size() * sizeof(BinSums), workspace);
    for (Index i = 0; i < std::ssize(sums); ++i) totals[done + i / first.sheets()] += sums[i];
  }
  return totals;
}

template std::vector<BinSums> sum_bins(const Spectrum<float>&, const Spectrum<float>&,
                                       const std::vector<double>&, Workspace&);
template std::vector<BinSums> sum_bins(const Spectrum<double>&, const Spectrum<double>&,
                                       const std::vector<double>&, Workspace&);

}  // namespace reion::gpu

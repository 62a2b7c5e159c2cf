#include "reion/core/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "core/dispatch.hpp"
#include "core/gpu.hpp"
#include "core/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/grid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {

/// Its `mean` is the sum, which is not finite if any cell is not.
template <Real T>
FieldSummary summarise_run(const T* cells, Index count) {
  // In lanes of its own, since Clang vectorises no reduction to a minimum that may meet a NaN.
  constexpr Index lanes = 64;
  std::array<T, lanes> low;
  low.fill(cells[0]);
  std::array high = low;
  std::array<double, lanes> sum{};
  const auto take = [&](const T* block, auto length) {
#pragma omp simd
    for (Index i = 0; i < Index{length}; ++i) {
      low[i] = block[i] < low[i] ? block[i] : low[i];
      high[i] = block[i] > high[i] ? block[i] : high[i];
      sum[i] += block[i];
    }
  };
  const Index whole = count / lanes * lanes;
  for (Index i = 0; i < whole; i += lanes) take(cells + i, std::integral_constant<Index, lanes>{});
  take(cells + whole, count - whole);
  return {.min = std::ranges::min(low),
          .max = std::ranges::max(high),
          .mean = std::reduce(sum.begin(), sum.end())};
}

}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

template <Real T>
FieldSummary summarise_plane(const T* cells, Index count) {
  REION_DISPATCH(summarise_run<T>, cells, count);
}

/// The axes from the slowest in memory to the fastest.
std::array<int, 3> memory_order(const Shape& shape, const Shape& strides) {
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater{}, [&](int axis) {
    return shape[axis] == 1 ? std::numeric_limits<Index>::max() : std::abs(strides[axis]);
  });
  return axes;
}

/// Copies plane `i`, which `from` holds by columns and `to` by rows, through a tile that stays in
/// L1 whatever the strides.
template <Real T>
void transpose_plane(View<const T> from, View<T> to, Index i) {
  constexpr Index height = 16;
  constexpr Index width = 256;
  std::array<std::array<T, height>, width> tile;
  for (Index k0 = 0; k0 < to.shape()[2]; k0 += width) {
    const Index columns = std::min(width, to.shape()[2] - k0);
    for (Index j0 = 0; j0 < to.shape()[1]; j0 += height) {
      const Index rows = std::min(height, to.shape()[1] - j0);
      for (Index k = 0; k < columns; ++k) {
        prefetch(&from(i, j0, k0 + k), 1, height);
        for (Index j = 0; j < rows; ++j) tile[k][j] = from(i, j0 + j, k0 + k);
      }
      for (Index j = 0; j < rows; ++j) {
        prefetch(&to(i, j0 + j, k0), columns, to.strides()[1]);
        for (Index k = 0; k < columns; ++k) to(i, j0 + j, k0 + k) = tile[k][j];
      }
    }
  }
}

template <Real T>
[[noreturn]] void refuse_values(std::string_view name, View<const T> anywhere,
                                const Workspace& workspace) {
  std::vector<T> cells(anywhere.size());
  const View<T> field(cells.data(), anywhere.shape());
  copy(anywhere, field, workspace);
  const auto [n0, n1, n2] = field.shape();
  for (Index cell = 0; cell < field.size(); ++cell) {
    const Index i = cell / (n1 * n2);
    const Index j = cell / n2 % n1;
    const Index k = cell % n2;
    require(std::isfinite(field(i, j, k)), name, " is ",
            std::isnan(field(i, j, k)) ? "NaN" : "infinite", " in cell (", i, ", ", j, ", ", k,
            "), but every cell must be finite");
  }
  fail(name, " has values so large that their sum overflows");
}

/// Copies between the host and a GPU, in one transfer in the order of the host's memory.
template <Real T>
void copy_across(View<const T> from, View<T> to, bool upward, const Workspace& workspace) {
  if constexpr (gpu::built) {
    const std::array axes = memory_order(to.shape(), upward ? from.strides() : to.strides());
    from = from.permuted(axes);
    to = to.permuted(axes);
    std::vector<T> on_host;
    Scratch<T> on_device;
    const auto packed = [&](bool device) {
      if (device) on_device = workspace.borrow<T>(to.size());
      if (!device) on_host.resize(to.size());
      return View<T>(device ? on_device.get() : on_host.data(), to.shape());
    };
    if (!from.is_contiguous()) {
      const View<T> source = packed(!upward);
      copy(from, source, workspace);
      from = source;
    }
    const View<T> target = to.is_contiguous() ? to : packed(upward);
    gpu::transfer(target.data(), from.data(), to.size() * sizeof(T), workspace);
    if (!to.is_contiguous()) copy<T>(target, to, workspace);
  }
}

/// Its `mean` is the sum.
template <Real T>
FieldSummary summarise_cells(View<const T> cells, const Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, summarise_run(cells.data(), cells.size(), workspace));
  std::vector<FieldSummary> planes(cells.shape()[0]);
  workspace.parallel_for(cells.shape()[0], [&](Index i, int) {
    planes[i] = summarise_plane(cells.plane(i), cells.plane_size());
  });
  return std::accumulate(planes.begin(), planes.end(), MergeSummaries::identity, MergeSummaries{});
}

}  // namespace

template <Real T>
void copy(ViewOf<const T> from, View<T> to, const Workspace& workspace) {
  require_shape("the copy", to.shape(), from.shape());
  const bool reached = workspace.reaches(to.data());
  if (reached != workspace.reaches(from.data())) return copy_across(from, to, reached, workspace);
  std::array axes = memory_order(to.shape(), to.strides());
  if (reached) {
    REION_RETURN_ON_GPU(workspace, copy(from.permuted(axes), to.permuted(axes), workspace));
  }
  const int fastest_source = memory_order(from.shape(), from.strides())[2];
  if (axes[0] == fastest_source) std::swap(axes[0], axes[1]);
  const View<const T> source = from.permuted(axes);
  const View<T> target = to.permuted(axes);
  workspace.parallel_for(target.shape()[0], [&](Index i, int) {
    if (axes[1] == fastest_source) return transpose_plane(source, target, i);
    for (Index j = 0; j < target.shape()[1]; ++j) {
      for (Index k = 0; k < target.shape()[2]; ++k) target(i, j, k) = source(i, j, k);
    }
  });
}

template <Real T>
FieldSummary summarise(std::string_view name, View<const T> field, Workspace& workspace) {
  require(field.size() > 0, name, " has no cells");
  const Contiguous<T> ordered(field.permuted(memory_order(field.shape(), field.strides())),
                              workspace);
  FieldSummary total = summarise_cells(ordered.view(), workspace);
  if (!std::isfinite(total.mean)) refuse_values(name, field, workspace);
  total.mean /= static_cast<double>(field.size());
  return total;
}

template void copy(ViewOf<const float>, View<float>, const Workspace&);
template void copy(ViewOf<const double>, View<double>, const Workspace&);
template FieldSummary summarise(std::string_view, View<const float>, Workspace&);
template FieldSummary summarise(std::string_view, View<const double>, Workspace&);

}  // namespace reion
#endif

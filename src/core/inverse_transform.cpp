#include <algorithm>
#include <cstring>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/kept_modes.hpp"
#include "core/prefetch.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/inverse_transform.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// The factors of `filter` that vary along a line, for the line at `k_perp2` = k₁² + k₂².
template <Real T>
void line_factors(const Box& box, const Filter<T>& filter, double k_perp2,
                  T* HWY_RESTRICT factors) {
  const auto n0 = static_cast<int>(box.cells[0]);
  if (filter.radial.empty()) {
    std::fill_n(factors, n0, T{1});
  } else {
    filter.radial.along_line(box, k_perp2, factors);
  }
  if (filter.inverse_laplacian) {
    const auto step = static_cast<T>(box.fundamental_per_mpc(0));
    const auto across = static_cast<T>(k_perp2);
    for (int i = 0; i < n0; ++i) {
      const T k = static_cast<T>(std::min(i, n0 - i)) * step;
      factors[i] /= std::max(across + k * k, std::numeric_limits<T>::min());
    }
    if (k_perp2 == 0) factors[0] = 0;
  }
  if (const T* along = filter.along[0].data(); !filter.along[0].empty()) {
    for (int i = 0; i < n0; ++i) factors[i] *= along[i];
  }
}

/// `to` = `from` × `factors` × `scale`, and × i if `imaginary`. Null `factors` count as 1.
template <Real T>
void scale_modes(const T* from, const T* factors, T scale, bool imaginary, Index count,
                 T* HWY_RESTRICT to) {
  if (factors == nullptr) {
    for (Index i = 0; i < 2 * count; ++i) to[i] = from[i] * scale;
  } else if (imaginary) {
    for (Index i = 0; i < count; ++i) {
      to[2 * i] = from[2 * i + 1] * -(factors[i] * scale);
      to[2 * i + 1] = from[2 * i] * (factors[i] * scale);
    }
  } else {
    for (Index i = 0; i < count; ++i) {
      to[2 * i] = from[2 * i] * (factors[i] * scale);
      to[2 * i + 1] = from[2 * i + 1] * (factors[i] * scale);
    }
  }
}

/// Filters sheet `k2`, transforms it along axis 0, and keeps `planes` of the result.
/// `factors` has room for a line per non-negative k₁, since k₁ and -k₁ share theirs.
template <Real T>
void inverse_sheet(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes, Index k2,
                   const BatchTransform<T>& along0, FftBuffers<T> buffers, T* factors,
                   const KeptModes<T>& kept) {
  const Box& box = spectrum.box();
  const auto [n0, n1, n2] = box.cells;
  const Index pitch = line_pitch(n0);
  const Band band = kept.band(k2);
  const bool varies = !filter.radial.empty() || filter.inverse_laplacian || filter.imaginary ||
                      !filter.along[0].empty();
  const auto factor_along = [&](int axis, Index index) {
    return filter.along[axis].empty() ? T{1} : filter.along[axis][index];
  };
  const T sheet_scale =
      static_cast<T>(filter.scale / static_cast<double>(box.size())) * factor_along(2, k2);

  for (Index first = 0; first < band.count(); first += batch_lines) {
    for (Index n = first; n < std::min(first + batch_lines, band.count()); ++n) {
      const Index k1 = band.index(n, n1);
      const double k_perp2 = box.wavenumber_across_squared(k1, k2);
      T* line_factor = varies ? factors + std::abs(box.frequency(1, k1)) * pitch : nullptr;
      if (varies && n < band.positive) line_factors(box, filter, k_perp2, line_factor);

      const Band inner(box, 0, std::pow(filter.max_k_per_mpc, 2) - k_perp2);
      const Index resume = n0 - inner.negative;
      const T* from = as_reals(spectrum.line(k1, k2));
      prefetch(from, 2 * inner.positive, 2 * batch_lines * pitch);
      prefetch(from + 2 * resume, 2 * inner.negative, 2 * batch_lines * pitch);
      T* to = as_reals(buffers.input + (n - first) * pitch);
      const T scale = sheet_scale * factor_along(1, k1);
      scale_modes(from, line_factor, scale, filter.imaginary, inner.positive, to);
      std::fill(to + 2 * inner.positive, to + 2 * resume, T{0});
      scale_modes(from + 2 * resume, varies ? line_factor + resume : nullptr, scale,
                  filter.imaginary, inner.negative, to + 2 * resume);
      if (k_perp2 == 0) to[0] += static_cast<T>(filter.offset);
    }
    along0(buffers.input, buffers.output);
    std::complex<T>* row = kept.row(k2, 0) + first;
    const Index row_pitch = kept.pitch(k2);
    for (Index plane = 0, x0 = wrap(planes.first, n0); plane < planes.count; ++plane) {
      for (Index line = 0; line < batch_lines; ++line) {
        row[line] = buffers.output[line * pitch + x0];
      }
      row += row_pitch;
      if (++x0 == n0) x0 = 0;
    }
  }
}

/// From mode k₂ of each row, makes modes `plus` = k₂ and `minus` = -k₂ of each pair of rows.
/// Where those are one mode, the rows' imaginary parts are dropped, as a real field requires.
template <Real T>
void merge_pairs(const T* rows, Index pairs, T* plus, T* minus) {
  const hn::CappedTag<T, 2 * batch_lines> d;
  const auto sign = hn::OddEven(hn::Set(d, T{1}), hn::Set(d, T{-1}));
  for (Index i = 0; i < 2 * pairs; i += static_cast<Index>(hn::Lanes(d))) {
    const auto first = hn::Load(d, rows + i);
    const auto second = hn::Reverse2(d, hn::LoadU(d, rows + 2 * pairs + i));
    if (plus == minus) {
      hn::Store(hn::OddEven(second, first), d, plus + i);
    } else {
      hn::Store(hn::MulAdd(sign, second, first), d, plus + i);
      hn::Store(hn::NegMulAdd(sign, first, second), d, minus + i);
    }
  }
}

/// Transforms one plane along axes 1 and 2, and hands it to `sink` a few rows at a time.
/// The rows of `buffers.paired` beyond the cut-off are zero, and stay so.
template <Real T>
void inverse_plane(const KeptModes<T>& kept, const Shape& cells, Index plane,
                   const BatchTransform<T>& along1, const BatchTransform<T>& along2,
                   FftBuffers<T> buffers, const CellSink<T>& sink) {
  const auto [n0, n1, n2] = cells;
  const Index pairs = FftBuffers<T>::pairs(cells);
  const Index pair_pitch = line_pitch(pairs);
  const Index pitch = line_pitch(n1);
  for (Index first = 0; first < kept.sheets(); first += batch_lines) {
    const Index last = std::min(first + batch_lines, kept.sheets());
    for (Index k2 = first; k2 < last; ++k2) {
      const Band band = kept.band(k2);
      const std::complex<T>* row = kept.row(k2, plane);
      if (const Index later = k2 + batch_lines; later < kept.sheets()) {
        prefetch(kept.row(later, plane), kept.band(later).count());
      }
      std::complex<T>* line = std::copy_n(row, band.positive, buffers.input + (k2 - first) * pitch);
      std::fill_n(as_reals(line), 2 * (n1 - band.count()), T{0});
      std::copy_n(row + band.positive, band.negative, line + n1 - band.count());
    }
    along1(buffers.input, buffers.output);
    for (Index k2 = first; k2 < last; ++k2) {
      std::complex<T>* line = buffers.output + (k2 - first) * pitch;
      // The last pair of an odd plane has no second row, and stale values would enter its rounding.
      if (n1 % 2 == 1) line[n1] = 0;
      merge_pairs(as_reals(line), pairs, as_reals(buffers.paired + k2 * pair_pitch),
                  as_reals(buffers.paired + wrap(-k2, n2) * pair_pitch));
    }
  }
  T* HWY_RESTRICT real = as_reals(buffers.input);
  T* HWY_RESTRICT imaginary = real + batch_lines * line_pitch(n2);
  for (Index first = 0; first < pairs; first += batch_lines) {
    along2(buffers.paired + first, buffers.output);
    const Index rows = std::min(batch_lines, pairs - first);
    for (Index row = 0; row < rows; ++row) {
      const T* line = as_reals(buffers.output + row * line_pitch(n2));
#pragma omp simd
      for (Index k = 0; k < n2; ++k) {
        real[row * n2 + k] = line[2 * k];
        imaginary[row * n2 + k] = line[2 * k + 1];
      }
    }
    sink({plane, first * n2, rows * n2, real});
    sink({plane, (pairs + first) * n2, std::min(rows, n1 - pairs - first) * n2, imaginary});
  }
}

template <Real T>
void inverse(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
             Workspace& workspace, const CellSink<T>& sink) {
  const Shape& n = spectrum.box().cells;
  const KeptModes<T> kept(spectrum.box(), filter.max_k_per_mpc, planes.count, workspace);
  const auto plan = [&](Index length, BatchLayout input) -> auto& {
    return workspace.plans().get<T>({length, +1, input, BatchLayout::rows(length)});
  };
  const auto& along0 = plan(n[0], BatchLayout::rows(n[0]));
  const auto& along1 = plan(n[1], BatchLayout::rows(n[1]));
  const auto& along2 = plan(n[2], BatchLayout::columns(line_pitch(FftBuffers<T>::pairs(n))));

  ThreadScratch<std::complex<T>> buffers(FftBuffers<T>::size(n), workspace);
  ThreadScratch<T> factors((n[1] / 2 + 1) * line_pitch(n[0]), workspace);
  workspace.parallel_for(kept.sheets(), [&](Index k2, int thread) {
    inverse_sheet<T>(spectrum, filter, planes, k2, along0, {buffers[thread], n}, factors[thread],
                     kept);
  });
  workspace.parallel_for(planes.count, [&](Index plane, int thread) {
    inverse_plane<T>(kept, n, plane, along1, along2, {buffers[thread], n}, sink);
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                       Workspace& workspace, const CellSink<T>& sink) {
  filter.validate(spectrum.box());
  require(planes.count >= 0, "the number of planes is ", planes.count);
  REION_DISPATCH(inverse<T>, spectrum, filter, planes, workspace, sink);
}

template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, ViewOf<T> field,
                       Workspace& workspace, Index first_plane) {
  const Shape& cells = spectrum.box().cells;
  require_shape("the filtered field", field.shape(), {field.shape()[0], cells[1], cells[2]});
  write_contiguous(field, workspace, [&](View<T> target) {
    inverse_transform(spectrum, filter, {first_plane, target.shape()[0]}, workspace,
                      [&](const CellRun<T>& run) {
                        std::copy_n(run.values, run.count, target.plane(run.plane) + run.offset);
                      });
  });
}

#define REION_INSTANTIATE(T)                                                                   \
  template void inverse_transform(const Spectrum<T>&, const Filter<T>&, Planes, Workspace&,    \
                                  const CellSink<T>&);                                         \
  template void inverse_transform(const Spectrum<T>&, const Filter<T>&, ViewOf<T>, Workspace&, \
                                  Index);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif

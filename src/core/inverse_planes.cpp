#include <algorithm>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/inverse_passes.hpp"
#include "core/prefetch.hpp"
#include "core/thread_scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/inverse_planes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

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
  const Index n1 = cells[1];
  const Index n2 = cells[2];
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
void all_planes(const KeptModes<T>& kept, const Shape& n, Index planes, Workspace& workspace,
                const CellSink<T>& sink) {
  const auto plan = [&](Index length, BatchLayout input) -> auto& {
    return workspace.plans().get<T>({length, +1, input, BatchLayout::rows(length)});
  };
  const auto& along1 = plan(n[1], BatchLayout::rows(n[1]));
  const auto& along2 = plan(n[2], BatchLayout::columns(line_pitch(FftBuffers<T>::pairs(n))));
  ThreadScratch<std::complex<T>> buffers(FftBuffers<T>::size(n), workspace);
  workspace.parallel_for(planes, [&](Index plane, int thread) {
    inverse_plane<T>(kept, n, plane, along1, along2, {buffers[thread], n}, sink);
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void inverse_planes(const KeptModes<T>& kept, const Shape& cells, Index planes,
                    Workspace& workspace, const CellSink<T>& sink) {
  REION_DISPATCH(all_planes<T>, kept, cells, planes, workspace, sink);
}

template void inverse_planes(const KeptModes<float>&, const Shape&, Index, Workspace&,
                             const CellSink<float>&);
template void inverse_planes(const KeptModes<double>&, const Shape&, Index, Workspace&,
                             const CellSink<double>&);

}  // namespace reion
#endif

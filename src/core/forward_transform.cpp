#include <algorithm>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/gpu.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/forward_transform.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Separates mode k₂ of each pair of rows, from modes `plus` = k₂ and `minus` = -k₂ of the pair.
template <Real T>
void split_pairs(const T* plus, const T* minus, Index pairs, T* rows) {
  const hn::CappedTag<T, 2 * batch_lines> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const auto half = hn::Set(d, T{0.5});
  const auto half_conjugate = hn::OddEven(hn::Neg(half), half);
  // The first rows go first, because their last vector may spill into the second rows.
  for (Index i = 0; i < 2 * pairs; i += lanes) {
    hn::StoreU(hn::MulAdd(hn::Load(d, minus + i), half_conjugate, hn::Load(d, plus + i) * half), d,
               rows + i);
  }
  for (Index i = 0; i < 2 * pairs; i += lanes) {
    const auto swapped =
        hn::NegMulAdd(hn::Load(d, plus + i), half_conjugate, hn::Load(d, minus + i) * half);
    hn::StoreU(hn::Reverse2(d, swapped), d, rows + 2 * pairs + i);
  }
}

/// Transforms one plane along axes 2 and 1, into row `plane` of every sheet.
template <Real T>
void forward_plane(View<const T> field, Index plane, const BatchTransform<T>& along2,
                   const BatchTransform<T>& along1, FftBuffers<T> buffers, Spectrum<T>& spectrum) {
  const auto [n0, n1, n2] = field.shape();
  const Index pairs = FftBuffers<T>::pairs(field.shape());
  const Index pair_pitch = line_pitch(pairs);
  for (Index first = 0; first < pairs; first += batch_lines) {
    for (Index pair = first; pair < std::min(first + batch_lines, pairs); ++pair) {
      const T* real = &field(plane, pair, 0);
      // The last pair of an odd plane has one row, and repeats it.
      const T* imaginary = pair + pairs < n1 ? real + pairs * n2 : real;
      T* HWY_RESTRICT line = as_reals(buffers.input + (pair - first) * line_pitch(n2));
      for (Index k = 0; k < n2; ++k) {
        line[2 * k] = real[k];
        line[2 * k + 1] = imaginary[k];
      }
    }
    along2(buffers.input, buffers.paired + first);
  }
  const Index pitch = line_pitch(n1);
  for (Index first = 0; first < spectrum.sheets(); first += batch_lines) {
    const Index last = std::min(first + batch_lines, spectrum.sheets());
    for (Index k2 = first; k2 < last; ++k2) {
      split_pairs(as_reals(buffers.paired + k2 * pair_pitch),
                  as_reals(buffers.paired + wrap(-k2, n2) * pair_pitch), pairs,
                  as_reals(buffers.input + (k2 - first) * pitch));
    }
    along1(buffers.input, buffers.output);
    for (Index k2 = first; k2 < last; ++k2) {
      std::copy_n(buffers.output + (k2 - first) * pitch, pitch,
                  spectrum.line(0, k2) + plane * pitch);
    }
  }
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

template <Real T>
void transform_plane(View<const T> field, Index plane, const BatchTransform<T>& along2,
                     const BatchTransform<T>& along1, FftBuffers<T> buffers,
                     Spectrum<T>& spectrum) {
  REION_DISPATCH(forward_plane<T>, field, plane, along2, along1, buffers, spectrum);
}

template <Real T>
void transform_into(View<const T> field, Spectrum<T>& spectrum, Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, forward_transform(field, spectrum, workspace));
  const Shape& n = field.shape();
  const auto plan = [&](Index length, BatchLayout input, BatchLayout output) -> auto& {
    return workspace.plans().get<T>({length, -1, input, output});
  };

  const auto& along2 = plan(n[2], BatchLayout::rows(n[2]),
                            BatchLayout::columns(line_pitch(FftBuffers<T>::pairs(n))));
  const auto& along1 = plan(n[1], BatchLayout::rows(n[1]), BatchLayout::rows(n[1]));
  ThreadScratch<std::complex<T>> buffers(FftBuffers<T>::size(n), workspace);
  workspace.parallel_for(n[0], [&](Index plane, int thread) {
    transform_plane<T>(field, plane, along2, along1, {buffers[thread], n}, spectrum);
  });

  const Index pitch = line_pitch(n[1]);
  const auto& along0 = plan(n[0], BatchLayout::columns(pitch), BatchLayout::rows(n[0]));
  ThreadScratch<std::complex<T>> sheets(n[0] * pitch, workspace);
  workspace.parallel_for(spectrum.sheets(), [&](Index k2, int thread) {
    std::complex<T>* sheet = sheets[thread];
    std::copy_n(spectrum.line(0, k2), n[0] * pitch, sheet);
    for (Index k1 = 0; k1 < n[1]; k1 += batch_lines) along0(sheet + k1, spectrum.line(k1, k2));
  });
}

}  // namespace

template <Real T>
Spectrum<T>::Spectrum(const Box& box, Workspace& workspace) : box_(box) {
  box.validate();
  const auto [n0, n1, n2] = box.cells;
  if (workspace.on_gpu()) {
    strides_ = {n1 * sheets(), sheets(), 1};
    modes_ = workspace.borrow<std::complex<T>>(n0 * strides_[0]);
  } else {
    // A sheet also has room for itself before the last pass, as [plane][k₁].
    strides_ = {
        1, line_pitch(n0),
        line_pitch(std::max(round_up(n1, batch_lines) * line_pitch(n0), n0 * line_pitch(n1)))};
    modes_ = workspace.borrow<std::complex<T>>(sheets() * strides_[2]);
  }
}

template <Real T>
Spectrum<T> forward_transform(View<const T> field, const Box& box, Workspace& workspace) {
  require_shape("the field", field.shape(), box.cells);
  Spectrum<T> spectrum(box, workspace);
  transform_into(Contiguous<T>(field, workspace).view(), spectrum, workspace);
  return spectrum;
}

template class Spectrum<float>;
template class Spectrum<double>;
template Spectrum<float> forward_transform(View<const float>, const Box&, Workspace&);
template Spectrum<double> forward_transform(View<const double>, const Box&, Workspace&);

}  // namespace reion
#endif

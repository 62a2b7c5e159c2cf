#include <algorithm>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/inverse_passes.hpp"
#include "core/prefetch.hpp"
#include "core/thread_scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/inverse_sheets.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

/// The factors of `filter` that vary along a line, for the line at `k1` and `k2`.
template <Real T>
void line_factors(const Box& box, const Filter<T>& filter, Index k1, Index k2,
                  T* HWY_RESTRICT factors) {
  const auto n0 = static_cast<int>(box.cells[0]);
  const double k_perp2 = box.wavenumber_across_squared(k1, k2);
  if (filter.radial.empty()) {
    std::fill_n(factors, n0, T{1});
  } else {
    filter.radial.along_line(k1, k2, factors);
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
      if (varies && n < band.positive) line_factors(box, filter, k1, k2, line_factor);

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
    for (Index done = 0, x0 = wrap(planes.first, n0); done < planes.count;
         done += n0 - x0, x0 = 0) {
      kept.set_batch(k2, first, {done, std::min(n0 - x0, planes.count - done)}, buffers.output + x0,
                     pitch);
    }
  }
}

template <Real T>
void all_sheets(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                const KeptModes<T>& kept, Workspace& workspace) {
  const Shape& n = spectrum.box().cells;
  const auto& along0 =
      workspace.plans().get<T>({n[0], +1, BatchLayout::rows(n[0]), BatchLayout::rows(n[0])});
  ThreadScratch<std::complex<T>> tiles(2 * FftBuffers<T>::tile_size(n), workspace);
  ThreadScratch<T> factors((n[1] / 2 + 1) * line_pitch(n[0]), workspace);
  workspace.parallel_for(kept.sheets(), [&](Index k2, int thread) {
    inverse_sheet<T>(spectrum, filter, planes, k2, along0, {tiles[thread], n}, factors[thread],
                     kept);
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void inverse_sheets(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                    const KeptModes<T>& kept, Workspace& workspace) {
  REION_DISPATCH(all_sheets<T>, spectrum, filter, planes, kept, workspace);
}

template void inverse_sheets(const Spectrum<float>&, const Filter<float>&, Planes,
                             const KeptModes<float>&, Workspace&);
template void inverse_sheets(const Spectrum<double>&, const Filter<double>&, Planes,
                             const KeptModes<double>&, Workspace&);

}  // namespace reion
#endif

#include <algorithm>
#include <bit>
#include <numbers>
#include <utility>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/inverse_passes.hpp"
#include "core/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shell_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// The mode at `mode` in every pair of lanes.
template <class D>
HWY_INLINE hn::Vec<D> broadcast(D d, const std::complex<hn::TFromD<D>>* mode) {
  if constexpr (sizeof(*mode) == 8) {
    return hn::BitCast(d, hn::Set(hn::Repartition<double, D>{}, std::bit_cast<double>(*mode)));
  } else {
    return hn::LoadDup128(d, as_reals(mode));
  }
}

/// Adds the modes of `line` that are in band `now` but not in `before` to `sums`, and copies them.
template <Real T>
HWY_INLINE void add_to_line(const std::complex<T>* line, Index n0, Band before, Band now,
                            const T* waves, Index width, T* sums, T* copy) {
  const hn::CappedTag<T, 16> d;
  constexpr Index lanes = hn::MaxLanes(d);
  constexpr Index vectors = 4;
  for (Index start = 0; start < width; start += vectors * lanes) {
    std::array<hn::Vec<decltype(d)>, vectors> even;
    std::array<hn::Vec<decltype(d)>, vectors> odd;
    for (Index v = 0; v < vectors; ++v) {
      even[v] = before.positive == 0 ? hn::Zero(d) : hn::Load(d, sums + start + v * lanes);
      odd[v] = hn::Zero(d);
    }
    // a exp(ikx) + b exp(-ikx) = (a + b) cos kx + i (a - b) sin kx
    for (Index k = before.positive; k < now.positive; ++k) {
      const auto a = broadcast(d, line + k);
      const auto b = k >= 1 && k <= now.negative ? broadcast(d, line + n0 - k) : hn::Zero(d);
      const auto swapped = hn::Reverse2(d, a - b);
      const T* cosines = waves + 2 * k * width + start;
      for (Index v = 0; v < vectors; ++v) {
        even[v] = hn::MulAdd(a + b, hn::Load(d, cosines + v * lanes), even[v]);
        odd[v] = hn::MulAdd(swapped, hn::Load(d, cosines + width + v * lanes), odd[v]);
      }
    }
    for (Index v = 0; v < vectors; ++v) {
      hn::Store(even[v] + odd[v], d, sums + start + v * lanes);
      hn::Store(even[v] + odd[v], d, copy + start + v * lanes);
    }
  }
}

template <Real T>
void add_to_sheet(const Spectrum<T>& spectrum, Index k2, double old_k2, double new_k2,
                  const T* waves, Index planes, Index pitch, std::complex<T>* sums,
                  const KeptModes<T>& kept) {
  const Box& box = spectrum.box();
  const auto [n0, n1, n2] = box.cells;
  const Band band = kept.band(k2);
  // k₁ and -k₁ share their bands.
  std::vector<std::array<Band, 2>> bands;
  bands.reserve(band.positive);
  for (Index k1 = 0; k1 < band.positive; ++k1) {
    const double across = box.wavenumber_across_squared(k1, k2);
    bands.push_back({Band(box, 0, old_k2 - across), Band(box, 0, new_k2 - across)});
  }
  const auto bands_of = [&](Index k1) { return bands[std::min(k1, n1 - k1)]; };
  alignas(64) std::array<std::complex<T>, batch_lines * ShellSums<T>::max_planes> batch{};
  for (Index first = 0; first < band.count(); first += batch_lines) {
    for (Index n = first; n < std::min(first + batch_lines, band.count()); ++n) {
      if (n + batch_lines < band.count()) {
        const Index later = band.index(n + batch_lines, n1);
        const auto [before, now] = bands_of(later);
        const Index fresh = now.positive - before.positive + batch_lines - 1;
        prefetch(spectrum.line(later, k2), fresh, before.positive);
        prefetch(spectrum.line(later, k2), fresh, n0 - now.negative);
      }
      const Index k1 = band.index(n, n1);
      const auto [before, now] = bands_of(k1);
      add_to_line(spectrum.line(k1, k2), n0, before, now, waves, 2 * pitch,
                  as_reals(sums + k1 * pitch), as_reals(&batch[(n - first) * pitch]));
    }
    kept.set_batch(k2, first, {0, planes}, batch.data(), pitch);
  }
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
ShellSums<T>::ShellSums(const Spectrum<T>& spectrum, Planes planes, Workspace& workspace)
    : spectrum_(spectrum), planes_(planes.count), pitch_(round_up(planes.count, 32)) {
  const Shape& n = spectrum.box().cells;
  sums_ = workspace.borrow<std::complex<T>>(spectrum.sheets() * n[1] * pitch_);
  waves_ = workspace.borrow<std::complex<T>>((n[0] / 2 + 1) * 2 * pitch_);
  std::vector<std::complex<T>> circle(n[0]);
  for (Index i = 0; i < n[0]; ++i) {
    circle[i] =
        std::polar(1 / static_cast<double>(spectrum.box().size()),
                   2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(n[0]));
  }
  for (Index k = 0; k <= n[0] / 2; ++k) {
    for (Index plane = 0; plane < pitch_; ++plane) {
      const std::complex<T> wave = circle[wrap(k * wrap(planes.first + plane, n[0]), n[0])];
      waves_[2 * k * pitch_ + plane] = {wave.real(), wave.real()};
      waves_[(2 * k + 1) * pitch_ + plane] = {-wave.imag(), wave.imag()};
    }
  }
}

template <Real T>
void ShellSums<T>::widen(double max_k_per_mpc, const KeptModes<T>& kept, Workspace& workspace) {
  const double old_k2 = std::exchange(max_k2_, max_k_per_mpc * max_k_per_mpc);
  workspace.parallel_for(kept.sheets(), [&](Index k2, int) {
    REION_DISPATCH(add_to_sheet<T>, spectrum_, k2, old_k2 <= max_k2_ ? old_k2 : -1, max_k2_,
                   as_reals(waves_.get()), planes_, pitch_,
                   sums_.get() + k2 * spectrum_.box().cells[1] * pitch_, kept);
  });
}

template class ShellSums<float>;
template class ShellSums<double>;

}  // namespace reion
#endif

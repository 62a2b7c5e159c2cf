#include "density/gaussian_field.hpp"

#include <numbers>

#include "core/dispatch.hpp"
#include "core/thread_scratch.hpp"
#include "density/operations.hpp"
#include "reion/density/cell_physics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "density/gaussian_field.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Draws line (`k1`, `k2`) with rms modulus `rms`(|k|). `scratch` holds three padded lines.
template <Real T>
void draw_line(const Box& box, std::uint64_t seed, const RadialTable<T>& rms, Index k1, Index k2,
               T* scratch, std::complex<T>* line) {
  const auto n0 = static_cast<int>(box.cells[0]);
  const auto padded = static_cast<int>(round_up(n0, 16));
  T* HWY_RESTRICT real = scratch;
  T* HWY_RESTRICT imaginary = real + padded;
  T* HWY_RESTRICT size = imaginary + padded;
  const auto f1 = static_cast<int>(box.frequency(1, k1));
  for (int i = 0; i < padded; ++i) {
    const auto draw = draw_mode<T>(seed, 2 * i <= n0 ? i : i - n0, f1, k2);
    real[i] = draw.amplitude;
    imaginary[i] = draw.phase;
  }
  const hn::CappedTag<T, 16> d;
  for (int i = 0; i < padded; i += static_cast<int>(hn::Lanes(d))) {
    const auto modulus = hn::Sqrt(hn::Abs(hn::Log(d, hn::Load(d, real + i))));
    hn::Vec<decltype(d)> sine;
    hn::Vec<decltype(d)> cosine;
    hn::SinCos(d, hn::Load(d, imaginary + i) * hn::Set(d, 2 * std::numbers::pi_v<T>), sine, cosine);
    hn::Store(modulus * cosine, d, real + i);
    hn::Store(modulus * sine, d, imaginary + i);
  }
  rms.along_line(k1, k2, size);
  for (int i = 0; i < n0; ++i) line[i] = {real[i] * size[i], imaginary[i] * size[i]};
}

template <Real T>
void draw_sheets(Spectrum<T>& modes, std::uint64_t seed, const RadialTable<T>& rms,
                 Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, draw_modes(modes, seed, rms, workspace));
  const Box& box = modes.box();
  ThreadScratch<T> scratch(3 * round_up(box.cells[0], 16), workspace);
  workspace.parallel_for(modes.sheets(), [&](Index k2, int thread) {
    for (Index k1 = 0; k1 < box.cells[1]; ++k1) {
      draw_line(box, seed, rms, k1, k2, scratch[thread], modes.line(k1, k2));
    }
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
Spectrum<T> gaussian_field(const Cosmology& cosmology, const Box& box, std::uint64_t seed,
                           Workspace& workspace) {
  const RadialTable<T> rms(box, [&](double k) {
    return static_cast<double>(box.size()) *
           std::sqrt(cosmology.linear_power_mpc3(k) / box.volume_mpc3());
  });
  Spectrum<T> modes(box, workspace);
  [&] { REION_DISPATCH(draw_sheets<T>, modes, seed, rms, workspace); }();
  for (Index k2 = 0; k2 < modes.sheets(); ++k2) {
    if (wrap(-k2, box.cells[2]) == k2)
      for_cells(MakeHermitian<T>{modes.real_parts(), k2}, box.cells[0] * box.cells[1], workspace);
  }
  return modes;
}

template Spectrum<float> gaussian_field(const Cosmology&, const Box&, std::uint64_t, Workspace&);
template Spectrum<double> gaussian_field(const Cosmology&, const Box&, std::uint64_t, Workspace&);

}  // namespace reion
#endif

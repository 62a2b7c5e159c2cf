/// The FFT seam on cuFFT. Modes lie as [k₀][k₁][k₂].

#include <cstdint>

#include "core/cell_loops.cuh"

namespace reion::gpu {
namespace {

template <Real T>
using Complex = std::conditional_t<std::same_as<T, float>, float2, double2>;

template <Real T>
constexpr cufftType by_precision(cufftType for_float, cufftType for_double) {
  return std::same_as<T, float> ? for_float : for_double;
}

/// A `Filter` with its tables on the device, applied to one mode.
template <Real T>
struct FilterMode {
  Box box;
  std::array<double, 3> fundamental;
  double max_k2;
  T scale;
  T offset;
  bool inverse_laplacian;
  bool imaginary;
  RadialLookup<T> radial;
  std::array<const T*, 3> along;
  View<const Complex<T>> from;
  View<Complex<T>> to;

  __device__ T factor_along(int axis, Index index) const {
    return along[axis] == nullptr ? T{1} : along[axis][index];
  }

  __device__ double squared(int axis, Index index) const {
    const double k = fundamental[axis] * static_cast<int>(box.frequency(axis, index));
    return k * k;
  }

  __device__ void operator()(Index k0, Index k1, Index k2) const {
    const double k_squared = squared(0, k0) + squared(1, k1) + squared(2, k2);
    Complex<T> mode{};
    if (k_squared <= max_k2) {
      T factor = factor_along(0, k0) * factor_along(1, k1);
      // cuFFT needs a sheet that holds both k and -k to be Hermitian already. Averaging the factors
      // of the two is the same as keeping the real part of the result.
      if (k2 == 0 || 2 * k2 == box.cells[2]) {
        const T opposite = factor_along(0, k0 == 0 ? 0 : box.cells[0] - k0) *
                           factor_along(1, k1 == 0 ? 0 : box.cells[1] - k1);
        factor = (imaginary ? factor - opposite : factor + opposite) / 2;
      }
      factor *= scale * factor_along(2, k2);
      if (radial.values != nullptr) factor *= radial(k0, k1, k2);
      if (inverse_laplacian) factor = k_squared == 0 ? 0 : factor / static_cast<T>(k_squared);
      mode = from(k0, k1, k2);
      mode = imaginary ? Complex<T>{-mode.y * factor, mode.x * factor}
                       : Complex<T>{mode.x * factor, mode.y * factor};
      if (k_squared == 0) mode.x += offset;
    }
    to(k0, k1, k2) = mode;
  }
};

template <Real T>
struct GatherPlanes {
  View<const Complex<T>> from;
  Index first;
  View<Complex<T>> to;

  __device__ void operator()(Index plane, Index k1, Index k2) const {
    to(plane, k1, k2) =
        from(static_cast<int>(first + plane) % static_cast<int>(from.shape()[0]), k1, k2);
  }
};

template <Real T>
void apply_filter(const Spectrum<T>& spectrum, const Filter<T>& filter, View<Complex<T>> to,
                  const Workspace& workspace) {
  const Box& box = spectrum.box();
  const Scratch<T> radial = upload(filter.radial.values, workspace);
  const std::array along{upload(filter.along[0], workspace), upload(filter.along[1], workspace),
                         upload(filter.along[2], workspace)};
  const FilterMode<T> operation{
      .box = box,
      .fundamental = {box.fundamental_per_mpc(0), box.fundamental_per_mpc(1),
                      box.fundamental_per_mpc(2)},
      .max_k2 = filter.max_k_per_mpc * filter.max_k_per_mpc,
      .scale = static_cast<T>(filter.scale / static_cast<double>(box.size())),
      .offset = static_cast<T>(filter.offset),
      .inverse_laplacian = filter.inverse_laplacian,
      .imaginary = filter.imaginary,
      .radial = filter.radial.lookup(radial.get()),
      .along = {along[0].get(), along[1].get(), along[2].get()},
      .from = {reinterpret_cast<const Complex<T>*>(spectrum.real_parts().data()), to.shape()},
      .to = to};
  for_grid(operation, to.shape(), workspace);
}

/// Transforms in place along axis 0, skipping most of the k₁ that lie beyond `max_k_per_mpc`.
template <Real T>
void inverse_along_first_axis(const Box& box, double max_k_per_mpc, View<Complex<T>> modes,
                              const Workspace& workspace) {
  const Shape& n = modes.shape();
  const auto transform_rows = [&](Index first, Index count) {
    const PlanShape shape{.type = by_precision<T>(CUFFT_C2C, CUFFT_Z2Z),
                          .rank = 1,
                          .lengths = {n[0]},
                          .batch = count * n[2],
                          .stride = modes.plane_size()};
    workspace.gpu().transform(shape, &modes(0, first, 0), &modes(0, first, 0), CUFFT_INVERSE,
                              workspace);
  };
  // Rounded up, so that a ladder of cuts needs only a few plans.
  const double highest =
      std::min(max_k_per_mpc / box.fundamental_per_mpc(1) * (1 + 1e-9), static_cast<double>(n[1]));
  const Index rows = round_up(static_cast<Index>(highest) + 1, std::max<Index>(n[1] / 16, 16));
  if (2 * rows >= n[1]) return transform_rows(0, n[1]);
  transform_rows(0, rows);
  transform_rows(n[1] - rows, rows);
}

}  // namespace

template <Real T>
void forward_transform(View<const T> field, const Spectrum<T>& spectrum, Workspace& workspace) {
  // cuFFT reads real cells in pairs.
  if (reinterpret_cast<std::uintptr_t>(field.data()) % sizeof(Complex<T>) != 0) {
    const ScratchField<T> aligned(field.shape(), workspace);
    gpu::copy(field, aligned.view(), workspace);
    return forward_transform<T>(aligned.view(), spectrum, workspace);
  }
  const Shape& n = field.shape();
  workspace.gpu().transform(
      {.type = by_precision<T>(CUFFT_R2C, CUFFT_D2Z), .rank = 3, .lengths = {n[0], n[1], n[2]}},
      field.data(), spectrum.real_parts().data(), CUFFT_FORWARD, workspace);
}

template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                       Workspace& workspace, const CellSink<T>& sink) {
  const Shape& n = spectrum.box().cells;
  if (planes.count == 0) return;
  ScratchField<Complex<T>> modes({n[0], n[1], spectrum.sheets()}, workspace);
  apply_filter(spectrum, filter, modes.view(), workspace);
  inverse_along_first_axis<T>(spectrum.box(), filter.max_k_per_mpc, modes.view(), workspace);

  if (planes.first != 0 || planes.count != n[0]) {
    // Rounded up, so that a lightcone's slabs need only a few plans.
    const ScratchField<Complex<T>> slab({round_up(planes.count, 8), n[1], spectrum.sheets()},
                                        workspace);
    for_grid(GatherPlanes<T>{modes.view(), wrap(planes.first, n[0]), slab.view()},
             slab.view().shape(), workspace);
    modes = slab;
  }
  const Index batch = modes.view().shape()[0];
  const ScratchField<T> real({batch, n[1], n[2]}, workspace);
  workspace.gpu().transform({.type = by_precision<T>(CUFFT_C2R, CUFFT_Z2D),
                             .rank = 2,
                             .lengths = {n[1], n[2]},
                             .batch = batch},
                            modes.view().data(), real.view().data(), CUFFT_INVERSE, workspace);
  for_each_run(n, planes, workspace, [&](Index plane, Index count) {
    sink({plane, 0, count, real.view().plane(plane)});
  });
}

template void forward_transform(View<const float>, const Spectrum<float>&, Workspace&);
template void forward_transform(View<const double>, const Spectrum<double>&, Workspace&);
template void inverse_transform(const Spectrum<float>&, const Filter<float>&, Planes, Workspace&,
                                const CellSink<float>&);
template void inverse_transform(const Spectrum<double>&, const Filter<double>&, Planes, Workspace&,
                                const CellSink<double>&);

}  // namespace reion::gpu

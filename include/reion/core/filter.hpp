#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/interpolation.hpp"

namespace reion {

/// The Fourier transform of a uniform sphere, at `x` = kR.
[[nodiscard]] inline double top_hat_window(double x) {
  const double x2 = x * x;
  // The closed form cancels at small x.
  if (x2 < 1e-2) return 1 - x2 / 10 * (1 - x2 / 28 * (1 - x2 / 54 * (1 - x2 / 88)));
  return 3 * (std::sin(x) - x * std::cos(x)) / (x2 * x);
}

/// A smooth function of |k|, tabulated over the modes of a box so that kernels can evaluate it.
template <Real T>
struct RadialTable {
  /// Entries per unit of |k| [Mpc].
  T density = 0;
  T at_zero = 1;
  std::vector<T> values;

  RadialTable() = default;

  /// `function` takes |k| in 1/Mpc. The table is 64 times finer than the longest mode, which
  /// gives about nine digits for functions that are smooth on that scale.
  template <std::invocable<double> Function>
  RadialTable(const Box& box, const Function& function) : at_zero(static_cast<T>(function(0.0))) {
    const double lowest = 2 * std::numbers::pi / std::ranges::max(box.length_mpc);
    const double step = std::max(lowest / 64, box.corner_per_mpc() / 0x1p22);
    density = static_cast<T>(1 / step);
    values.resize(static_cast<std::size_t>(box.corner_per_mpc() / step) + 8);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<T>(function(static_cast<double>(i) * step));
    }
  }

  [[nodiscard]] bool empty() const { return values.empty(); }

  /// Writes the function for every mode of the line along axis 0 with this k₁² + k₂².
  [[gnu::always_inline]] void along_line(const Box& box, double across_squared,
                                         T* __restrict line) const {
    const auto cells = static_cast<int>(box.cells[0]);
    const int half = cells / 2 + 1;
    const auto step = static_cast<T>(box.fundamental_per_mpc(0) * density);
    const auto across = static_cast<T>(across_squared * density * density);
    const T* table = values.data();
    for (int i = 0; i < half; ++i) {
      const T along = static_cast<T>(i) * step;
      const T at = std::max(T{1}, std::sqrt(across + along * along));
      const int left = static_cast<int>(at);
      line[i] = cubic_through(table + left - 1, at - static_cast<T>(left));
    }
    if (across_squared == 0) line[0] = at_zero;
    for (int i = half; i < cells; ++i) line[i] = line[cells - i];
  }
};

/// The factor by which each mode is multiplied: the product of the parts that are set.
template <Real T>
struct Filter {
  double scale = 1;
  /// Modes with a larger |k| are dropped.
  double max_k_per_mpc = std::numeric_limits<double>::infinity();
  /// Divides by k², and drops the mean.
  bool inverse_laplacian = false;
  /// Multiplies by i.
  bool imaginary = false;
  RadialTable<T> radial;
  /// A factor for each Fourier index along each axis; empty means 1.
  std::array<std::vector<T>, 3> along;
  /// Added to every cell of the result.
  double offset = 0;

  /// Refuses a filter that was made for a smaller box.
  void validate(const Box& box) const {
    require(max_k_per_mpc >= 0, "the filter's max_k_per_mpc is ", max_k_per_mpc);
    require(radial.empty() || box.corner_per_mpc() * radial.density + 4 <
                                  static_cast<double>(radial.values.size()),
            "the filter's radial table ends before the grid's highest mode");
    for (int axis = 0; axis < 3; ++axis) {
      require(along[axis].empty() || std::ssize(along[axis]) == box.cells[axis], "the filter has ",
              along[axis].size(), " factors along an axis of ", box.cells[axis], " cells");
    }
  }

  /// Multiplies in `function(index)` along `axis`.
  template <std::invocable<Index> Function>
  void multiply_along(const Box& box, int axis, const Function& function) {
    along[axis].resize(box.cells[axis], 1);
    for (Index i = 0; i < box.cells[axis]; ++i) along[axis][i] *= static_cast<T>(function(i));
  }

  /// Multiplies in the component of k along `axis`.
  void multiply_by_wavenumber(const Box& box, int axis) {
    multiply_along(box, axis, [&](Index i) { return box.wavenumber_per_mpc(axis, i); });
  }

  /// Multiplies in i k along `axis`, but drops its Nyquist plane, where k has no sign.
  void differentiate(const Box& box, int axis) {
    multiply_along(box, axis, [&](Index i) {
      return 2 * i == box.cells[axis] ? 0 : box.wavenumber_per_mpc(axis, i);
    });
    if (imaginary) scale = -scale;
    imaginary = !imaginary;
  }

  /// The mean over a sphere.
  [[nodiscard]] static Filter top_hat(const Box& box, double radius_mpc) {
    return {.radial = {box, [&](double k) { return top_hat_window(k * radius_mpc); }}};
  }

  /// The sharp cut in k whose kernel has the volume of a sphere of this radius.
  [[nodiscard]] static Filter sharp_k(double radius_mpc) {
    return {.max_k_per_mpc = std::cbrt(4.5 * std::numbers::pi) / radius_mpc};
  }
};

}  // namespace reion

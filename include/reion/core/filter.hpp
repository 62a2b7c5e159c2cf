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

/// A `RadialTable` as kernels see it, with its entries in their own memory.
template <Real T>
struct RadialLookup {
  Shape cells;
  /// Entries per fundamental along each axis, or 0 for a cube.
  std::array<T, 3> steps;
  const T* values;

  [[nodiscard]] constexpr bool is_cube() const { return steps[0] == 0; }

  /// In a cube, from the sizes of a mode's frequencies.
  [[nodiscard]] constexpr T exact(Index f0, Index f1, Index f2) const {
    return values[f0 * f0 + f1 * f1 + f2 * f2];
  }

  /// In any other box.
  [[nodiscard]] constexpr T interpolated(int f0, int f1, int f2) const {
    const T along0 = static_cast<T>(f0) * steps[0];
    const T along1 = static_cast<T>(f1) * steps[1];
    const T along2 = static_cast<T>(f2) * steps[2];
    const T at = std::sqrt(along1 * along1 + along2 * along2 + along0 * along0);
    const int left = std::max(1, static_cast<int>(at));
    const T value = cubic_through(values + left - 1, at - static_cast<T>(left));
    return at == 0 ? values[0] : value;
  }

  /// At a mode's Fourier indices.
  [[nodiscard]] constexpr T operator()(Index k0, Index k1, Index k2) const {
    const auto f0 = static_cast<int>(std::min(k0, cells[0] - k0));
    const auto f1 = static_cast<int>(std::min(k1, cells[1] - k1));
    return is_cube() ? exact(f0, f1, k2) : interpolated(f0, f1, static_cast<int>(k2));
  }
};

/// A smooth function of |k|, tabulated over the modes of a box so that kernels can evaluate it.
///
/// In a cube, k² is a whole number of squared fundamentals, and the table holds every one exactly.
/// Otherwise it is even in k and 64 times finer than the longest mode, and a cubic gives about nine
/// digits of a function that is smooth on that scale.
template <Real T>
struct RadialTable {
  Box box;
  /// Entries per unit of |k| [Mpc], or 0 for a cube.
  double density = 0;
  std::vector<T> values;

  RadialTable() = default;

  /// `function` takes |k| in 1/Mpc.
  template <std::invocable<double> Function>
  RadialTable(const Box& grid, const Function& function) : box(grid) {
    const auto [shortest, longest] = std::ranges::minmax(box.length_mpc);
    const double lowest = 2 * std::numbers::pi / longest;
    const double squares = std::pow(box.corner_per_mpc() / lowest, 2);
    const bool cube = shortest == longest && squares < max_entries;
    const double step = std::max(lowest / 64, box.corner_per_mpc() / max_entries);
    if (!cube) density = 1 / step;
    values.resize(static_cast<std::size_t>(cube ? squares : box.corner_per_mpc() / step) + 8);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto at = static_cast<double>(i);
      values[i] = static_cast<T>(function(cube ? lowest * std::sqrt(at) : step * at));
    }
  }

  [[nodiscard]] bool empty() const { return values.empty(); }

  /// `entries` is `values`, or a copy of them.
  [[nodiscard]] RadialLookup<T> lookup(const T* entries) const {
    const auto step = [&](int axis) {
      return static_cast<T>(box.fundamental_per_mpc(axis) * density);
    };
    return {.cells = box.cells, .steps = {step(0), step(1), step(2)}, .values = entries};
  }

  /// Writes the function for every mode of the line along axis 0 at these Fourier indices.
  [[gnu::always_inline]] void along_line(Index k1, Index k2, T* __restrict line) const {
    const auto cells = static_cast<int>(box.cells[0]);
    const int half = cells / 2 + 1;
    const RadialLookup<T> table = lookup(values.data());
    const auto f1 = static_cast<int>(std::abs(box.frequency(1, k1)));
    if (table.is_cube()) {
      for (int i = 0; i < half; ++i) line[i] = table.exact(i, f1, k2);
    } else {
      for (int i = 0; i < half; ++i) line[i] = table.interpolated(i, f1, static_cast<int>(k2));
    }
    T* __restrict negative = line + half;
    const T* positive = line + cells - half;
    for (Index i = 0; i < cells - half; ++i) negative[i] = positive[-i];
  }

 private:
  static constexpr double max_entries = 0x1p22;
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

  /// Whether it only drops modes.
  [[nodiscard]] bool is_sharp_cut() const {
    return std::isfinite(max_k_per_mpc) && scale == 1 && offset == 0 && !inverse_laplacian &&
           !imaginary && radial.empty() && along[0].empty() && along[1].empty() && along[2].empty();
  }

  /// Refuses a filter that was made for another box.
  void validate(const Box& box) const {
    require(max_k_per_mpc >= 0, "the filter's max_k_per_mpc is ", max_k_per_mpc);
    require(radial.empty() || radial.box == box, "the filter's radial table is for another box");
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

#pragma once

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "reion/core/field.hpp"
#include "reion/core/random.hpp"
#include "reion/density/perturb.hpp"

namespace reion::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

/// `for_float` or `for_double`, by precision.
template <Real T>
constexpr double tolerance(double for_float, double for_double) {
  return std::same_as<T, float> ? for_float : for_double;
}

template <class Visit>
void for_each_cell(const Shape& shape, const Visit& visit) {
  for (Index i = 0; i < shape[0]; ++i) {
    for (Index j = 0; j < shape[1]; ++j) {
      for (Index k = 0; k < shape[2]; ++k) visit(i, j, k);
    }
  }
}

template <Real T, class Function>
Field<T> field_of(const Shape& shape, const Function& value_at) {
  Field<T> field = make_field<T>(shape);
  for_each_cell(shape, [&](Index i, Index j, Index k) {
    field(i, j, k) = static_cast<T>(value_at(i, j, k));
  });
  return field;
}

template <Real T>
Field<T> uniform_field(const Shape& shape, double value) {
  return field_of<T>(shape, [&](Index, Index, Index) { return value; });
}

template <Real T>
Field<T> white_noise(const Shape& shape, std::uint64_t seed, double rms = 1) {
  RandomStream random(seed);
  return field_of<T>(shape, [&](Index, Index, Index) { return rms * random.normal(); });
}

/// cos(k·x + `phase`) at the cells' indices, with whole-number frequencies.
template <Real T>
Field<T> plane_wave(const Shape& shape, const Shape& frequency, double amplitude,
                    double phase = 0) {
  return field_of<T>(shape, [&](Index i, Index j, Index k) {
    const auto turns = [&](int axis, Index at) {
      return static_cast<double>(frequency[axis] * at) / static_cast<double>(shape[axis]);
    };
    return amplitude *
           std::cos(2 * std::numbers::pi * (turns(0, i) + turns(1, j) + turns(2, k)) + phase);
  });
}

template <Real T>
Field<T> density_from_seed(const Box& box, std::uint64_t seed, double z, Workspace& workspace) {
  Field<T> density = make_field<T>(box.cells);
  perturb(InitialConditions<T>(Cosmology{}, box, seed, workspace), z, density, workspace);
  return density;
}

/// A box of 3.9 Mpc cells, as in the data sets of Solt et al.
inline Box coarse_box(const Shape& cells) {
  Box box{.cells = cells};
  for (int axis = 0; axis < 3; ++axis)
    box.length_mpc[axis] = 3.90625 * static_cast<double>(cells[axis]);
  return box;
}

struct Difference {
  double max = 0;
  double rms = 0;
  double mean = 0;
  /// The share of cells that are exactly 0 in only one of the fields.
  double flags = 0;
};

template <StridedArray A, StridedArray B>
Difference difference(const A& first, const B& second) {
  const View<const ValueOf<A>> a = first;
  const View<const ValueOf<B>> b = second;
  REQUIRE(a.shape() == b.shape());
  Difference sums;
  for_each_cell(a.shape(), [&](Index i, Index j, Index k) {
    const double error = double{a(i, j, k)} - double{b(i, j, k)};
    sums.max = std::max(sums.max, std::abs(error));
    sums.rms += error * error;
    sums.mean += error;
    sums.flags += (a(i, j, k) == 0) != (b(i, j, k) == 0) ? 1 : 0;
  });
  REQUIRE(std::isfinite(sums.mean));
  const auto cells = static_cast<double>(a.size());
  return {sums.max, std::sqrt(sums.rms / cells), sums.mean / cells, sums.flags / cells};
}

/// The field's difference from zero.
template <StridedArray A>
Difference size_of(const A& field) {
  return difference(field, uniform_field<float>(View<const ValueOf<A>>(field).shape(), 0));
}

}  // namespace reion::test

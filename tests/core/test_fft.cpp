#include <complex>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

Box awkward_box() {
  const Shape cells = GENERATE(Shape{8, 8, 8}, Shape{7, 11, 13}, Shape{20, 9, 6}, Shape{5, 34, 17},
                               Shape{1, 4, 5}, Shape{3, 1, 2}, Shape{6, 2, 1});
  return {.cells = cells, .length_mpc = {30, 50, 41}};
}

}  // namespace

TEMPLATE_TEST_CASE("The forward transform is the discrete Fourier sum", "", float, double) {
  const Box box = awkward_box();
  Workspace workspace(2);
  const auto field = white_noise<TestType>(box.cells, 1);
  const auto spectrum = forward_transform<TestType>(field, box, workspace);
  RandomStream random(2);
  for (int trial = 0; trial < 10; ++trial) {
    const Shape mode{random.below(box.cells[0]), random.below(box.cells[1]),
                     random.below(spectrum.sheets())};
    const auto cosine = plane_wave<double>(box.cells, mode, 1);
    const auto minus_sine = plane_wave<double>(box.cells, mode, 1, std::numbers::pi / 2);
    std::complex<double> sum;
    for (Index i = 0; i < box.size(); ++i) {
      sum += double{field.flat(i)} * std::complex(cosine.flat(i), minus_sine.flat(i));
    }
    CHECK(std::abs(sum - std::complex<double>(spectrum.line(mode[1], mode[2])[mode[0]])) <
          tolerance<TestType>(1e-4, 1e-11));
  }
}

TEMPLATE_TEST_CASE("The inverse undoes it, for any run of planes", "[device]", float, double) {
  const Box box = awkward_box();
  Workspace workspace = device_workspace();
  const auto field = white_noise<TestType>(box.cells, 3);
  const auto spectrum = forward_transform<TestType>(field, box, workspace);
  for (const Planes planes :
       {Planes{0, box.cells[0]}, Planes{-2, 3}, Planes{5, 2 * box.cells[0]}}) {
    auto result = make_field<TestType>({planes.count, box.cells[1], box.cells[2]});
    auto expected = result;
    inverse_transform(spectrum, {}, result, workspace, planes.first);
    copy_planes<TestType>(field, planes.first, expected, workspace);
    CHECK(difference(result, expected).max < tolerance<TestType>(3e-6, 1e-14));
  }
}

TEMPLATE_TEST_CASE("Filters scale a plane wave by their factor", "[device]", float, double) {
  const Box box = GENERATE(Box{{18, 15, 22}, {40, 36, 70}}, Box{{67, 15, 22}, {50, 50, 50}});
  const Shape mode = GENERATE(Shape{1, 0, 0}, Shape{-3, 2, 4}, Shape{8, -7, 10}, Shape{0, 5, -1});
  const auto k_along = [&](int axis) {
    return box.fundamental_per_mpc(axis) * static_cast<double>(mode[axis]);
  };
  const double k = std::hypot(k_along(0), k_along(1), k_along(2));
  Workspace workspace = device_workspace();
  const auto spectrum =
      forward_transform<TestType>(plane_wave<TestType>(box.cells, mode, 1), box, workspace);
  const auto check = [&](const Filter<TestType>& filter, double factor, double phase) {
    auto result = make_field<TestType>(box.cells);
    inverse_transform(spectrum, filter, result, workspace);
    CHECK(difference(result, plane_wave<double>(box.cells, mode, factor, phase)).max <
          tolerance<TestType>(2e-5, 1e-9));
  };
  check({.max_k_per_mpc = k * 1.001}, 1, 0);
  check({.max_k_per_mpc = k * 0.999}, 0, 0);
  check(Filter<TestType>::top_hat(box, 4), 3 * std::sph_bessel(1, 4 * k) / (4 * k), 0);
  for (int axis = 0; axis < 3; ++axis) {
    Filter<TestType> filter{.inverse_laplacian = true};
    filter.differentiate(box, axis);
    check(filter, k_along(axis) / (k * k), std::numbers::pi / 2);
  }
}

TEMPLATE_TEST_CASE("A series of sharp cuts, in any order, equals separate transforms", "", float,
                   double) {
  const Box box = awkward_box();
  Workspace workspace(2);
  const auto spectrum =
      forward_transform<TestType>(white_noise<TestType>(box.cells, 3), box, workspace);
  const Planes planes{-3, GENERATE(2, 35)};
  FilterSeries<TestType> series(spectrum, planes);
  auto found = make_field<TestType>({planes.count, box.cells[1], box.cells[2]});
  auto expected = found;
  for (const double cut : {0.0, 0.2, 0.21, 0.7, 0.7, 9.0, 0.4, 0.5}) {
    series.stream({.max_k_per_mpc = cut}, workspace, [&](const CellRun<TestType>& run) {
      std::copy_n(run.values, run.count, &found(run.plane, 0, 0) + run.offset);
    });
    // A table of ones sends the same cut through FFTW.
    const RadialTable<TestType> ones(box, [](double) { return 1.0; });
    inverse_transform(spectrum, {.max_k_per_mpc = cut, .radial = ones}, expected, workspace,
                      planes.first);
    CHECK(difference(found, expected).max < tolerance<TestType>(3e-6, 1e-14));
  }
}

TEST_CASE("A filter made for another box is refused") {
  Workspace workspace(1);
  auto field = white_noise<float>({16, 16, 16}, 1);
  const auto spectrum = forward_transform<float>(field, Box::cube(16, 10), workspace);
  CHECK_THROWS_WITH(
      inverse_transform(spectrum, Filter<float>::top_hat(Box::cube(8, 10), 1), field, workspace),
      ContainsSubstring("radial table"));
}

#include "reion/statistics/chunks.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEMPLATE_TEST_CASE("Cylindrical spectra match tools21cm, along any axis", "", float, double) {
  const Oracle oracle = Oracle::reference("statistics");
  const Json& cases = oracle.cases["cases"];
  const Json& entry = *std::ranges::find(
      cases, "ps_cylindrical", [](const Json& c) { return c["name"].get<std::string>(); });
  const auto field = oracle.field<TestType>(entry["field"]);
  const int axis = GENERATE(0, 1, 2);
  std::array axes{0, 1, 2};
  std::swap(axes[axis], axes[2]);
  Workspace workspace(2);
  const auto spectrum =
      cylindrical_spectrum(View<const TestType>(field).permuted(axes), Box::cube(64, 192),
                           {{entry["k_perp_edges_per_mpc"]}, {entry["k_par_edges_per_mpc"]}},
                           workspace, {.line_of_sight = axis});
  const auto expected = oracle.table(entry["output"]);
  for_each_cell({1, 6, 6}, [&](Index, Index row, Index column) {
    CHECK(static_cast<double>(spectrum.modes[row][column]) == expected(1, row, column));
    CHECK_THAT(spectrum.power[row][column],
               WithinRel(expected(0, row, column), tolerance<TestType>(1e-4, 1e-9)));
  });
}

TEST_CASE("One cylindrical bin over everything is one spherical bin") {
  const Box box{.cells = {9, 12, 7}, .length_mpc = {30, 50, 41}};
  const PowerOptions options{.taper = GENERATE(Taper::none, Taper::hann),
                             .line_of_sight = GENERATE(0, 1, 2)};
  Workspace workspace(2);
  const auto first = white_noise<double>(box.cells, 1);
  const auto second = white_noise<double>(box.cells, 2);
  const WavenumberBins all{{0, 100}};
  const auto cylinder =
      cylindrical_cross_spectrum(first, second, box, {all, all}, workspace, options);
  const auto sphere = cross_spectrum(first, second, box, all, workspace, options);
  CHECK(cylinder.modes[0][0] == box.size());
  CHECK_THAT(cylinder.power[0][0], WithinRel(sphere.power[0], 1e-11));
  CHECK_THAT(cylinder.power_error[0][0], WithinRel(sphere.power_error[0], 1e-11));

  const Index along = box.cells[options.line_of_sight];
  const auto automatic = cylindrical_spectrum(
      first, box, CylindricalBins::logarithmic(box, 1, options.line_of_sight), workspace, options);
  CHECK(automatic.modes[0][0] == (box.size() / along - 1) * (along - 1));
}

TEST_CASE("A taper keeps the power, and the sample variance is the scatter of many fields") {
  const Box box = Box::cube(16, 32);
  const PowerOptions options{.taper = GENERATE(Taper::none, Taper::hann, Taper::blackman_harris)};
  const bool cross = GENERATE(false, true);
  constexpr int draws = 400;
  Workspace workspace(1);
  double mean = 0;
  double squares = 0;
  double predicted = 0;
  for (int draw = 0; draw < draws; ++draw) {
    auto field = white_noise<float>(box.cells, draw);
    auto noisier = white_noise<float>(box.cells, draws + draw, cross ? 2 : 0);
    for (std::size_t i = 0; i < field.size(); ++i) noisier.flat(i) += field.flat(i) += 50;
    const auto spectrum = cross_spectrum(field, noisier, box, {{0.1, 1.5}}, workspace, options);
    mean += spectrum.power[0] / draws;
    squares += spectrum.power[0] * spectrum.power[0] / draws;
    predicted += spectrum.power_error[0] / draws;
  }
  CHECK_THAT(mean, WithinAbs(box.cell_volume_mpc3(), 4 * predicted / std::sqrt(draws)));
  CHECK_THAT(std::sqrt(squares - mean * mean), WithinRel(predicted, 0.15));
}

TEST_CASE("A taper stops a ramp along the line of sight from leaking to small scales") {
  const Box box = Box::cube(32, 100);
  Workspace workspace(1);
  const auto ramp = field_of<double>(box.cells, [](Index, Index, Index k) { return k; });
  const auto power_with = [&](Taper taper) {
    return power_spectrum(ramp, box, {{0.4, 1}}, workspace, {.taper = taper}).power[0];
  };
  CHECK(power_with(Taper::blackman_harris) < 1e-6 * power_with(Taper::none));
}

TEST_CASE("A map's power is per unit area, whatever its depth") {
  const Box box{.cells = {10, 13, 1}, .length_mpc = {20, 26, GENERATE(1.0, 7.0)}};
  Workspace workspace(1);
  const auto map = white_noise<double>(box.cells, 1);
  const auto spectrum = as_map_spectrum(power_spectrum(map, box, {{0, 100}}, workspace), box);
  CHECK_THAT(spectrum.power[0], WithinRel(4 * std::pow(size_of(map).rms, 2), 1e-12));
  CHECK_THAT(spectrum.delta2[0], WithinRel(std::pow(spectrum.k_per_mpc[0], 2) * spectrum.power[0] /
                                               (2 * std::numbers::pi),
                                           1e-12));
  CHECK_THROWS_WITH(as_map_spectrum(spectrum, Box::cube(4, 1)), ContainsSubstring("one cell deep"));
}

TEST_CASE("Chunks have equal depth and follow one another") {
  const Box box{.cells = {4, 23, 5}, .length_mpc = {8, 46, 10}};
  const auto field = white_noise<float>(box.cells, 1);
  const auto chunks = split_into_chunks(box, 3, 1);
  REQUIRE(chunks.size() == 3);
  CHECK(chunks[2].box.cells == Shape{4, 7, 5});
  CHECK_THAT(chunks[2].box.length_mpc[1], WithinRel(14, 1e-12));
  CHECK(chunks[2].of(field).data() == &field(0, 14, 0));
  CHECK_THROWS_WITH(split_into_chunks(box, 6), ContainsSubstring("5 slices"));
}

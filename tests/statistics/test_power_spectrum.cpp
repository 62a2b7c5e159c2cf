#include <numeric>

#include "reion/statistics/power_spectrum.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEMPLATE_TEST_CASE("Spherical spectra match tools21cm", "[device]", float, double) {
  const Oracle oracle = Oracle::each("statistics");
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["cases"]) {
    if (entry["kind"] != "power_1d" && entry["kind"] != "cross_power_1d") continue;
    const auto field = oracle.field<TestType>(entry["field"]);
    const Box box{.cells = View<const TestType>(field).shape(), .length_mpc = entry["box_mpc"]};
    WavenumberBins bins{entry["edges_per_mpc"]};
    if (entry["bins"].is_object()) {
      const Index count = entry["bins"]["count"];
      bins = entry["bins"]["spacing"] == "log" ? WavenumberBins::logarithmic(box, count)
                                               : WavenumberBins::linear(box, count);
      for (std::size_t i = 0; i < bins.edges_per_mpc.size(); ++i) {
        CHECK_THAT(bins.edges_per_mpc[i], WithinRel(entry["edges_per_mpc"][i], 1e-12));
      }
      // Drop the modes that the peer's rounding dropped, so that the rest can be compared.
      const Json& lost = entry["modes_lost_to_rounding_at_first_and_last_edge"];
      if (lost[0] != 0) bins.edges_per_mpc.front() *= 1 + 1e-12;
      if (lost[1] != 0) bins.edges_per_mpc.back() *= 1 - 1e-12;
    }
    const PowerSpectrum spectrum =
        entry.contains("field2")
            ? cross_spectrum(field, oracle.field<TestType>(entry["field2"]), box, bins, workspace)
            : power_spectrum(field, box, bins, workspace);
    const auto expected = oracle.table(entry["output"]);
    for (std::size_t bin = 0; bin < expected.shape(0); ++bin) {
      CAPTURE(entry["name"], bin);
      CHECK(static_cast<double>(spectrum.modes.at(bin)) == expected(bin, 2));
      CHECK_THAT(spectrum.k_centre_per_mpc[bin], WithinRel(expected(bin, 0), 1e-9));
      if (expected(bin, 2) == 0) {
        CHECK(std::isnan(spectrum.power[bin]));
      } else {
        CHECK_THAT(spectrum.power[bin],
                   WithinRel(expected(bin, 1), tolerance<TestType>(1e-4, 1e-9)));
      }
    }
  }
}

TEST_CASE("The modes of any grid add up to its variance", "[device]") {
  RandomStream random(GENERATE(1, 2, 3, 4, 5, 6));
  const Box box{
      .cells = {2 + random.below(20), 1 + random.below(20), 1 + random.below(20)},
      .length_mpc = {random.uniform(10, 99), random.uniform(10, 99), random.uniform(10, 99)}};
  Workspace workspace = device_workspace();
  const auto field = white_noise<double>(box.cells, 1);
  const auto spectrum = power_spectrum(field, box, {{1e-6, 1e3}}, workspace);
  const Difference moments = size_of(field);
  CHECK(spectrum.modes[0] == box.size() - 1);
  CHECK_THAT(
      spectrum.power[0] * static_cast<double>(spectrum.modes[0]),
      WithinRel(box.volume_mpc3() * (moments.rms * moments.rms - moments.mean * moments.mean),
                1e-12));
}

TEST_CASE("A plane wave has its power, wavenumber and dimensionless power") {
  const Box box = Box::cube(12, 2 * std::numbers::pi);
  Workspace workspace(1);
  const auto spectrum = power_spectrum(plane_wave<double>(box.cells, {0, 0, 2}, 3), box,
                                       {{1.9, 2.1, 2.2}}, workspace);
  CHECK(spectrum.modes == std::vector<Index>{6, 0});
  CHECK_THAT(spectrum.k_per_mpc[0], WithinRel(2, 1e-12));
  CHECK_THAT(spectrum.power[0], WithinRel(box.volume_mpc3() * 9 / 4 * 2 / 6, 1e-12));
  CHECK_THAT(spectrum.delta2[0],
             WithinRel(spectrum.power[0] * 4 / std::pow(std::numbers::pi, 2), 1e-12));
}

TEST_CASE("Automatic bins never lose the modes on their ends") {
  Workspace workspace(1);
  const auto field = white_noise<float>({6, 6, 6}, 1);
  for (int length = 100; length <= 1000; ++length) {
    const Box box = Box::cube(6, length);
    const auto modes =
        power_spectrum(field, box, WavenumberBins::logarithmic(box, 4), workspace).modes;
    REQUIRE(std::reduce(modes.begin(), modes.end()) == 215);
  }
}

TEST_CASE("Bad bins and NaNs are refused by name", "[device]") {
  Workspace workspace = device_workspace();
  const Box box = Box::cube(5, 10);
  auto field = white_noise<float>(box.cells, 1);
  CHECK_THROWS_WITH(power_spectrum(field, box, {{0.5, 0.2}}, workspace),
                    ContainsSubstring("must rise"));
  CHECK_THROWS_WITH(WavenumberBins::logarithmic(box, 0), ContainsSubstring("number of bins is 0"));
  field(4, 3, 2) = std::nanf("");
  CHECK_THROWS_WITH(power_spectrum(field, box, {{0.2, 0.5}}, workspace),
                    ContainsSubstring("NaN in cell (4, 3, 2)"));
}

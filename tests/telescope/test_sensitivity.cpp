#include <numeric>

#include "reion/telescope/channel.hpp"
#include "reion/telescope/sensitivity.hpp"
#include "reion/telescope/uv_coverage.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

namespace reion::test {
namespace {

constexpr double peer_h = 0.6774;
constexpr double peer_redshift = 9.1;

Cosmology planck_2015() { return Cosmology({.h = peer_h, .omega_m = 0.3075, .omega_b = 0.0486}); }

Telescope telescope_of(const Json& entry) {
  return {.station_diameter_m = entry["station_diameter_m"],
          .scan = entry["name"] == "drift_35m" ? Scan::drifting : Scan::tracking};
}

/// Stations 100 m apart on a line from west to east, observing for one sample at the pole.
Telescope snapshot_of_row(int stations) {
  Telescope telescope{
      .stations = {}, .station_diameter_m = 10, .latitude_deg = 90, .hours_per_day = 1.0 / 60};
  for (int i = 0; i < stations; ++i) telescope.stations.push_back({.east_m = 100.0 * i});
  return telescope;
}

double total(const UvCoverage& coverage) {
  return std::reduce(coverage.samples.begin(), coverage.samples.end());
}

}  // namespace

TEST_CASE("the built-in core is the published layout") {
  const Oracle oracle = Oracle::each("noise");
  const auto expected = oracle.table(oracle.cases["stations"]["file"]);
  const std::vector<Station> stations = ska1_low_core();
  REQUIRE(stations.size() == expected.shape()[0]);
  for (std::size_t i = 0; i < stations.size(); ++i) {
    CHECK(std::hypot(stations[i].east_m - expected(i, 0), stations[i].north_m - expected(i, 1),
                     stations[i].up_m - expected(i, 2)) < 1e-9);
  }
  CHECK_THAT(Telescope{}.longest_baseline_m(), WithinAbs(887.58, 0.005));
}

TEST_CASE("a channel's scales are 21cmSense's") {
  const Oracle oracle = Oracle::each("noise");
  for (const Json& entry : oracle.cases["cases"]) {
    const Telescope telescope = telescope_of(entry);
    const Channel channel(telescope, planck_2015(), peer_redshift);
    const auto near = [&](const char* key) {
      return WithinRel(entry["derived"][key].get<double>(), 1e-4);
    };
    CHECK_THAT(channel.frequency_mhz, near("frequency_MHz"));
    CHECK_THAT(channel.system_temperature_k, near("Tsys_K"));
    CHECK_THAT(channel.distance_mpc * peer_h, near("X_Mpc_over_h_per_rad"));
    CHECK_THAT(channel.depth_mpc_per_mhz * peer_h, near("Y_Mpc_over_h_per_MHz"));
    CHECK_THAT(channel.solid_angle_sr, near("omega_eff_sr"));
    CHECK_THAT(telescope.field_hours(peer_redshift), near("coherent_hours"));
  }
}

TEST_CASE("uv coverage is 21cmSense's") {
  const Oracle oracle = Oracle::each("noise");
  Workspace workspace;
  for (const Json& entry : oracle.cases["cases"]) {
    if (!entry.contains("uv_counts")) continue;
    Telescope telescope = telescope_of(entry);
    // The peer's rounding gives its track a 361st sample.
    telescope.hours_per_day += 1e-9;
    CHECK(samples_per_field(telescope, peer_redshift) == entry["derived"]["n_time_samples"]);
    const UvCoverage coverage = uv_coverage(telescope, peer_redshift, workspace);
    const auto expected = oracle.table(entry["uv_counts"]);
    REQUIRE(coverage.samples.size() == expected.size());
    CHECK(total(coverage) == entry["derived"]["uv_sum"].get<double>());
    double misplaced = 0;
    for (std::size_t i = 0; i < expected.size(); ++i)
      misplaced += std::abs(coverage.samples[i] - expected.flat(i));
    CHECK(misplaced < 1e-3 * total(coverage));
  }
}

TEST_CASE("sensitivity curves are 21cmSense's") {
  const Oracle oracle = Oracle::each("noise");
  Workspace workspace;
  const Cosmology cosmology = planck_2015();
  for (const Json& entry : oracle.cases["cases"]) {
    for (const auto& [name, wedge] : {std::pair{"moderate", Wedge::moderate},
                                      {"optimistic", Wedge::optimistic},
                                      {"foreground_free", Wedge::foreground_free}}) {
      for (const std::string bins : {"native_bins", "paper_k"}) {
        const auto expected = oracle.table(entry["outputs"][name][bins]);
        const std::size_t count = expected.shape()[0];
        Telescope telescope = telescope_of(entry);
        telescope.wedge = wedge;
        SensitivityOptions options{
            .signal = [](double k) { return 20 * std::sqrt(k / peer_h / 0.2); }};
        for (std::size_t i = 0; bins == "paper_k" && i < count; ++i)
          options.k_per_mpc.push_back(expected(i, 0) * peer_h);
        const Sensitivity errors =
            sensitivity(telescope, cosmology, peer_redshift, options, workspace);
        REQUIRE(errors.k_per_mpc.size() == count);
        for (std::size_t i = 0; i < count; ++i) {
          CAPTURE(entry["name"], name, bins, i);
          CHECK_THAT(errors.k_per_mpc[i] / peer_h, WithinRel(expected(i, 0), 1e-4));
          CHECK_THAT(errors.thermal_mk2[i], WithinRel(expected(i, 1), 0.005));
          CHECK_THAT(errors.sample_variance_mk2[i], WithinRel(expected(i, 2), 0.005));
          CHECK_THAT(errors.total_mk2[i], WithinRel(expected(i, 3), 0.005));
          CHECK((errors.modes[i] == 0) == std::isinf(expected(i, 1)));
        }
      }
    }
  }
}

TEST_CASE("only redundant baselines add coherently under the pessimistic wedge") {
  Workspace workspace;
  Telescope telescope = snapshot_of_row(4);
  // One more baseline in the cell of the three shortest, given in the other direction.
  telescope.stations.push_back({.east_m = -102});
  CHECK(uv_coverage(telescope, 8, workspace).seconds(10, 0) == 4 * 60 * 180);
  telescope.wedge = Wedge::pessimistic;
  const UvCoverage coverage = uv_coverage(telescope, 8, workspace);
  CHECK_THAT(coverage.seconds(10, 0), WithinRel(std::hypot(3, 1) * 60 * 180));
  CHECK(coverage.seconds(-10, 0) == coverage.seconds(10, 0));
  CHECK(coverage.seconds(0, 10) == 0);

  // A lone baseline is coherent with itself, also in the cells to which it returns.
  Telescope lone{.stations = {{}, {.east_m = 30, .north_m = 400}}, .station_diameter_m = 10};
  const UvCoverage coherent = uv_coverage(lone, 8, workspace);
  lone.wedge = Wedge::pessimistic;
  CHECK(uv_coverage(lone, 8, workspace).samples == coherent.samples);
}

TEST_CASE("baselines are foreshortened away from the zenith") {
  Workspace workspace;
  Telescope telescope = snapshot_of_row(1);
  telescope.stations.push_back({.north_m = 200});
  telescope.latitude_deg = 10;
  telescope.declination_deg = 70;
  CHECK(uv_coverage(telescope, 8, workspace).seconds(0, 10) == 60 * 180);
}

TEST_CASE("errors scale with time, fields and temperature") {
  Workspace workspace;
  const Cosmology cosmology;
  const auto errors = [&](const Telescope& telescope) {
    return sensitivity(telescope, cosmology, 8,
                       {.edges_per_mpc = {0.1, 0.5}, .signal = [](double) { return 10; }},
                       workspace);
  };
  const Sensitivity one = errors({.hours_per_day = 1});
  CHECK(one.k_per_mpc == std::vector{0.3});
  CHECK_THAT(one.sample_variance_mk2[0], WithinRel(10 / std::sqrt(one.modes[0]), 1e-12));
  CHECK_THAT(errors({.hours_per_day = 1, .days = 360}).thermal_mk2[0],
             WithinRel(one.thermal_mk2[0] / 2, 1e-12));
  CHECK_THAT(errors({.hours_per_day = 4, .tracking_hours = 1}).total_mk2[0],
             WithinRel(one.total_mk2[0] / 2, 1e-12));
  const double kelvin = 3 * SystemTemperature{}.kelvin_at(line_frequency_mhz(8));
  const SystemTemperature hot{.table_frequency_mhz = {50, 250}, .table_k = {kelvin, kelvin}};
  CHECK_THAT(errors({.system_temperature = hot, .hours_per_day = 1}).thermal_mk2[0],
             WithinRel(9 * one.thermal_mk2[0], 1e-12));

  const Sensitivity quiet =
      sensitivity({.hours_per_day = 1}, cosmology, 8, {.edges_per_mpc = {0.1, 0.5}}, workspace);
  CHECK(quiet.sample_variance_mk2[0] == 0);
  CHECK(quiet.total_mk2 == one.thermal_mk2);
}

TEST_CASE("tables of temperature and signal are interpolated") {
  const SystemTemperature table{.table_frequency_mhz = {50, 200, 300}, .table_k = {1600, 100, 90}};
  CHECK_THAT(table.kelvin_at(50), WithinRel(1600, 1e-12));
  CHECK_THAT(table.kelvin_at(100), WithinRel(400, 1e-12));
  CHECK_THAT(table.kelvin_at(300), WithinRel(90, 1e-12));
  CHECK_THROWS_WITH(table.kelvin_at(49),
                    ContainsSubstring("49 MHz, but the system-temperature table runs from 50"));

  const SignalPower signal = interpolate_signal({0.1, NAN, 0.4}, {10, NAN, 30});
  CHECK(signal(0.01) == 10);
  CHECK_THAT(signal(0.2), WithinRel(20, 1e-12));
  CHECK(signal(5) == 30);
  CHECK_THROWS_WITH(interpolate_signal({NAN}, {NAN}), ContainsSubstring("no bin"));
}

TEST_CASE("uv coverage does not depend on the thread count") {
  Workspace one(1);
  Workspace three(3);
  const Telescope telescope{.hours_per_day = 1,
                            .wedge = GENERATE(Wedge::moderate, Wedge::pessimistic)};
  CHECK(uv_coverage(telescope, 8, one).samples == uv_coverage(telescope, 8, three).samples);
}

TEST_CASE("impossible telescopes and bins are refused") {
  Workspace workspace;
  const Cosmology cosmology;
  const auto refuses = [&](const Telescope& telescope, const SensitivityOptions& options,
                           const char* cause, double z = 8) {
    CHECK_THROWS_WITH(sensitivity(telescope, cosmology, z, options, workspace),
                      ContainsSubstring(cause));
  };
  refuses({.stations = {Station{}}}, {}, "number of stations is 1");
  refuses({.stations = {{}, {.north_m = NAN}}}, {}, "coordinate [m] is nan");
  refuses({.stations = {{116.76, -26.82}, {116.77, -26.83}}}, {}, "must be in metres");
  refuses({.stations = {{}, {.east_m = 1e7}}}, {}, "in station diameters");
  refuses({.station_diameter_m = 0}, {}, "station_diameter_m is 0");
  refuses({.system_temperature = {.table_frequency_mhz = {200, 100}, .table_k = {1, 2}}}, {},
          "100 after 200");
  refuses({.declination_deg = 60}, {}, "not above the horizon");
  refuses({.hours_per_day = 20}, {}, "not above the horizon for 20 hours");
  refuses({.hours_per_day = 25}, {}, "hours_per_day is 25");
  refuses({.tracking_hours = 7}, {}, "tracking_hours is 7");
  refuses({.scan = Scan::drifting, .tracking_hours = 1}, {}, "does not track");
  refuses({.days = -1}, {}, "days is -1");
  refuses({.integration_s = 0}, {}, "integration_s is 0");
  refuses({}, {}, "redshift is 0", 0);
  refuses({}, {.bandwidth_mhz = 400}, "bandwidth_mhz is 400");
  refuses({}, {.channels = 1}, "channels is 1");
  refuses({}, {.k_per_mpc = {0.1}}, "at least two");
  refuses({}, {.k_per_mpc = {0.2, 0.1}}, "0.1 after 0.2");
  refuses({}, {.k_per_mpc = {0.1, 0.2}, .edges_per_mpc = {0.1, 0.2}}, "only one");
  refuses({}, {.signal = [](double) { return NAN; }}, "is nan mK^2");
}

}  // namespace reion::test

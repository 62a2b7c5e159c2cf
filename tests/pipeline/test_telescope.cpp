#include "io/files.hpp"
#include "reion/pipeline/telescope.hpp"
#include "support/fields.hpp"

namespace reion::test {
namespace {

TelescopeSettings settings_of(const Json& given, Json& resolved) {
  Section section(given, resolved, "telescope.");
  return read_telescope(section);
}

TelescopeSettings settings_of(const Json& given) {
  Json resolved;
  return settings_of(given, resolved);
}

}  // namespace

TEST_CASE("an empty telescope section is SKA1-Low, and its resolved form reads the same") {
  Json resolved;
  const TelescopeSettings settings = settings_of(Json(), resolved);
  CHECK(settings.telescope.stations.size() == 224);
  CHECK(settings.telescope.scan == Telescope{}.scan);
  CHECK(settings.telescope.wedge == Telescope{}.wedge);
  CHECK(resolved["station_diameter_m"] == 38);
  CHECK(resolved["mock"]["noise"] == true);
  Json again;
  settings_of(resolved, again);
  CHECK(again == resolved);
}

TEST_CASE("every telescope key reaches its option") {
  const auto [telescope, band, mock] = settings_of(Json::parse(R"({
    "station_diameter_m": 14, "latitude_deg": -30, "declination_deg": -20, "hours_per_day": 8,
    "system_temperature": {"sky_at_150_mhz_k": 300, "sky_index": -2.5, "receiver_k": 40},
    "tracking_hours": 2, "days": 90, "integration_s": 10, "wedge": "foreground-free",
    "wedge_buffer_h_per_mpc": 0.05, "bandwidth_mhz": 10, "channels": 100,
    "mock": {"uv_sampling": false, "noise": false, "beam": false, "remove_wedge": false,
             "seed": 5, "beam_baseline_m": 500, "wedge_depth_mpc": 300}})"));
  CHECK(telescope.station_diameter_m == 14);
  CHECK(telescope.latitude_deg == -30);
  CHECK(telescope.declination_deg == -20);
  CHECK(telescope.hours_per_day == 8);
  CHECK_THAT(telescope.system_temperature.kelvin_at(37.5), WithinRel(300 * 32 + 40, 1e-12));
  CHECK(telescope.tracking_hours == 2);
  CHECK(telescope.days == 90);
  CHECK(telescope.integration_s == 10);
  CHECK(telescope.wedge == Wedge::foreground_free);
  CHECK(telescope.wedge_buffer_h_per_mpc == 0.05);
  CHECK(band.bandwidth_mhz == 10);
  CHECK(band.channels == 100);
  CHECK_FALSE((mock.uv_sampling || mock.noise || mock.beam || mock.remove_wedge));
  CHECK(mock.seed == 5);
  CHECK(mock.beam_baseline_m == 500);
  CHECK(mock.wedge_depth_mpc == 300);
  CHECK(settings_of({{"scan", "drifting"}}).telescope.scan == Scan::drifting);
}

TEST_CASE("a layout and a system temperature are read from text tables") {
  const TemporaryFolder folder;
  const Telescope telescope =
      settings_of(
          {{"stations_file", folder.write("flat.csv", "east,north\r\n0,0\r\n30,40\r\n\r\n")},
           {"system_temperature",
            {{"file", folder.write("t.txt", "# MHz K\n200 100\n50 1600\n")}}}})
          .telescope;
  CHECK(telescope.stations.size() == 2);
  CHECK(telescope.longest_baseline_m() == 50);
  CHECK_THAT(telescope.system_temperature.kelvin_at(100), WithinRel(400, 1e-12));

  const Station second = read_stations(folder.write("hilly.txt", "0 0 0\n1 2 3\n")).at(1);
  CHECK(std::array{second.east_m, second.north_m, second.up_m} == std::array<double, 3>{1, 2, 3});
}

TEST_CASE("a bad telescope section is refused with its cause") {
  const TemporaryFolder folder;
  const auto refuses = [](const Json& given, const char* cause) {
    CHECK_THROWS_WITH(settings_of(given), ContainsSubstring(cause));
  };
  refuses({{"day", 1}}, R"(did you mean "days")");
  refuses({{"wedge", "optimist"}}, R"(did you mean "optimistic")");
  refuses({{"days", 0}}, "telescope.days is 0");
  refuses({{"channels", 2}}, "telescope.channels is 2");
  refuses({{"mock", {{"wedge_depth_mpc", 0}}}}, "telescope.mock.wedge_depth_mpc is 0");
  refuses({{"stations_file", folder / "absent.txt"}}, "absent.txt");
  refuses({{"stations_file", folder.write("wide.txt", "1 2 3 4\n")}}, "wide.txt has 4 columns");
  refuses({{"stations_file", folder.write("lone.txt", "1 2\n")}}, "lone.txt holds one station");
  const auto table = [&](const char* text) {
    return Json{{"system_temperature", {{"file", folder.write("t.txt", text)}}}};
  };
  refuses(table("100\n200\n"), "t.txt has 1 columns");
  refuses(table("100 500\n200 -1\n"), "t.txt: a tabulated system temperature [K] is -1");
  refuses({{"system_temperature", {{"file", "t.txt"}, {"receiver_k", 50}}}},
          R"(both "file" and "receiver_k")");
}

}  // namespace reion::test

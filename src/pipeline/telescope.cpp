#include "reion/pipeline/telescope.hpp"

#include <algorithm>

#include "reion/io/text_table.hpp"

namespace reion {
namespace {

void read_if_given(Section& section, const std::string& key, std::optional<double>& value) {
  if (section.has(key)) section.read(key, value.emplace());
}

void read_temperature(Section& section, SystemTemperature& temperature) {
  if (section.has("file")) {
    std::string file;
    section.read("file", file);
    for (const char* key : {"sky_at_150_mhz_k", "sky_index", "receiver_k"}) {
      require(!section.has(key), R"(telescope.system_temperature has both "file" and ")", key,
              "\", but the file gives the whole temperature");
    }
    temperature = read_system_temperature(file);
    return;
  }
  section.read("sky_at_150_mhz_k", temperature.sky_at_150_mhz_k);
  section.read("sky_index", temperature.sky_index);
  section.read("receiver_k", temperature.receiver_k);
}

void read_mock(Section& section, MockOptions& mock) {
  section.read("uv_sampling", mock.uv_sampling);
  section.read("noise", mock.noise);
  section.read("beam", mock.beam);
  section.read("remove_wedge", mock.remove_wedge);
  section.read("seed", mock.seed);
  read_if_given(section, "beam_baseline_m", mock.beam_baseline_m);
  section.read("wedge_depth_mpc", mock.wedge_depth_mpc);
}

}  // namespace

std::vector<Station> read_stations(const std::filesystem::path& path) {
  const auto columns = io::read_text_table(path).columns;
  require(columns.size() == 2 || columns.size() == 3, path.string(), " has ", columns.size(),
          " columns, but must have two or three: east, north and up [m]");
  require(columns[0].size() > 1, path.string(), " holds one station, but a baseline needs two");
  std::vector<Station> stations(columns[0].size());
  for (std::size_t i = 0; i < stations.size(); ++i) {
    stations[i] = {columns[0][i], columns[1][i], columns.size() == 3 ? columns[2][i] : 0};
  }
  return stations;
}

SystemTemperature read_system_temperature(const std::filesystem::path& path) {
  auto columns = io::read_text_table(path).columns;
  require(columns.size() == 2, path.string(), " has ", columns.size(),
          " columns, but must have two: frequency [MHz] and system temperature [K]");
  if (columns[0].front() > columns[0].back()) {
    for (std::vector<double>& column : columns) std::ranges::reverse(column);
  }
  SystemTemperature temperature{.table_frequency_mhz = columns[0], .table_k = columns[1]};
  try {
    temperature.validate();
  } catch (const std::invalid_argument& refusal) {
    fail(path.string(), ": ", refusal.what());
  }
  return temperature;
}

TelescopeSettings read_telescope(Section& section) {
  TelescopeSettings settings;
  Telescope& telescope = settings.telescope;
  if (section.has("stations_file")) {
    std::string file;
    section.read("stations_file", file);
    telescope.stations = read_stations(file);
  }
  section.read("station_diameter_m", telescope.station_diameter_m);
  section.read("latitude_deg", telescope.latitude_deg);
  section.within("system_temperature",
                 [&](Section& inner) { read_temperature(inner, telescope.system_temperature); });
  telescope.scan =
      section.choose<Scan>("scan", {{"tracking", Scan::tracking}, {"drifting", Scan::drifting}});
  read_if_given(section, "declination_deg", telescope.declination_deg);
  section.read("hours_per_day", telescope.hours_per_day);
  read_if_given(section, "tracking_hours", telescope.tracking_hours);
  section.read("days", telescope.days);
  section.read("integration_s", telescope.integration_s);
  telescope.wedge = section.choose<Wedge>("wedge", {{"moderate", Wedge::moderate},
                                                    {"optimistic", Wedge::optimistic},
                                                    {"foreground_free", Wedge::foreground_free},
                                                    {"pessimistic", Wedge::pessimistic}});
  section.read("wedge_buffer_h_per_mpc", telescope.wedge_buffer_h_per_mpc);
  section.read("bandwidth_mhz", settings.sensitivity.bandwidth_mhz);
  section.read("channels", settings.sensitivity.channels);
  section.within("mock", [&](Section& inner) { read_mock(inner, settings.mock); });
  section.refuse_unknown_keys();

  telescope.validate();
  settings.sensitivity.validate();
  settings.mock.validate();
  return settings;
}

}  // namespace reion

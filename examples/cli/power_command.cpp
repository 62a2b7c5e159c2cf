#include "cli/inputs.hpp"
#include "reion/statistics/chunks.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"

namespace reion::cli {
namespace {

/// JSON writes an empty bin's NaN as null.
void add_spectrum(const PowerSpectrum& spectrum, Json& json, Table& table) {
  json["edges_per_mpc"] = spectrum.edges_per_mpc;
  for (const auto& [name, values] : {std::pair<const char*, Json>{"k_per_mpc", spectrum.k_per_mpc},
                                     {"power", spectrum.power},
                                     {"delta2", spectrum.delta2},
                                     {"modes", spectrum.modes},
                                     {"k_centre_per_mpc", spectrum.k_centre_per_mpc},
                                     {"power_error", spectrum.power_error},
                                     {"delta2_error", spectrum.delta2_error}}) {
    json[name] = values;
    table.append(name, values);
  }
}

void add_spectrum(const CylindricalSpectrum& spectrum, Json& json, Table& table) {
  json.update({{"k_perp_edges_per_mpc", spectrum.bins.across.edges_per_mpc},
               {"k_par_edges_per_mpc", spectrum.bins.along.edges_per_mpc},
               {"k_perp_centre_per_mpc", spectrum.bins.across.centres_per_mpc()},
               {"k_par_centre_per_mpc", spectrum.bins.along.centres_per_mpc()},
               {"k_perp_per_mpc", spectrum.k_perp_per_mpc},
               {"k_par_per_mpc", spectrum.k_par_per_mpc},
               {"power", spectrum.power},
               {"modes", spectrum.modes},
               {"power_error", spectrum.power_error}});
  for (std::size_t row = 0; row < spectrum.power.size(); ++row) {
    table.append("k_perp_per_mpc",
                 std::vector(spectrum.k_par_per_mpc.size(), spectrum.k_perp_per_mpc[row]));
    table.append("k_par_per_mpc", spectrum.k_par_per_mpc);
    for (const char* name : {"power", "modes", "power_error"}) table.append(name, json[name][row]);
  }
}

/// Measures one chunk, and returns how many rows it added to the table.
template <Real T>
std::size_t measure_chunk(const PowerArguments& arguments, bool is_map, const Chunk& chunk,
                          const Field<T>& field, const std::optional<Field<T>>& other,
                          Workspace& workspace, Json& json, Table& table) {
  const Box& box = chunk.box;
  const PowerOptions options{.taper = arguments.taper, .line_of_sight = arguments.line_of_sight};
  if (arguments.cylindrical) {
    const auto bins =
        CylindricalBins{{arguments.edges_per_mpc}, {arguments.par_edges_per_mpc}}.or_logarithmic(
            box, arguments.bins, arguments.line_of_sight);
    const auto spectrum =
        other ? cylindrical_cross_spectrum(chunk.of(field), chunk.of(*other), box, bins, workspace,
                                           options)
              : cylindrical_spectrum(chunk.of(field), box, bins, workspace, options);
    add_spectrum(spectrum, json, table);
    return spectrum.k_perp_per_mpc.size() * spectrum.k_par_per_mpc.size();
  }
  const WavenumberBins bins = arguments.edges_per_mpc.empty()
                                  ? WavenumberBins::logarithmic(box, arguments.bins)
                                  : WavenumberBins{arguments.edges_per_mpc};
  const auto spectrum =
      other ? cross_spectrum(chunk.of(field), chunk.of(*other), box, bins, workspace, options)
            : power_spectrum(chunk.of(field), box, bins, workspace, options);
  add_spectrum(is_map ? as_map_spectrum(spectrum, box) : spectrum, json, table);
  return spectrum.modes.size();
}

template <Real T>
Report measure_power(const PowerArguments& arguments, const Input& input, Workspace& workspace) {
  const Box box = input.box(io::Maps::accepted);
  const auto chunks = split_into_chunks(box, arguments.chunks.value_or(1), arguments.line_of_sight);
  const Field<T> field = io::read_field<T>(arguments.field, io::Maps::accepted);
  std::optional<Field<T>> other;
  if (!arguments.cross.empty()) {
    other = io::read_field<T>(arguments.cross, io::Maps::accepted);
    require_shape(arguments.cross, View<const T>(*other).shape(), box.cells);
  }

  Report report;
  const std::vector<double>& redshifts = input.about().slice_redshifts;
  for (const Chunk& chunk : chunks) {
    Json& json =
        arguments.chunks ? report.json["chunks"].emplace_back(Json::object()) : report.json;
    const std::size_t rows = measure_chunk(arguments, input.is_map(), chunk, field, other,
                                           workspace, json, report.table);
    if (!arguments.chunks) continue;
    json.update({{"first_slice", chunk.first_slice}, {"slices", chunk.slices()}});
    report.table.append("first_slice", std::vector(rows, chunk.first_slice));
    if (redshifts.empty() || arguments.line_of_sight != 2) continue;
    const Index ends = 2 * chunk.first_slice + chunk.slices() - 1;
    const double middle = (redshifts.at(ends / 2) + redshifts.at((ends + 1) / 2)) / 2;
    json["redshift"] = middle;
    report.table.append("redshift", std::vector(rows, middle));
  }
  return report;
}

}  // namespace

Report run_power(const PowerArguments& arguments, Workspace& workspace) {
  const Input input(arguments);
  require(!input.is_map() ||
              !(arguments.cylindrical || arguments.chunks || arguments.taper != Taper::none),
          arguments.field,
          " is a map, which has no line of sight for --cylindrical, --chunks or --taper");
  const bool wide = arguments.double_precision || input.about().array.is_double() ||
                    (!arguments.cross.empty() && io::field_is_double(arguments.cross));
  return (wide ? measure_power<double> : measure_power<float>)(arguments, input, workspace);
}

}  // namespace reion::cli

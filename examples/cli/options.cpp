#include "cli/options.hpp"

#include <utility>

namespace reion::cli {
namespace {

CLI::Option* add_list(CLI::App& command, const char* name, std::vector<double>& values,
                      const char* help) {
  return command.add_option(name, values, help)
      ->type_name("a,b,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

/// `names` are those of an enumeration's values, in order.
template <class Enumeration>
void add_choice(CLI::App& command, const char* name, Enumeration& value,
                const std::vector<std::string>& names, const char* help) {
  const auto choose = [&value, names](const std::string& chosen) {
    value = static_cast<Enumeration>(std::ranges::find(names, chosen) - names.begin());
  };
  command.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str(names[static_cast<std::size_t>(value)]);
}

void add_overrides(CLI::App& command, ModelArguments& arguments) {
  command.add_option("--set", arguments.overrides, "Override one key; may be repeated")
      ->type_name("dotted.key=value")
      ->allow_extra_args(false);
}

void add_configuration_and_folder(CLI::App& command, ModelArguments& arguments) {
  command.add_option("CONFIG", arguments.configuration, "A JSON configuration")->required();
  add_overrides(command, arguments);
  command
      .add_option("-o,--output", arguments.output, "The folder; the same command carries on in it")
      ->type_name("DIR")
      ->required();
}

void add_overrides_and_outputs(CLI::App& command, ModelArguments& arguments) {
  add_overrides(command, arguments);
  command
      .add_option("-o,--output", arguments.output, ".npy for the main array, .h5 for every product")
      ->type_name("OUT");
  command.add_option("--picture", arguments.picture, "Draw a slice of each field")
      ->type_name("PNG");
}

void add_box(CLI::App& command, FieldArguments& arguments) {
  add_list(command, "--box-mpc", arguments.box_mpc, "Comoving sides, if the file does not say")
      ->type_name("L[,L,L]");
}

CLI::Option* add_field(CLI::App& command, FieldArguments& arguments) {
  CLI::Option* field = command.add_option("FIELD", arguments.field,
                                          "a.npy, a.h5, a.h5:dataset, or another code's file");
  add_box(command, arguments);
  return field;
}

void add_redshifts(CLI::App& command, FieldArguments& arguments) {
  auto* redshift =
      command.add_option("--redshift", arguments.redshift, "Of a box, if the file does not say");
  command
      .add_option("--z-min", arguments.z_min,
                  "Of a lightcone's first slice, if the file does not say")
      ->excludes(redshift);
}

void add_brightness(CLI::App& command, BrightnessArguments& arguments) {
  add_field(command, arguments);
  add_redshifts(command, arguments);
  command.add_option("--config", arguments.configuration, "A JSON configuration")
      ->type_name("CONFIG");
  add_overrides_and_outputs(command, arguments);
}

void add_line_of_sight(CLI::App& command, FieldArguments& arguments) {
  command.add_option("--line-of-sight", arguments.line_of_sight, "Its axis")
      ->check(CLI::Range(0, 2))
      ->capture_default_str();
}

CLI::Option* add_velocity(CLI::App& command, VelocityArguments& arguments) {
  CLI::Option* velocity =
      command.add_option("--velocity", arguments.velocity, "Along the line of sight")
          ->type_name("FIELD");
  add_choice(command, "--velocity-unit", arguments.velocity_unit, {"mpc_per_s", "km_per_s"},
             "A comoving dx/dt, or a proper peculiar velocity");
  return velocity;
}

}  // namespace

void add_options(CLI::App& command, ModelArguments& arguments) {
  command.add_option("CONFIG", arguments.configuration, "A JSON configuration")->required();
  add_overrides_and_outputs(command, arguments);
}

void add_options(CLI::App& command, IonizeArguments& arguments) {
  add_options(command, static_cast<ModelArguments&>(arguments));
  command.get_option("--output")->required();
  command
      .add_option("--density", arguments.density, "The overdensity at the configuration's redshift")
      ->type_name("FIELD|uniform")
      ->required();
  add_velocity(command, arguments);
  auto* halos =
      command.add_option("--halos", arguments.halos, "A .npy or text table: mass, then position")
          ->type_name("FILE");
  command.add_option("--halo-units", arguments.halo_units, "msun_h,mpc_h for units with h")
      ->capture_default_str()
      ->needs(halos);
}

void add_options(CLI::App& command, PowerArguments& arguments) {
  add_field(command, arguments)->required();
  auto* edges = add_list(command, "--edges-per-mpc", arguments.edges_per_mpc,
                         "The edges of the bins in k, or in k_perp");
  command.add_option("--bins", arguments.bins, "Logarithmic bins over all modes")
      ->capture_default_str()
      ->excludes(edges);
  command.add_option("--cross", arguments.cross, "The other field of a cross spectrum")
      ->type_name("FIELD");
  auto* cylindrical =
      command.add_flag("--cylindrical", arguments.cylindrical, "Bin in k_perp and |k_par|");
  add_list(command, "--par-edges-per-mpc", arguments.par_edges_per_mpc,
           "The edges of the bins in |k_par|")
      ->needs(cylindrical);
  command.add_option("--chunks", arguments.chunks,
                     "Measure this many equal stretches of the line of sight");
  add_choice(command, "--taper", arguments.taper, {"none", "hann", "blackman_harris"},
             "Along the line of sight");
  add_line_of_sight(command, arguments);
  command.add_flag("--double", arguments.double_precision,
                   "Compute in double precision, whatever the files hold");
}

void add_options(CLI::App& command, BubbleArguments& arguments) {
  add_field(command, arguments)->required();
  command.add_option("--threshold", arguments.threshold, "The region is the cells at or above it")
      ->default_str("0.5");
  command.add_flag("--below", arguments.below, "Take the cells at or below the threshold");
  add_choice(command, "--method", arguments.method,
             {"mean_free_path", "friends_of_friends", "spherical_average"},
             "How sizes are measured");
  add_choice(command, "--estimator", arguments.rays.estimator, {"exact", "tools21cm"},
             "Of the mean free path");
  // As a real number, so that 1e7 is understood.
  const auto set_rays = [&arguments](double rays) { arguments.rays.rays = std::llround(rays); };
  command.add_option_function<double>("--rays", set_rays, "How many")
      ->type_name("N")
      ->default_str("1e7")
      ->check(CLI::Range(1.0, static_cast<double>(MeanFreePathOptions::max_rays)).description(""));
  command.add_option("--seed", arguments.rays.seed, "Of the rays")->capture_default_str();
  command.add_flag("--periodic,!--not-periodic", arguments.periodic,
                   "Default: periodic, unless the file holds a lightcone");
}

void add_options(CLI::App& command, ObserveArguments& arguments) {
  add_brightness(command, arguments);
  add_list(command, "--edges-per-mpc", arguments.edges_per_mpc,
           "The edges of the errors' bins in k");
}

void add_options(CLI::App& command, DistortArguments& arguments) {
  add_brightness(command, arguments);
  command.get_option("FIELD")->required();
  command.get_option("--output")->required();
  add_velocity(command, arguments)->required();
  add_line_of_sight(command, arguments);
  command.add_flag("--real-space", arguments.real_space,
                   "The field has no velocity-gradient factor in it");
}

void add_options(CLI::App& command, DataSetArguments& arguments) {
  add_configuration_and_folder(command, arguments);
  command.add_option("--shard", arguments.shard, "Make only part I of N, with I from 0")
      ->type_name("I/N");
  command
      .add_option("--import", arguments.import,
                  "Another code's fields: a table with a column \"file\", and labels")
      ->type_name("TABLE");
}

void add_options(CLI::App& command, TrainArguments& arguments) {
  add_configuration_and_folder(command, arguments);
}

void add_options(CLI::App& command, PredictArguments& arguments) {
  command
      .add_option("PATHS", arguments.paths,
                  "[MODEL] INPUT. The input is a .npy batch, a data set, or a raw box or lightcone")
      ->required()
      ->expected(1, 2);
  auto* network = command.add_option("--network", arguments.network, "Layers, in place of a model")
                      ->type_name("NET.json");
  command.add_option("--weights", arguments.weights, "Their weights")
      ->type_name("W.safetensors")
      ->needs(network);
  network->needs("--weights");
  command
      .add_option("-o,--output", arguments.output,
                  ".npy for a row of predictions per sample, .h5 with names and intervals")
      ->type_name("OUT");
  add_box(command, arguments);
  add_redshifts(command, arguments);
  command.add_flag("--observed", arguments.observed,
                   "The field has been through the telescope already");
  add_choice(command, "--precision", arguments.precision, {"fp32", "bf16"}, "Of the products");
}

void add_options(CLI::App& command, InferArguments& arguments) {
  command
      .add_option("MODEL", arguments.model,
                  "An emulator's folder, or igm for the one that comes with reion")
      ->required();
  command
      .add_option("OBSERVATION", arguments.observation,
                  "A table of bands: k or its edges, delta2 [mK^2], error, upper_limit")
      ->required();
  command.add_option("--redshift", arguments.redshift)->required();
  const auto set_units = [&arguments](const std::string& name) {
    arguments.k_units =
        name == "per_mpc" ? io::WavenumberUnit::per_mpc : io::WavenumberUnit::h_per_mpc;
  };
  command.add_option_function<std::string>("--k-units", set_units, "If the table does not say")
      ->transform(CLI::IsMember({"per_mpc", "h_per_mpc"}, CLI::ignore_case));
  command
      .add_option("--covariance", arguments.covariance,
                  "Of the bands [mK^4], in place of their errors")
      ->type_name("FILE");
  command
      .add_option("--window", arguments.window,
                  "Row i: the weight of each true band in measured band i")
      ->type_name("FILE");
  command
      .add_option("-o,--output", arguments.chain,
                  "Write the chain as ROOT.txt and ROOT.paramnames, for GetDist")
      ->type_name("ROOT");
  command.add_option("--samples", arguments.samples, "Effective samples")
      ->check(CLI::Range(100, 100'000))
      ->capture_default_str();
  command.add_option("--seed", arguments.seed)->capture_default_str();
}

void add_options(CLI::App& command, std::string& path) {
  command.add_option("PATH", path, "A file, one of its fields, or a data set")->required();
}

}  // namespace reion::cli

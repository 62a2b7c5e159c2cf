/// The `reion` command: its arguments, and how it ends.

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <new>

#include "cli/commands.hpp"
#include "reion/core/error.hpp"

namespace {

using namespace reion;
using namespace reion::cli;

constexpr int bad_input = 2;

void add_model_options(CLI::App& command, ModelArguments& arguments) {
  command.add_option("CONFIG", arguments.configuration, "A JSON configuration")->required();
  command.add_option("--set", arguments.overrides, "Override one key; may be repeated")
      ->type_name("dotted.key=value")
      ->allow_extra_args(false);
  command
      .add_option("-o,--output", arguments.output, ".npy for the main array, .h5 for every product")
      ->type_name("OUT");
  command.add_option("--picture", arguments.picture, "Draw a slice of each field")
      ->type_name("PNG");
}

void add_power_options(CLI::App& command, PowerArguments& arguments) {
  command.add_option("FIELD", arguments.field, "a.npy, a.h5 or a.h5:dataset")->required();
  command
      .add_option("--box-mpc", arguments.box_mpc,
                  "Comoving sides; reion's own .h5 files know theirs")
      ->type_name("L[,L,L]")
      ->delimiter(',')
      ->allow_extra_args(false);
  auto* edges =
      command.add_option("--edges-per-mpc", arguments.edges_per_mpc, "The edges of the bins in k")
          ->type_name("a,b,...")
          ->delimiter(',')
          ->allow_extra_args(false);
  command.add_option("--bins", arguments.bins, "Logarithmic bins over all modes")
      ->capture_default_str()
      ->excludes(edges);
  command.add_option("--cross", arguments.cross, "The other field of a cross spectrum")
      ->type_name("FIELD");
  command.add_flag("--double", arguments.double_precision,
                   "Compute in double precision, whatever the files hold");
}

int run(int argc, char** argv) {
  CLI::App app("Simulate reionization and measure its 21-cm signal.", "reion");
  app.require_subcommand(1);
  app.set_version_flag("--version", std::string(version()));
  int threads = 0;
  bool json = false;
  std::string device = "cpu";
  std::function<Report(Workspace&)> chosen;
  const auto add_command = [&](const char* name, const char* purpose, const char* example,
                               auto function, const auto& arguments) -> CLI::App& {
    CLI::App* command = app.add_subcommand(name, purpose);
    command->footer(std::string("Example: reion ") + name + ' ' + example);
    command->add_option("--threads", threads, "Default: every core")
        ->check(CLI::Range(1, Workspace::max_threads));
    command->add_option("--device", device, "Where to compute")
        ->check(CLI::IsMember({"cpu", "cuda"}));
    command->add_flag("--json", json, "Print one JSON object and nothing else");
    command->callback([&, function] { chosen = std::bind_front(function, std::cref(arguments)); });
    return *command;
  };

  ModelArguments simulate;
  add_model_options(
      add_command("simulate", "Simulate a coeval box or a lightcone of brightness temperature [mK]",
                  "config.json --set seed=7 -o cone.h5 --picture cone.png", run_simulate, simulate),
      simulate);

  IonizeArguments ionize;
  CLI::App& ionize_command = add_command(
      "ionize", "Turn your own density into a neutral fraction",
      "config.json --set redshift=7 --density delta.npy -o x_hi.npy", run_ionize, ionize);
  add_model_options(ionize_command, ionize);
  ionize_command.get_option("--output")->required();
  ionize_command
      .add_option("--density", ionize.density, "The overdensity at the configuration's redshift")
      ->type_name("FIELD|uniform")
      ->required();
  ionize_command
      .add_option("--velocity", ionize.velocity,
                  "Comoving dx/dt [Mpc/s] along the last axis, for the brightness")
      ->type_name("FIELD");

  PowerArguments power;
  add_power_options(add_command("power", "Measure a spherically averaged power spectrum",
                                "box.npy --box-mpc 500 --bins 10", run_power, power),
                    power);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  Workspace workspace = device == "cuda" ? Workspace(Cuda{}) : Workspace(threads);
  const Report report = chosen(workspace);
  std::cout << (json ? report.json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'
                     : report.text);
  require(bool{std::cout.flush()}, "cannot write to standard output");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::invalid_argument& error) {
    std::cerr << "reion: " << error.what() << '\n';
    return bad_input;
  } catch (const std::bad_alloc&) {
    std::cerr << "reion: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "reion: " << error.what() << '\n';
  }
  return 1;
}

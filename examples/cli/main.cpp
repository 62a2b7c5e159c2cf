/// The `reion` command: its arguments, and how it ends.

#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>
#include <new>

#include "cli/options.hpp"
#include "reion/core/error.hpp"

namespace {

using namespace reion;
using namespace reion::cli;

constexpr int bad_input = 2;

int run(int argc, char** argv) {
  CLI::App app("Simulate reionization, measure and observe its 21-cm signal, and learn from it.",
               "reion");
  app.require_subcommand(1);
  app.set_version_flag("--version", std::string(version()));
  int threads = 0;
  bool json = false;
  bool csv = false;
  std::string device = "cpu";
  std::function<Report(Workspace&)> chosen;
  const auto add_command = [&]<class Arguments>(const char* name, const char* purpose,
                                                const char* example,
                                                Report (*function)(const Arguments&, Workspace&)) {
    CLI::App* command = app.add_subcommand(name, purpose);
    const auto arguments = std::make_shared<Arguments>();
    add_options(*command, *arguments);
    command->footer(join("Example: reion ", name, ' ', example));
    command->add_option("--threads", threads, "Default: every core")
        ->check(CLI::Range(1, Workspace::max_threads));
    command->add_option("--device", device, "Where to compute")
        ->check(CLI::IsMember({"cpu", "cuda"}));
    command->add_flag("--json", json, "Print one JSON object and nothing else");
    command->callback([=, &chosen] { chosen = std::bind_front(function, std::cref(*arguments)); });
    return command;
  };

  add_command("simulate", "Simulate a coeval box or a lightcone of brightness temperature [mK]",
              "config.json --set seed=7 -o cone.h5 --picture cone.png", run_simulate);
  add_command("ionize", "Turn your own density into a neutral fraction",
              "config.json --set redshift=7 --density delta.npy -o x_hi.npy", run_ionize);
  add_command("distort", "Move a real-space brightness into redshift space",
              "tb.npy --real-space --velocity v.npy --box-mpc 500 --redshift 9 -o moved.npy",
              run_distort);
  for (CLI::App* tabular :
       {add_command("power", "Measure a power spectrum", "box.npy --box-mpc 500 --bins 10",
                    run_power),
        add_command("bubbles", "Measure the sizes of ionized or neutral regions",
                    "x_hi.npy --box-mpc 500 --below", run_bubbles),
        add_command("observe",
                    "Give a telescope's errors on the power, and what it sees of a field",
                    "cone.h5 -o mock.h5 --picture mock.png", run_observe)}) {
    tabular->add_flag("--csv", csv, "Print the table as CSV and nothing else")->excludes("--json");
  }
  add_command("dataset", "Make many simulations from priors, or carry on making them",
              "priors.json -o cv --shard 0/8", run_dataset);
  add_command("train", "Train a network on data sets or arrays", "training.json -o model",
              run_train);
  add_command("predict", "Run a trained network", "model cone.h5 -o delta_z.npy", run_predict);
  add_command("infer", "Infer the ionized fraction and bubble sizes from band powers",
              "igm bands.csv --redshift 9.1", run_infer);
  add_command("info", "Say what a file or data set holds", "cone.h5", run_info);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  Workspace workspace = device == "cuda" ? Workspace(Cuda{}) : Workspace(threads);
  const Report report = chosen(workspace);
  if (report.json.is_null()) return 0;
  if (json) {
    std::cout << report.json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    std::cout << (csv ? report.table.as_csv() : report.text + report.table.as_text());
  }
  require(bool{std::cout.flush()}, "cannot write to standard output");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = run(argc, argv);
    // Every file is closed by now, and taking oneDNN's tables apart would add a tenth to a short
    // run.
    std::cout.flush();
    std::quick_exit(status);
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

/// `reion train` and `reion predict`.

#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "cli/progress_bar.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/input_file.hpp"
#include "reion/datasets/given_brightness.hpp"
#include "reion/io/npy.hpp"
#include "reion/learning/batch_file.hpp"
#include "reion/learning/fit.hpp"
#include "reion/learning/training_job.hpp"

namespace reion::cli {
namespace {

namespace fs = std::filesystem;

std::string lines_of(const std::string& title, const Json& scores, const Json& targets) {
  std::string text;
  for (std::size_t i = 0; i < std::min<std::size_t>(targets.size(), 10); ++i) {
    text += fmt::format("{}, {}:", title, targets[i].get<std::string>());
    for (const char* name : {"mse", "guess_mean_mse", "r2", "bias", "slope"}) {
      if (scores.contains(name))
        text += fmt::format(" {} {:.4g}", name,
                            scores[name][i].is_number() ? scores[name][i].get<double>() : NAN);
    }
    text += '\n';
  }
  return text;
}

Estimator bare_network(const PredictArguments& arguments, const nn::Extents& input_shape) {
  const Json architecture = read_json(arguments.network);
  std::optional<nn::Network> network;
  try {
    network = nn::read_network(architecture, input_shape);
  } catch (const std::invalid_argument& error) {
    fail(arguments.network, ", for samples of shape ", input_shape, ": ", error.what());
  }
  nn::load_weights(*network, arguments.weights);
  return {.members = {nn::Model{std::move(*network)}}};
}

/// Whether a .npy file holds samples of the model's product, rather than a raw field.
bool holds_samples(const Estimator& estimator, const std::string& input) {
  if (!estimator.data.is_object()) return true;
  const bool is_file = fs::is_regular_file(input);
  if (is_file && (extension_of(input) == ".csv" || extension_of(input) == ".txt")) return true;
  return is_file && extension_of(input) == ".npy" && io::npy_header(input).shape.size() != 3;
}

nn::Tensor predict_for(const Estimator& estimator, const PredictArguments& arguments,
                       const std::string& input, Workspace& workspace, Report& report) {
  if (is_data_set(input)) return estimator.predict(DataSet(input), workspace, arguments.precision);
  if (holds_samples(estimator, input))
    return estimator.predict_product(read_batch(input), workspace, arguments.precision);
  FieldArguments said = arguments;
  said.field = input;
  const Input about(said);
  GivenBrightness::Said given{.redshift =
                                  arguments.redshift ? arguments.redshift : arguments.z_min};
  if (!arguments.box_mpc.empty()) given.length_mpc = about.box().length_mpc;
  const GivenBrightness file(input, estimator.setting(), given);
  const bool observed = arguments.observed || !about.attribute("observed").empty();
  const nn::Tensor one = estimator.input_from(input, file.sky(1), observed, workspace);
  if (!about.about().length_mpc && !(given.length_mpc && given.redshift)) {
    report.add_note(input +
                    " does not say its cell size and redshifts, so what --box-mpc and --z-min "
                    "leave open is taken to be as in training");
  }
  return estimator.predict(one, workspace, arguments.precision);
}

void write_predictions(const std::string& output, const nn::Tensor& predictions,
                       const Json& report) {
  const std::vector<Index> shape(predictions.shape().begin(), predictions.shape().end());
  const std::span values(predictions.data(), predictions.size());
  if (io::field_format(output) == io::FieldFormat::npy) return io::write_npy(output, values, shape);
  io::Hdf5Writer file(output);
  file.add_attribute("product", "predictions");
  file.add_attribute("main_dataset", "predictions");
  file.add_array("predictions", values, shape, {.axes = "sample,target"});
  if (report.contains("targets"))
    file.add_vector("targets", report["targets"].get<std::vector<std::string>>(),
                    {.axes = "target"});
  for (const char* name : {"within_68", "within_95"}) {
    if (report.contains(name))
      file.add_vector(name, report[name].get<std::vector<double>>(), {.axes = "target"});
  }
  file.commit();
}

/// Lists the predictions and their intervals, unless they are too many to read.
void describe(const Estimator& estimator, const nn::Tensor& predictions, Report& report) {
  const Index samples = predictions.shape()[0];
  const Index width = predictions.size() / samples;
  report.json.update(
      {{"samples", samples},
       {"shape", std::vector(predictions.shape().begin(), predictions.shape().end())}});
  if (!estimator.targets.empty()) report.json["targets"] = estimator.targets;
  for (const ErrorBars& bars : estimator.error_bars) {
    report.json["within_68"].push_back(bars.within_68);
    report.json["within_95"].push_back(bars.within_95);
    report.json["intervals_from"] = estimator.error_bars_from;
  }
  for (Index i = 0; predictions.size() <= 100'000 && i < predictions.size(); ++i) {
    const double value = predictions[i];
    report.json["predictions"][i / width].push_back(value);
    std::string line = fmt::format(
        "{} = {:.5g}",
        estimator.targets.empty() ? join("output_", i % width) : estimator.targets.at(i % width),
        value);
    if (!estimator.error_bars.empty()) {
      const auto [narrow, wide] = estimator.error_bars.at(i % width);
      report.json["interval_68"][i / width].push_back({value - narrow, value + narrow});
      report.json["interval_95"][i / width].push_back({value - wide, value + wide});
      line += fmt::format(" +- {:.2g} (68%), +- {:.2g} (95%), from {}", narrow, wide,
                          estimator.error_bars_from);
    }
    if (samples == 1 && width <= 20) report.text += line + '\n';
  }
}

}  // namespace

Report run_train(const TrainArguments& arguments, Workspace& workspace) {
  Report report{.json = run_training(read_overridden(arguments),
                                     fs::path(arguments.configuration.value()).parent_path(),
                                     arguments.output, workspace, progress_log("training"))};
  const Json& scores = report.json;
  report.text = fmt::format("trained on {} samples\n", scores["training_samples"].get<Index>());
  if (scores.contains("test")) report.text += lines_of("test", scores["test"], scores["targets"]);
  for (const Json& set : scores.value("sets", Json::array())) {
    const std::string path = set["path"];
    if (set["without_label"] > 0)
      report.text += fmt::format("{}: {} samples have no label, and were not used\n", path,
                                 set["without_label"].get<Index>());
    if (set.contains("test") && scores["sets"].size() > 1)
      report.text += lines_of(path, set["test"], scores["targets"]);
    if (set.contains("left_out"))
      report.text += lines_of(path + " left out", set["left_out"], scores["targets"]);
  }
  report.text += fmt::format("wrote {}\n", arguments.output);
  return report;
}

Report run_predict(const PredictArguments& arguments, Workspace& workspace) {
  workspace.require_cpu("prediction");
  const bool bare = !arguments.network.empty();
  require(arguments.paths.size() == (bare ? 1 : 2),
          "predict takes MODEL INPUT, or --network NET.json --weights W.safetensors INPUT");
  const std::string& input = arguments.paths.back();
  const std::string& output = arguments.output;
  if (!output.empty()) {
    std::ignore = io::field_format(output);
    require_writable(output);
    std::error_code absent;
    require(!fs::equivalent(input, output, absent), "the output ", output,
            " would replace the input");
  }
  Report report;
  nn::Tensor predictions = bare ? read_batch(input) : nn::Tensor();
  const Estimator estimator = bare ? bare_network(arguments, predictions.shape().sample())
                                   : Estimator::load(arguments.paths.front());
  predictions = bare ? estimator.predict(predictions, workspace, arguments.precision)
                     : predict_for(estimator, arguments, input, workspace, report);
  describe(estimator, predictions, report);
  if (output.empty()) return report;
  write_predictions(output, predictions, report.json);
  report.text += fmt::format("wrote {} predictions to {}\n", predictions.shape()[0], output);
  return report;
}

}  // namespace reion::cli

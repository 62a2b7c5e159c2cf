#include "reion/learning/emulator.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "reion/inference/covariance.hpp"
#include "reion/inference/scores.hpp"
#include "reion/learning/fit.hpp"

namespace reion {
namespace {

constexpr int emulator_version = 1;
constexpr Index most_known = 2000;

std::vector<double> widened(nn::ConstView values) { return {values.begin(), values.end()}; }

void encode(const Encoder& encoder, std::span<const double> points, Index parameters,
            nn::Tensor& inputs) {
  const Index count = std::ssize(points) / parameters;
  require(count * parameters == std::ssize(points), "the emulator takes rows of ", parameters,
          " parameters");
  inputs.resize({count, encoder.encode ? encoder.width : parameters});
  if (!encoder.encode)
    std::ranges::transform(points, inputs.begin(), [](double x) { return static_cast<float>(x); });
  for (Index row = 0; encoder.encode && row < count; ++row)
    encoder.encode(points.subspan(row * parameters, parameters), &inputs[row * encoder.width]);
}

nn::SampleSource examples_of(const Emulator::Models& models, Index parameters,
                             const Encoder& encoder) {
  nn::require_batch("the emulator's parameters", models.parameters, {parameters});
  require(models.outputs.shape().rank() == 2 &&
              models.outputs.shape()[0] == models.parameters.shape()[0] &&
              models.outputs.shape()[0] > 1,
          "an emulator needs several models, with a row of outputs for each");
  nn::Tensor inputs;
  encode(encoder, widened(models.parameters), parameters, inputs);
  nn::Tensor logarithms(models.outputs.shape());
  std::ranges::transform(models.outputs, logarithms.begin(), [](float x) { return std::log(x); });
  nn::require_finite("the logarithms of the emulator's outputs", logarithms);
  return hold_examples(std::move(inputs), std::move(logarithms));
}

nn::Tensor spread_rows(nn::ConstView all) {
  const Index count = std::min(all.shape()[0], most_known);
  nn::Tensor some({count, all.shape()[1]});
  for (Index row = 0; row < count; ++row)
    std::ranges::copy(all.rows(row * all.shape()[0] / count, 1), &some[row * all.shape()[1]]);
  return some;
}

/// Four digits keep the file small.
Json rounded(nn::ConstView table) {
  Json values = Json::array();
  for (const float value : table) values.push_back(Json::parse(join(std::setprecision(4), value)));
  return values.dump();
}

nn::Tensor table_of(const Json& stored, Index columns) {
  const std::vector<float> values = Json::parse(stored.get<std::string>());
  require(!values.empty() && std::ssize(values) % columns == 0, "its known models are cut short");
  nn::Tensor table({std::ssize(values) / columns, columns});
  std::ranges::copy(values, table.begin());
  return table;
}

}  // namespace

Emulator::Emulator(std::vector<std::string> names, const Models& training, const Models& validation,
                   const Recipe& recipe, const Workspace& workspace, Encoder encoder)
    : model_(fit(recipe, examples_of(training, std::ssize(names), encoder),
                 examples_of(validation, std::ssize(names), encoder), {}, workspace)
                 .members.front()),
      names_(std::move(names)),
      encoder_(std::move(encoder)),
      parameters_(spread_rows(training.parameters)),
      outputs_(spread_rows(training.outputs)) {
  require(recipe.ensemble == 1 && recipe.training.mixture_components() == 0,
          "an emulator is one network, and gives no mixture");
  const Index size = std::ssize(names_);
  const Index count = training.parameters.shape()[0];
  density_ = GaussianMixtureDensity::fit(widened(training.parameters), size,
                                         std::clamp<Index>(count / 150, 1, 32));
  for (Index i = 0; i < size; ++i) {
    std::vector<double> column(count);
    for (Index row = 0; row < count; ++row) column[row] = training.parameters[row * size + i];
    low_.push_back(std::ranges::min(column));
    high_.push_back(std::ranges::max(column));
    require(low_[i] < high_[i], "the parameter ", names_[i],
            " is the same in every training model");
    reach_.push_back(deviation_of(column));
  }
  const std::vector<double> points = widened(validation.parameters);
  std::vector<double> distances;
  for (std::size_t first = 0; first < points.size(); first += size)
    distances.push_back(remoteness(std::span(points).subspan(first, size)));
  for (double& unit : reach_) unit *= std::max(quantile(distances, 0.99), 1e-6);

  // In the logarithm, so that a few models that are far off do not decide it.
  Session session(*this);
  const std::span<const double> predicted = session(points);
  std::vector<double> errors(predicted.size());
  std::ranges::transform(validation.outputs, predicted, errors.begin(),
                         [](double truth, double model) { return std::log(truth / model); });
  error_ = {estimate_covariance(errors, outputs())};
}

Emulator::Emulator(const std::filesystem::path& folder)
    : Emulator(nn::load_model(folder), folder) {}

Emulator::Emulator(nn::SavedModel saved, const std::filesystem::path& folder)
    : model_(std::move(saved.model)) {
  require(saved.metadata.contains("emulator"), folder.string(),
          " holds a model, but not an emulator");
  const Json& stored = saved.metadata["emulator"];
  require(stored.value("format_version", Json()) <= emulator_version, folder.string(),
          " is in a newer format: use a newer reion");
  try {
    about = stored.at("about");
    stored.at("names").get_to(names_);
    density_ = GaussianMixtureDensity::from_json(stored.at("density"));
    stored.at("relative_covariance").get_to(error_.relative_covariance);
    for (const auto& [key, values] :
         {std::pair{"low", &low_}, {"high", &high_}, {"reach", &reach_}}) {
      require(stored.at(key).get_to(*values).size() == names_.size(), "its ", key,
              " does not fit its parameters");
    }
    require(model_.network.input_shape() == nn::Extents{std::ssize(names_)} &&
                density_->dimensions() == std::ssize(names_),
            "its names do not fit its network");
    parameters_ = table_of(stored.at("known_parameters"), std::ssize(names_));
    outputs_ = table_of(stored.at("known_outputs"), model_.network.output_shape().size());
    require(outputs_.shape()[0] == parameters_.shape()[0], "its known models are cut short");
  } catch (const std::exception& error) {
    fail(folder.string(), " is damaged: ", error.what());
  }
}

void Emulator::save(const std::filesystem::path& folder) const {
  require(!encoder_.encode, "an emulator with an encoder cannot be saved");
  nn::save_model(folder, model_,
                 {{"emulator",
                   {{"format_version", emulator_version},
                    {"about", about},
                    {"names", names_},
                    {"density", density_.value().to_json()},
                    {"relative_covariance", error_.relative_covariance},
                    {"low", low_},
                    {"high", high_},
                    {"reach", reach_},
                    {"known_parameters", rounded(parameters_)},
                    {"known_outputs", rounded(outputs_)}}}});
}

double Emulator::log_density(std::span<const double> point) const {
  require(point.size() == names_.size(), "the emulator has ", names_.size(), " parameters, not ",
          point.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (!(point[i] >= low_[i] && point[i] <= high_[i]))
      return -std::numeric_limits<double>::infinity();
  }
  return density_.value().log_density(point);
}

double Emulator::remoteness(std::span<const double> point) const {
  require(point.size() == names_.size(), "the emulator has ", names_.size(), " parameters, not ",
          point.size());
  double least = std::numeric_limits<double>::infinity();
  for (const float* known = parameters_.begin(); known != parameters_.end();
       known += point.size()) {
    double squares = 0;
    for (std::size_t i = 0; i < point.size(); ++i)
      squares += std::pow((point[i] - known[i]) / reach_[i], 2);
    least = std::min(least, squares);
  }
  return std::sqrt(least);
}

std::span<const double> Emulator::Session::operator()(std::span<const double> points) {
  // Whole multiples of 8 rows keep the number of plans small, as walkers come and go.
  encode(emulator_->encoder_, points, std::ssize(emulator_->names_), inputs_);
  const Index count = inputs_.shape()[0];
  inputs_.resize({round_up(count, 8), inputs_.shape()[1]});
  logarithms_.resize({inputs_.shape()[0], emulator_->outputs()});
  predictor_.predict(inputs_, logarithms_);
  outputs_.resize(count * emulator_->outputs());
  std::ranges::transform(logarithms_.rows(0, count), outputs_.begin(),
                         [](float x) { return std::exp(x); });
  return outputs_;
}

}  // namespace reion

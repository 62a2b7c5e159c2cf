#include "reion/learning/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/batch_file.hpp"
#include "reion/learning/examples.hpp"
#include "reion/nn/model_files.hpp"
#include "reion/nn/predictor.hpp"

namespace reion {
namespace {

constexpr int estimator_version = 1;

/// The name of the product that writes `array`, or empty for a label or parameter.
std::string product_of(const Json& configuration, const std::string& array) {
  std::string found;
  for (const auto& entry : configuration.at("products").items()) {
    if (array == entry.key() || array.starts_with(entry.key() + '_')) found = entry.key();
  }
  return found;
}

/// Members are kept under the name of their save, so that a kill cannot mix two saves.
std::filesystem::path member_folder(const std::filesystem::path& folder, Index save,
                                    std::size_t number) {
  return folder / "members" / std::to_string(save) / std::to_string(number);
}

void for_batches(const nn::SampleSource& examples,
                 const std::function<void(const nn::Samples&)>& use) {
  if (examples.in_memory) return use(*examples.in_memory);
  constexpr Index block = 64;
  nn::Tensor inputs(examples.input_shape.batched(block));
  nn::Tensor truths(examples.target_shape.batched(block));
  for (Index first = 0; first < examples.count; first += block) {
    const Index count = std::min(block, examples.count - first);
    for (Index n = 0; n < count; ++n) {
      examples.read(first + n,
                    {inputs.data() + n * examples.input_shape.size(), examples.input_shape},
                    {truths.data() + n * examples.target_shape.size(), examples.target_shape});
    }
    use({inputs.rows(0, count), truths.rows(0, count)});
  }
}

std::vector<double> distances(const Outcomes& outcomes, std::size_t target) {
  std::vector<double> errors(outcomes.truth.at(target).size());
  std::ranges::transform(outcomes.truth[target], outcomes.predicted[target], errors.begin(),
                         [](double a, double b) { return std::abs(a - b); });
  return errors;
}

}  // namespace

double Outcomes::share_within(double distance, std::size_t target) const {
  const std::vector<double> errors = distances(*this, target);
  return coverage(errors, std::vector(errors.size(), 0.0), std::vector(errors.size(), distance));
}

void Outcomes::append(const Outcomes& more) {
  truth.resize(more.truth.size());
  predicted.resize(truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    truth[i].insert(truth[i].end(), more.truth[i].begin(), more.truth[i].end());
    predicted[i].insert(predicted[i].end(), more.predicted[i].begin(), more.predicted[i].end());
  }
}

ErrorBars ErrorBars::of(const Outcomes& outcomes, std::size_t target) {
  const std::vector<double> errors = distances(outcomes, target);
  return {quantile(errors, 0.68), quantile(errors, 0.95)};
}

Json setting_of(const Json& configuration, const std::string& array) {
  const std::string name = product_of(configuration, array);
  if (name.empty()) return {};
  const Json& product = configuration["products"][name];
  Json setting{{"box", configuration["box"]}, {"products", {{name, product}}}};
  for (const char* key : {"h", "omega_m"})
    setting["cosmology"][key] = configuration["cosmology"][key];
  if (configuration.contains("lightcone")) {
    for (const char* key : {"z_min", "z_max"})
      setting["lightcone"][key] = configuration["lightcone"][key];
  } else {
    setting["redshift"] = configuration["redshift"];
  }
  if (product.value("telescope", false)) setting["telescope"] = configuration["telescope"];
  return setting;
}

void require_setting(const Json& setting, const Json& configuration, const std::string& array,
                     const std::string& name) {
  // The others change a sample's noise or its distances a little, but not what it shows.
  const auto matters = [](const std::string& key) {
    return !key.starts_with("cosmology.") && !key.ends_with(".seed") &&
           !key.ends_with(".shift_repeats");
  };
  for (const auto& [key, wanted, found] : differences(setting, setting_of(configuration, array))) {
    require(!matters(key), "in ", name, ", ", key.empty() ? array : key, " is ", found, ", but ",
            wanted, " is needed");
  }
}

nn::Tensor Estimator::predict(nn::ConstView inputs, const Workspace& workspace,
                              nn::Precision precision) const {
  require(!members.empty(), "the estimator has no network");
  nn::Tensor sum;
  for (const nn::Model& member : members) {
    nn::Tensor outputs = nn::Predictor(member, workspace, precision).predict(inputs);
    if (mixture_components > 0)
      outputs = nn::Mixture(std::move(outputs), mixture_components).mean();
    sum.resize(outputs.shape());
    for (Index i = 0; i < sum.size(); ++i)
      sum[i] += outputs[i] / static_cast<float>(members.size());
  }
  return sum;
}

nn::Tensor Estimator::predict(const nn::SampleSource& examples, const Workspace& workspace,
                              nn::Precision precision) const {
  nn::Tensor all({examples.count, std::ssize(targets)});
  for_batches(examples, [&, next = all.data()](const nn::Samples& batch) mutable {
    next = std::ranges::copy(predict(batch.inputs, workspace, precision), next).out;
  });
  return all;
}

Outcomes Estimator::test(const nn::SampleSource& examples, const Workspace& workspace) const {
  const Index size = examples.target_shape.size();
  Outcomes outcomes{std::vector<std::vector<double>>(size), std::vector<std::vector<double>>(size)};
  for_batches(examples, [&](const nn::Samples& batch) {
    const nn::Tensor predicted = predict(batch.inputs, workspace);
    require(predicted.size() == batch.targets.size(), "the network gives ",
            predicted.shape().sample(), " outputs for ", size, " targets");
    for (Index i = 0; i < predicted.size(); ++i) {
      outcomes.truth[i % size].push_back(batch.targets[i]);
      outcomes.predicted[i % size].push_back(predicted[i]);
    }
  });
  return outcomes;
}

void Estimator::set_error_bars(const Outcomes& outcomes, std::string from) {
  error_bars.clear();
  for (std::size_t target = 0; target < outcomes.truth.size(); ++target)
    error_bars.push_back(ErrorBars::of(outcomes, target));
  error_bars_from = std::move(from);
}

nn::Tensor Estimator::predict_product(nn::ConstView batch, const Workspace& workspace,
                                      nn::Precision precision) const {
  // One vector is one sample, unless samples are single numbers.
  const nn::Extents& wanted = members.front().network.input_shape();
  if (batch.shape() == wanted ||
      (wanted.size() > 1 && batch.shape() == nn::Extents{wanted.size(), 1}))
    batch = {batch.data(), wanted.batched(1)};
  require(batch.shape().rank() > 1 && batch.shape().size() > 0, "the inputs have shape ",
          batch.shape(), ", but must be a batch, with a sample for each index along axis 0");
  if (input.steps.empty()) return predict(batch, workspace, precision);
  return predict(apply_to_batch(input, batch, workspace), workspace, precision);
}

nn::Tensor Estimator::predict(const DataSet& set, const Workspace& workspace,
                              nn::Precision precision) const {
  require_setting(data, set.configuration(), input.product, set.path().string());
  Selection all{&set, std::vector<Index>(set.count())};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  return predict(load_examples({&all, 1}, input, {}, workspace), workspace, precision);
}

Configuration Estimator::setting() const {
  require(data.is_object(),
          "this model was not trained on a data set's products, so it takes only a .npy batch of "
          "its inputs");
  Json simulation = data;
  simulation.erase("products");
  return Configuration(simulation);
}

nn::Tensor Estimator::input_from(const std::string& name, const Sky& sky, bool observed,
                                 Workspace& workspace) const {
  const Configuration configuration = setting();
  const std::string key = product_of(data, input.product);
  Json resolved;
  Section section(data["products"][key], resolved, "products." + key + '.');
  std::array product{DataProduct::read(section, key, configuration.lightcone.has_value())};
  require(product[0].telescope || !observed, name,
          " has been through a telescope, but the model was trained without one");
  if (observed) product[0].telescope = false;
  Sample sample;
  measure_products(product, fit_sky(name, sky, product, configuration), configuration, workspace,
                   sample);
  const SampleArray& array = sample.arrays.at(input.product);
  nn::Tensor values(extents_of(array.shape));
  std::ranges::copy(array.values, values.begin());
  Workspace alone(1);
  input.apply(values, alone);
  values.resize(values.shape().batched(1));
  return values;
}

void Estimator::save(const std::filesystem::path& folder, const nn::LayerKinds& kinds) const {
  require(!members.empty(), "the estimator has no network");
  Index save = 1;
  while (std::filesystem::exists(member_folder(folder, save, 1).parent_path())) ++save;
  for (std::size_t number = 1; number < members.size(); ++number)
    nn::save_model(member_folder(folder, save, number), members[number], {}, kinds);
  Json about{{"format_version", estimator_version},
             {"input", input.to_json()},
             {"targets", targets},
             {"members", members.size()},
             {"save", save},
             {"mixture_components", mixture_components},
             {"data", data},
             {"error_bars", Json::array()},
             {"error_bars_from", error_bars_from}};
  for (const ErrorBars& bars : error_bars)
    about["error_bars"].push_back({bars.within_68, bars.within_95});
  if (data.is_object()) {
    // For the reader of the file. They follow from the data's keys.
    const Configuration configuration = setting();
    about["cell_mpc"] = {configuration.box.cell_mpc(0), configuration.box.cell_mpc(1),
                         configuration.box.cell_mpc(2)};
    about["redshifts"] = redshifts;
  }
  nn::save_model(folder, members.front(), {{"estimator", about}}, kinds);
  std::error_code absent;
  for (const std::filesystem::path& older :
       std::filesystem::directory_iterator(folder / "members", absent)) {
    if (older.filename() != std::to_string(save) &&
        std::filesystem::exists(older / "1" / "model.json"))
      std::filesystem::remove_all(older);
  }
}

Estimator Estimator::load(const std::filesystem::path& folder, const nn::LayerKinds& kinds) {
  auto [model, metadata] = nn::load_model(folder, kinds);
  Estimator estimator;
  for (Index i = 0; i < model.network.output_shape().size(); ++i)
    estimator.targets.push_back(join("output_", i));
  estimator.members.push_back(std::move(model));
  if (!metadata.contains("estimator")) return estimator;
  try {
    const Json& about = metadata["estimator"];
    require(about.at("format_version") <= estimator_version, folder.string(),
            " has format version ", about["format_version"], ": use a newer reion");
    Json resolved;
    Section section(about.at("input"), resolved, "input.");
    estimator.input = InputRule::read(section);
    about.at("targets").get_to(estimator.targets);
    about.at("mixture_components").get_to(estimator.mixture_components);
    estimator.data = about.at("data");
    estimator.redshifts = about.value("redshifts", std::vector<double>());
    for (const Json& bars : about.at("error_bars"))
      estimator.error_bars.push_back({bars.at(0), bars.at(1)});
    about.at("error_bars_from").get_to(estimator.error_bars_from);
    const std::filesystem::path root =
        std::filesystem::is_directory(folder) ? folder : folder.parent_path();
    for (std::size_t number = 1; number < about.at("members"); ++number) {
      estimator.members.push_back(
          nn::load_model(member_folder(root, about.at("save"), number), kinds).model);
    }
  } catch (const Json::exception& error) {
    fail(folder.string(), " is damaged: ", error.what());
  }
  return estimator;
}

}  // namespace reion

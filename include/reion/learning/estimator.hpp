#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "reion/datasets/data_set.hpp"
#include "reion/datasets/products.hpp"
#include "reion/learning/recipe.hpp"

namespace reion {

/// For each target, its true and predicted values over some samples.
struct Outcomes {
  std::vector<std::vector<double>> truth;
  std::vector<std::vector<double>> predicted;

  void append(const Outcomes& more);
  /// The share of one target's predictions that lie within `distance` of the truth.
  [[nodiscard]] double share_within(double distance, std::size_t target) const;
};

/// How far from the truth predictions of one target lay: within these, 68% and 95% of the time.
struct ErrorBars {
  double within_68 = 0;
  double within_95 = 0;

  [[nodiscard]] static ErrorBars of(const Outcomes& outcomes, std::size_t target);
};

/// Trained networks, with all that it takes to give them what they were trained on.
struct Estimator {
  InputRule input;
  /// A name for each target.
  std::vector<std::string> targets;
  std::vector<nn::Model> members;
  /// Of each member, if its outputs are a `nn::Mixture`.
  Index mixture_components = 0;
  /// The configuration of the first data set: its box, redshifts, telescope and the input's
  /// product. Null if the inputs were bare arrays.
  Json data;
  /// Of its slices or chunks.
  std::vector<double> redshifts;
  /// One for each target, or none; and in words, the samples that they were measured on.
  std::vector<ErrorBars> error_bars;
  std::string error_bars_from;

  /// (samples, targets): the members' mean, for inputs that have been through the rule.
  [[nodiscard]] nn::Tensor predict(nn::ConstView inputs, const Workspace& workspace,
                                   nn::Precision precision = nn::Precision::fp32) const;
  [[nodiscard]] nn::Tensor predict(const nn::SampleSource& examples, const Workspace& workspace,
                                   nn::Precision precision = nn::Precision::fp32) const;
  /// The same for a batch of the product, or one sample of it, before the rule's steps.
  [[nodiscard]] nn::Tensor predict_product(nn::ConstView batch, const Workspace& workspace,
                                           nn::Precision precision = nn::Precision::fp32) const;
  /// The same for every sample of a data set, which is refused unless it has the model's setting.
  [[nodiscard]] nn::Tensor predict(const DataSet& set, const Workspace& workspace,
                                   nn::Precision precision = nn::Precision::fp32) const;
  void set_error_bars(const Outcomes& outcomes, std::string from);
  [[nodiscard]] Outcomes test(const nn::SampleSource& examples, const Workspace& workspace) const;

  /// A batch of one: the input for a raw box or lightcone, which is refused unless it fits. One
  /// that is `observed` has been through the telescope already. `name` stands for it in messages.
  [[nodiscard]] nn::Tensor input_from(const std::string& name, const Sky& sky, bool observed,
                                      Workspace& workspace) const;
  /// The box, redshifts and telescope of `data`.
  [[nodiscard]] Configuration setting() const;

  void save(const std::filesystem::path& folder,
            const nn::LayerKinds& kinds = nn::LayerKinds::built_in()) const;
  /// Takes any saved `nn::Model` too.
  [[nodiscard]] static Estimator load(const std::filesystem::path& folder,
                                      const nn::LayerKinds& kinds = nn::LayerKinds::built_in());
};

/// Of a data set's configuration, what decides the meaning of one of its arrays. Sets that differ
/// in it cannot be mixed.
[[nodiscard]] Json setting_of(const Json& configuration, const std::string& array);

/// Refuses a data set whose `array` does not mean what `setting` says, naming the key.
void require_setting(const Json& setting, const Json& configuration, const std::string& array,
                     const std::string& name);

}  // namespace reion

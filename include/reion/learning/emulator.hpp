#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "reion/inference/density.hpp"
#include "reion/inference/likelihood.hpp"
#include "reion/learning/recipe.hpp"
#include "reion/nn/model_files.hpp"
#include "reion/nn/predictor.hpp"

namespace reion {

/// Turns parameters into a network's input, where that is not the parameters themselves.
struct Encoder {
  Index width = 0;
  std::function<void(std::span<const double> parameters, float* input)> encode;
};

/// A network from a few parameters to positive outputs, such as band powers. It knows its own
/// error, and where its training models lie. It never changes, so threads can share it.
class Emulator {
 public:
  /// Simulated models: (models, parameters) and (models, outputs).
  struct Models {
    nn::ConstView parameters;
    nn::ConstView outputs;
  };

  /// Learns the outputs' logarithms from `training`, and measures its error on `validation`.
  Emulator(std::vector<std::string> names, const Models& training, const Models& validation,
           const Recipe& recipe, const Workspace& workspace, Encoder encoder = {});
  explicit Emulator(const std::filesystem::path& folder);
  /// Refuses an emulator with an encoder.
  void save(const std::filesystem::path& folder) const;

  /// Evaluates an emulator, which must outlive it. Give each thread its own.
  class Session {
   public:
    explicit Session(const Emulator& emulator)
        : emulator_(&emulator), predictor_(emulator.model_, alone_) {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    Session(Session&&) = delete;
    Session& operator=(Session&&) = delete;
    ~Session() = default;

    /// Rows of outputs for rows of parameters, valid until the next call.
    std::span<const double> operator()(std::span<const double> points);

   private:
    const Emulator* emulator_;
    Workspace alone_{1};
    nn::Predictor predictor_;
    nn::Tensor inputs_;
    nn::Tensor logarithms_;
    std::vector<double> outputs_;
  };

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Index outputs() const { return outputs_.shape()[1]; }
  /// Up to 2000 of the training models, evenly spread over them.
  [[nodiscard]] Models known_models() const { return {parameters_, outputs_}; }
  [[nodiscard]] const ModelError& error() const { return error_; }

  /// That of the training models.
  [[nodiscard]] const GaussianMixtureDensity& density() const { return density_.value(); }
  /// Its logarithm, but -∞ outside their range of any parameter.
  [[nodiscard]] double log_density(std::span<const double> point) const;
  /// The distance to the nearest known model, in units of the parameters' deviations, over the
  /// distance that 99% of the validation models are within. Models often lie near a surface, so a
  /// point can be far from all of them while each parameter is in range.
  [[nodiscard]] double remoteness(std::span<const double> point) const;
  [[nodiscard]] bool is_far(std::span<const double> point) const { return remoteness(point) > 1; }

  /// The caller's own, saved with it.
  Json about;

 private:
  Emulator(nn::SavedModel saved, const std::filesystem::path& folder);

  nn::Model model_;
  std::vector<std::string> names_;
  Encoder encoder_;
  std::optional<GaussianMixtureDensity> density_;
  ModelError error_;
  nn::Tensor parameters_;
  nn::Tensor outputs_;
  /// Of each parameter: its least and greatest values, and its unit of `remoteness`.
  std::vector<double> low_;
  std::vector<double> high_;
  std::vector<double> reach_;
};

}  // namespace reion

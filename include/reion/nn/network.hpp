#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// Layers in sequence, and their parameters. It is a plain value: an `Evaluator` runs it.
class Network {
 public:
  /// A layer in its place. The shapes are those of one sample.
  struct Stage {
    AnyLayer layer;
    std::string name;
    Extents input_shape;
    Extents output_shape;
    std::size_t first_parameter = 0;
    std::size_t parameter_count = 0;
  };

  /// `input_shape` is that of one sample. Layers that do not fit together are refused by name.
  Network(const Extents& input_shape, const std::vector<AnyLayer>& layers, std::uint64_t seed = 1);

  [[nodiscard]] const Extents& input_shape() const { return stages_.front().input_shape; }
  [[nodiscard]] const Extents& output_shape() const { return stages_.back().output_shape; }
  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

  /// In the layers' order, named "<layer>.<parameter>": "0.weight".
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  /// A parameter's values, to be changed.
  [[nodiscard]] MutableView parameter(std::size_t index) { return parameters_.at(index).values; }
  [[nodiscard]] MutableView parameter(std::string_view name);

 private:
  void add(const AnyLayer& layer, const std::string& name, const Extents& input,
           RandomStream random);

  std::vector<Stage> stages_;
  std::vector<Parameter> parameters_;
};

}  // namespace reion::nn

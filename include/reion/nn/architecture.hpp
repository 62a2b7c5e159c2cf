#pragma once

/// Networks as JSON, `{"layers": [{"name": "fc.0", "type": "Linear", "out_features": 8}, …]}`, and
/// their weights as safetensors. Types, arguments, tensor names and layouts are PyTorch's.

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reion/core/section.hpp"
#include "reion/nn/image_layers.hpp"
#include "reion/nn/network.hpp"
#include "reion/nn/safetensors.hpp"

namespace reion::nn {

/// One layer's arguments, on their way from JSON or to it. A single function lists them for both:
/// each call overwrites the member if the JSON gives its key, and records the value that results.
class Arguments {
 public:
  /// `given` is null when a layer is being written.
  Arguments(const Json& given, Json& resolved, const Extents& input_shape)
      : section_(given, resolved),
        given_(&given),
        resolved_(&resolved),
        input_shape_(input_shape) {}

  /// An argument that may be left out: a `bool`, `double`, `std::string`, or a whole number that
  /// is not negative.
  template <class Value>
  void optional(const std::string& key, Value& value) {
    section_.read(key, value);
  }
  void optional(const std::string& key, float& value);
  void optional(const std::string& key, Size2d& value);
  void optional(const std::string& key, std::optional<Size2d>& value);
  /// Anything else, for the layer to check.
  void optional(const std::string& key, Json& value);

  template <class Value>
  void required(const std::string& key, Value& value) {
    if (!given_->is_null() && !section_.has(key) && missing_.empty()) missing_ = key;
    optional(key, value);
  }

  /// An argument that is never written, and may be given only one of the `allowed` values.
  void fixed(const std::string& key, const std::vector<Json>& allowed);

  /// What the JSON gives for a key, be it a null, or else a null pointer.
  [[nodiscard]] const Json* given(const std::string& key);

  /// Of one sample, as it enters the layer.
  [[nodiscard]] const Extents& input_shape() const { return input_shape_; }

 private:
  friend class LayerKinds;

  /// Refuses an unknown key, and then a missing one, which is often the same one misspelt.
  void finish() const;

  Section section_;
  const Json* given_;
  Json* resolved_;
  Extents input_shape_;
  std::string missing_;
};

/// The types of layer that JSON may name. It is a plain value: copy `built_in()` and add to it.
class LayerKinds {
 public:
  [[nodiscard]] static LayerKinds built_in();

  /// `list(layer, arguments)` names the arguments, whose defaults are those of `L{}`. The name and
  /// the C++ type must both be new.
  template <Layer L, std::invocable<L&, Arguments&> List>
    requires std::default_initializable<L>
  void add(const std::string& type, List list) {
    const auto holds = [](const AnyLayer& layer) { return layer.as<L>() != nullptr; };
    const auto visit = [list](const AnyLayer& start, Arguments& arguments, std::string name) {
      L layer = *start.as<L>();
      list(layer, arguments);
      return AnyLayer(std::move(layer), std::move(name));
    };
    add({.type = type, .defaults = L{}, .holds = holds, .visit = visit});
  }

  /// For a layer without arguments.
  template <Layer L>
  void add(const std::string& type) {
    add<L>(type, [](L& /*layer*/, Arguments& /*arguments*/) {});
  }

  /// One entry of "layers". A `Linear` without `out_features` takes `outputs`, if that is given.
  [[nodiscard]] AnyLayer read(const Json& entry, const Extents& input_shape,
                              std::optional<Index> outputs = {}) const;
  [[nodiscard]] Json write(const Network::Stage& stage) const;

 private:
  struct Kind {
    std::string type;
    AnyLayer defaults;
    std::function<bool(const AnyLayer&)> holds;
    std::function<AnyLayer(const AnyLayer&, Arguments&, std::string)> visit;
  };

  void add(Kind kind);

  std::vector<Kind> kinds_;
};

/// Builds `architecture["layers"]` for samples of `input_shape`, and ignores its other keys.
/// `in_features`, `in_channels` and `num_features` default to what the shape needs, and the last
/// `Linear`'s `out_features` to `outputs`. A refusal names the layer.
[[nodiscard]] Network read_network(const Json& architecture, const Extents& input_shape,
                                   std::uint64_t seed = 1,
                                   const LayerKinds& kinds = LayerKinds::built_in(),
                                   std::optional<Index> outputs = {});

/// `{"layers": […]}`, with every name and argument spelled out.
[[nodiscard]] Json describe(const Network& network,
                            const LayerKinds& kinds = LayerKinds::built_in());

/// The parameters and running statistics by name, as in a `state_dict`. Refuses any that
/// `set_weights` would.
[[nodiscard]] TensorFile weights_of(const Network& network);

/// Ignores `num_batches_tracked`. Any other tensor that is missing, extra, misshapen or not finite
/// is refused by name, as is a negative `running_var`, and the network then stays as it was.
void set_weights(Network& network, const TensorFile& weights);

/// The same to and from a safetensors file, which a refusal names too.
void save_weights(const Network& network, const std::filesystem::path& path);
void load_weights(Network& network, const std::filesystem::path& path);

}  // namespace reion::nn

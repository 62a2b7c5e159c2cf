#include "reion/nn/architecture.hpp"

#include <algorithm>

#include "nn/json_values.hpp"
#include "nn/naming.hpp"
#include "reion/core/input_file.hpp"
#include "reion/nn/linear.hpp"

namespace reion::nn {
namespace {

/// An entry's text under `key`, or else nothing.
std::string text_of(const Json& entry, const char* key) {
  return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
}

}  // namespace

void Arguments::optional(const std::string& key, float& value) {
  double wide = brief(value);
  section_.read(key, wide);
  value = static_cast<float>(wide);
}

void Arguments::optional(const std::string& key, Size2d& value) {
  if (section_.has(key)) {
    const Json& json = given_->at(key);
    require(!json.is_array() || json.size() == 1 || json.size() == 2, key, " has ", json.size(),
            " entries, but must be one number or a pair");
    value = json.is_array()
                ? Size2d(whole_number(key, json.front()), whole_number(key, json.back()))
                : Size2d(whole_number(key, json));
  }
  (*resolved_)[key] =
      value.height == value.width ? Json(value.height) : Json::array({value.height, value.width});
}

void Arguments::optional(const std::string& key, std::optional<Size2d>& value) {
  if (section_.has(key)) value.emplace();
  if (value) optional(key, *value);
}

void Arguments::optional(const std::string& key, Json& value) {
  if (section_.has(key)) value = given_->at(key);
  (*resolved_)[key] = value;
}

void Arguments::fixed(const std::string& key, const std::vector<Json>& allowed) {
  const Json* value = given(key);
  if (value == nullptr || std::ranges::count(allowed, *value) > 0) return;
  fail(key, " is ", *value, ", but only ", allowed.at(0), " is supported");
}

const Json* Arguments::given(const std::string& key) {
  return section_.has(key) || given_->contains(key) ? &given_->at(key) : nullptr;
}

void Arguments::finish() const {
  section_.refuse_unknown_keys();
  require(missing_.empty(), missing_, " is missing");
}

void LayerKinds::add(Kind kind) {
  require(!kind.type.empty(), "a type of layer needs a name");
  for (const Kind& older : kinds_) {
    require(lower_case(older.type) != lower_case(kind.type) && !older.holds(kind.defaults),
            "cannot add the layer type ", kind.type, ": it is already there as ", older.type);
  }
  kinds_.push_back(std::move(kind));
}

AnyLayer LayerKinds::read(const Json& entry, const Extents& input_shape,
                          std::optional<Index> outputs) const {
  require(entry.is_object() && !text_of(entry, "type").empty(),
          R"(it needs a "type", as in {"type": "ReLU"})");
  Json completed = entry;
  Json resolved;
  Arguments arguments(completed, resolved, input_shape);
  std::vector<std::string> types;
  types.reserve(kinds_.size());
  for (const Kind& kind : kinds_) types.push_back(kind.type);
  const Kind& kind = kinds_[arguments.section_.choose("type", types)];
  if (outputs && kind.defaults.as<Linear>() != nullptr && completed["out_features"].is_null()) {
    completed["out_features"] = *outputs;
  }
  std::string name;
  arguments.optional("name", name);
  AnyLayer layer = kind.visit(kind.defaults, arguments, name);
  arguments.finish();
  return layer;
}

Json LayerKinds::write(const Network::Stage& stage) const {
  const auto kind =
      std::ranges::find_if(kinds_, [&](const Kind& known) { return known.holds(stage.layer); });
  require(kind != kinds_.end(), "layer ", stage.name,
          ": its type has no name in JSON. Add it to the LayerKinds");
  const Json nothing;
  Json entry;
  Arguments arguments(nothing, entry, stage.input_shape);
  kind->visit(stage.layer, arguments, stage.name);
  entry["name"] = stage.name;
  entry["type"] = kind->type;
  return entry;
}

Network read_network(const Json& architecture, const Extents& input_shape, std::uint64_t seed,
                     const LayerKinds& kinds, std::optional<Index> outputs) {
  require(architecture.contains("layers") && architecture["layers"].is_array(),
          R"(an architecture needs a list of "layers", as in {"layers": [{"type": "ReLU"}]})");
  require_sample_shape("the input's shape", input_shape);
  const Json& entries = architecture["layers"];
  std::size_t last_linear = entries.size();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (lower_case(text_of(entries[i], "type")) == "linear") last_linear = i;
  }
  std::vector<AnyLayer> layers;
  Extents shape = input_shape;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string name = text_of(entries[i], "name");
    naming("layer " + (name.empty() ? std::to_string(i) : name), [&] {
      layers.push_back(kinds.read(entries[i], shape, i == last_linear ? outputs : std::nullopt));
      shape = layers.back().output_shape(shape);
      require_sample_shape("its output's shape", shape);
    });
  }
  return {input_shape, layers, seed};
}

Json describe(const Network& network, const LayerKinds& kinds) {
  Json layers = Json::array();
  for (const Network::Stage& stage : network.stages()) layers.push_back(kinds.write(stage));
  return {{"layers", layers}};
}

}  // namespace reion::nn

/// Two files cannot be replaced at once. So the weights go first and carry a copy of the
/// description, and both files carry the checksum of that pair. A `model.json` with another
/// checksum is left over from an older model, and the copy takes its place.

#include "reion/nn/model_files.hpp"

#include <bit>
#include <cmath>
#include <system_error>

#include "nn/json_values.hpp"
#include "nn/naming.hpp"
#include "reion/core/atomic_file.hpp"

namespace reion::nn {
namespace {

namespace fs = std::filesystem;

constexpr Index format_version = 1;
constexpr const char* description_file = "model.json";
constexpr const char* weights_file = "weights.safetensors";
constexpr const char* copy_key = "reion_model";
constexpr const char* checksum_key = "reion_checksum";

/// FNV-1a, a word at a time, over the description and then the tensors in the order of their names.
std::string checksum(const std::string& description, const TensorFile& weights) {
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](std::uint32_t word) { hash = (hash ^ word) * 0x100000001B3; };
  for (const char letter : description) add(static_cast<unsigned char>(letter));
  for (const auto& [name, tensor] : weights.tensors) {
    for (const float value : tensor) add(std::bit_cast<std::uint32_t>(value));
  }
  return join(std::hex, hash);
}

void require_scaling(const std::string& name, const Scaling& scaling, const Extents& shape) {
  require(std::ssize(scaling.mean) == shape[0] && std::ssize(scaling.deviation) == shape[0], name,
          " has ", scaling.mean.size(), " means and ", scaling.deviation.size(),
          " deviations, but samples of shape ", shape, " need ", shape[0], " of each");
  require_finite(name + ".mean", {scaling.mean.data(), {shape[0]}});
  require_finite(name + ".deviation", {scaling.deviation.data(), {shape[0]}});
  require(std::ranges::count(scaling.deviation, 0.0F) == 0, name, ".deviation holds a zero");
}

/// Null for a scaling that changes nothing.
Json scaling_json(const std::string& name, const Scaling& scaling, const Extents& shape) {
  require_scaling(name, scaling, shape);
  const Scaling identity = Scaling::identity(shape);
  Json json;
  if (scaling.mean == identity.mean && scaling.deviation == identity.deviation) return json;
  for (const float mean : scaling.mean) json["mean"].push_back(brief(mean));
  for (const float deviation : scaling.deviation) json["deviation"].push_back(brief(deviation));
  return json;
}

Scaling read_scaling(const Json& description, const std::string& name, const Extents& shape) {
  const Json json = description.value(name, Json());
  if (json.is_null()) return Scaling::identity(shape);
  const auto numbers = [&](const char* key) {
    require(json.contains(key) && json[key].is_array() &&
                std::ranges::all_of(json[key], [](const Json& item) { return item.is_number(); }),
            name, '.', key, " must be a list of numbers");
    return json[key].get<std::vector<float>>();
  };
  Scaling scaling{.mean = numbers("mean"), .deviation = numbers("deviation")};
  require_scaling(name, scaling, shape);
  return scaling;
}

/// A line for each key and for each layer.
std::string text_of(const Json& description) try {
  std::string text;
  for (const auto& [key, value] : description.items()) {
    text += join(text.empty() ? "{" : ",", "\n  \"", key, "\": ");
    if (key != "layers") {
      text += value.dump();
      continue;
    }
    for (const Json& layer : value) text += join(&layer == &value[0] ? "[" : ",", "\n    ", layer);
    text += "\n  ]";
  }
  return text + "\n}\n";
} catch (const Json::type_error&) {
  fail("its names and metadata must be in UTF-8");
}

Json description_of(const Model& model, const Json& metadata, const LayerKinds& kinds) {
  const Extents& input = model.network.input_shape();
  Json json = describe(model.network, kinds);
  json["format_version"] = format_version;
  json["input_shape"] = std::vector<Index>(input.begin(), input.end());
  json["input_scaling"] = scaling_json("input_scaling", model.input_scaling, input);
  json["output_scaling"] =
      scaling_json("output_scaling", model.output_scaling, model.network.output_shape());
  json["metadata"] = metadata;
  return json;
}

void require_known_version(const Json& description) {
  require(description.contains("format_version"), "it has no format_version, so it is not a model");
  const Index version = whole_number("format_version", description["format_version"]);
  require(version <= format_version, "its format_version is ", version,
          ", from a newer reion: this one reads up to ", format_version);
  require(version >= 1, "its format_version is 0, but versions start at 1");
}

/// With the network's starting weights.
SavedModel read_description(const Json& description, const LayerKinds& kinds) {
  require_known_version(description);
  Json unused;
  Section section(description, unused);
  // A misspelt scaling must not pass for none.
  for (const char* key : {"checksum", "format_version", "input_scaling", "input_shape", "layers",
                          "metadata", "output_scaling"}) {
    static_cast<void>(section.has(key));
  }
  section.refuse_unknown_keys();
  require(section.has("input_shape") && description["input_shape"].is_array(),
          "input_shape must be a list of whole numbers");
  Extents input;
  for (const Json& length : description["input_shape"]) {
    input.append(whole_number("input_shape", length));
  }
  Network network = read_network(description, input, 1, kinds);
  const Extents output = network.output_shape();
  return {.model = {.network = std::move(network),
                    .input_scaling = read_scaling(description, "input_scaling", input),
                    .output_scaling = read_scaling(description, "output_scaling", output)},
          .metadata = description.value("metadata", Json())};
}

}  // namespace

void save_model(const fs::path& folder, const Model& model, const Json& metadata,
                const LayerKinds& kinds) {
  TensorFile weights;
  const std::string text = naming("cannot save a model in " + folder.string(), [&] {
    weights = weights_of(model.network);
    Json description = description_of(model, metadata, kinds);
    const std::string copy = text_of(description);
    weights.metadata = {{copy_key, copy}, {checksum_key, checksum(copy, weights)}};
    description["checksum"] = weights.metadata[checksum_key];
    std::string written = text_of(description);
    static_cast<void>(parse_json(written, "its description"));  // It may be too long or too deep.
    std::error_code error;
    fs::create_directories(folder, error);
    require(!error, error.message());
    return written;
  });
  AtomicFile description(folder / description_file);
  description.write(text);
  write_safetensors(folder / weights_file, weights);
  description.commit();
}

SavedModel load_model(const fs::path& path, const LayerKinds& kinds) {
  std::error_code ignored;
  fs::path source = fs::is_directory(path, ignored) ? path / description_file : path;
  require(source.extension() != ".safetensors", path.string(),
          " holds weights: give the model's folder or its ", description_file);
  const fs::path weights_path = source.parent_path() / weights_file;
  Json description = read_json(source);
  naming(source.string(), [&] { require_known_version(description); });

  TensorFile weights = read_safetensors(weights_path);
  // Weights from elsewhere, such as PyTorch, have no copy.
  if (const auto copy = weights.metadata.find(copy_key); copy != weights.metadata.end()) {
    const std::string& expected = weights.metadata[checksum_key];
    require(checksum(copy->second, weights) == expected, weights_path.string(),
            " is damaged: its contents do not match its checksum");
    if (description.value("checksum", Json()) != expected) {
      source = weights_path;
      description = parse_json(copy->second, "the description in " + source.string());
    }
  }
  SavedModel saved = naming(source.string(), [&] { return read_description(description, kinds); });
  naming(weights_path.string(), [&] { set_weights(saved.model.network, weights); });
  return saved;
}

}  // namespace reion::nn

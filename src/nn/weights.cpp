/// A network's tensors, as PyTorch's `state_dict` has them.

#include <algorithm>

#include "nn/naming.hpp"
#include "reion/nn/architecture.hpp"

namespace reion::nn {
namespace {

void require_usable(const std::string& name, const Tensor& tensor) {
  require_finite("tensor " + name, tensor);
  if (!name.ends_with(".running_var")) return;
  const float least = std::ranges::min(tensor);
  require(least >= 0, "tensor ", name, " holds ", least, ", but a variance cannot be negative");
}

/// Ends a message with the first few tensors that the network has no place for, if there are any.
std::string extra_tensors(const Network& network, const TensorFile& weights) {
  constexpr int most_shown = 4;
  std::string names;
  int count = 0;
  for (const auto& [name, tensor] : weights.tensors) {
    if (name.ends_with(".num_batches_tracked")) continue;
    if (std::ranges::count(network.parameters(), name, &Parameter::name) > 0) continue;
    if (++count <= most_shown) names += (count > 1 ? ", " : "") + name;
  }
  if (count > most_shown) names += join(" and ", count - most_shown, " more");
  return count == 0 ? "" : "the network has no place for " + names;
}

}  // namespace

// `num_batches_tracked` is left out. PyTorch fills it in, even with strict=True, for any
// dictionary that does not come straight from `state_dict()`.
TensorFile weights_of(const Network& network) {
  TensorFile weights;
  for (const Parameter& parameter : network.parameters()) {
    require_usable(parameter.name, parameter.values);
    require(weights.tensors.emplace(parameter.name, parameter.values).second,
            "two tensors are called ", parameter.name);
  }
  return weights;
}

void set_weights(Network& network, const TensorFile& weights) {
  const std::string extra = extra_tensors(network, weights);
  const std::vector<Parameter>& parameters = network.parameters();
  for (const Parameter& parameter : parameters) {
    const auto found = weights.tensors.find(parameter.name);
    require(found != weights.tensors.end(), "tensor ", parameter.name, " is missing",
            extra.empty() ? "" : ", and ", extra);
    require(found->second.shape() == parameter.values.shape(), "tensor ", parameter.name,
            " has shape ", found->second.shape(), ", but its layer needs ",
            parameter.values.shape());
    require_usable(parameter.name, found->second);
  }
  require(extra.empty(), extra);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    std::ranges::copy(weights.tensors.at(parameters[i].name), network.parameter(i).begin());
  }
}

void save_weights(const Network& network, const std::filesystem::path& path) {
  write_safetensors(path,
                    naming("cannot write " + path.string(), [&] { return weights_of(network); }));
}

void load_weights(Network& network, const std::filesystem::path& path) {
  const TensorFile weights = read_safetensors(path);
  naming(path.string(), [&] { set_weights(network, weights); });
}

}  // namespace reion::nn

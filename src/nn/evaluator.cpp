#include "reion/nn/evaluator.hpp"

#include <algorithm>
#include <utility>

namespace reion::nn {
namespace {

/// A stage's share of a list with one entry for each parameter.
template <class List>
auto own(List& list, const Network::Stage& stage) {
  return std::span(list).subspan(stage.first_parameter, stage.parameter_count);
}

}  // namespace

Evaluator::Evaluator(const Network& network, const Workspace& workspace)
    : network_(&network),
      workspace_(&workspace),
      outputs_(network.stages().size()),
      input_gradients_(2) {}

ConstView Evaluator::forward(ConstView inputs, Mode mode) {
  inputs_ = {};
  require_batch("the network's inputs", inputs, network_->input_shape());
  const Index batch_size = inputs.shape()[0];
  require(batch_size > 0, "a batch needs at least one sample");
  select_plan(batch_size);
  inputs_ = inputs;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Network::Stage& stage = network_->stages()[i];
    outputs_[i].resize(stage.output_shape.batched(batch_size));
    plans_.front().kernels[i].forward({.input = input_of(i),
                                       .output = outputs_[i],
                                       .parameters = own(network_->parameters(), stage),
                                       .training = mode == Mode::training,
                                       .workspace = *workspace_});
  }
  return outputs_.back();
}

void Evaluator::backward(ConstView output_gradient, Gradients wanted) {
  require(!inputs_.empty(), "a backward pass needs a forward pass before it");
  require(output_gradient.shape() == outputs_.back().shape(), "the output gradient has shape ",
          output_gradient.shape(), ", but the outputs have ", outputs_.back().shape());
  while (parameter_gradients_.size() < network_->parameters().size()) {
    const Parameter& parameter = network_->parameters()[parameter_gradients_.size()];
    parameter_gradients_.emplace_back(parameter.values.shape());
  }
  for (std::size_t i = outputs_.size(); i-- > 0;) {
    const Network::Stage& stage = network_->stages()[i];
    Tensor& input_gradient = input_gradients_[i % 2];
    input_gradient.resize(input_of(i).shape());
    plans_.front().kernels[i].backward(
        {.input = input_of(i),
         .output = outputs_[i],
         .output_gradient = output_gradient,
         .input_gradient = input_gradient,
         .parameters = own(network_->parameters(), stage),
         .parameter_gradients = own(parameter_gradients_, stage),
         .wants_input_gradient = i > 0 || wanted != Gradients::of_parameters,
         .wants_parameter_gradients = wanted != Gradients::of_inputs,
         .workspace = *workspace_});
    output_gradient = input_gradient;
  }
}

void Evaluator::select_plan(Index batch_size) {
  // Training needs three: the full batch, and the short last ones of training and of validation.
  constexpr std::size_t most_plans = 8;
  auto plan = std::ranges::find(plans_, batch_size, &Plan::batch_size);
  if (plan == plans_.end()) {
    Plan made{.batch_size = batch_size};
    for (const Network::Stage& stage : network_->stages()) {
      made.kernels.push_back(stage.layer.prepare(stage.input_shape.batched(batch_size)));
    }
    if (plans_.size() == most_plans) plans_.pop_back();
    plan = plans_.insert(plans_.end(), std::move(made));
  }
  std::rotate(plans_.begin(), plan, plan + 1);
}

ConstView Evaluator::input_of(std::size_t stage) const {
  return stage == 0 ? inputs_ : ConstView(outputs_[stage - 1]);
}

}  // namespace reion::nn

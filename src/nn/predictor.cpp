#include "reion/nn/predictor.hpp"

#include <algorithm>
#include <stdexcept>

namespace reion::nn {

template <class Use>
void Predictor::for_each_block(ConstView inputs, const Use& use) {
  const Extents& sample = model_->network.input_shape();
  require_batch_shape("the inputs", inputs, sample);
  const bool scales = !model_->input_scaling.is_identity();
  // Enough rows for a matrix product to run at full speed, or about 128 MB of large samples.
  const Index largest = std::max(sample.size(), model_->network.output_shape().size());
  const Index block = std::clamp<Index>((Index{1} << 25U) / largest, 1, 256);
  for (Index first = 0; first < inputs.shape()[0]; first += block) {
    ConstView rows = inputs.rows(first, std::min(block, inputs.shape()[0] - first));
    if (scales) {
      scaled_inputs_.resize(rows.shape());
      model_->input_scaling.apply(rows, scaled_inputs_);
      rows = scaled_inputs_;
    }
    try {
      use(first, evaluator_.forward(rows));
    } catch (const std::invalid_argument&) {
      // The evaluator finds what is not finite, but knows only its place in the block.
      require_finite("the inputs", inputs);
      throw;
    }
  }
}

Tensor Predictor::predict(ConstView inputs) {
  Tensor outputs(output_shape(inputs));
  predict(inputs, outputs);
  return outputs;
}

void Predictor::predict(ConstView inputs, MutableView outputs) {
  const Extents shape = output_shape(inputs);
  require(outputs.shape() == shape, "the outputs have shape ", outputs.shape(), ", but need ",
          shape);
  for_each_block(inputs, [&](Index first, ConstView scaled) {
    model_->output_scaling.invert(scaled, outputs.rows(first, scaled.shape()[0]));
  });
  require_finite("the predictions", outputs);
}

Tensor Predictor::input_gradient(ConstView inputs, ConstView weights) {
  require(weights.shape() == output_shape(inputs), "the weights have shape ", weights.shape(),
          ", but need ", output_shape(inputs));
  require_finite("the weights", weights);
  Tensor gradient(inputs.shape());
  for_each_block(inputs, [&](Index first, ConstView scaled) {
    const Index count = scaled.shape()[0];
    scaled_weights_.resize(scaled.shape());
    model_->output_scaling.invert_backward(weights.rows(first, count), scaled_weights_);
    evaluator_.backward(scaled_weights_, Gradients::of_inputs);
    model_->input_scaling.apply_backward(evaluator_.input_gradient(),
                                         MutableView(gradient).rows(first, count));
  });
  require_finite("the input gradient", gradient);
  return gradient;
}

Extents Predictor::output_shape(ConstView inputs) const {
  return model_->network.output_shape().batched(inputs.shape()[0]);
}

}  // namespace reion::nn

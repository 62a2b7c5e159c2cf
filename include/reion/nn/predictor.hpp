#pragma once

#include "reion/nn/evaluator.hpp"
#include "reion/nn/model.hpp"

namespace reion::nn {

/// Evaluates a model in physical units, on any number of samples and in bounded memory.
///
/// Give each host thread its own: they can all share one model. The model and the workspace must
/// outlive it. A sample's last bits may depend on the size of the batch that it comes in.
class Predictor {
 public:
  Predictor(const Model& model, const Workspace& workspace, Precision precision = Precision::fp32)
      : model_(&model), evaluator_(model.network, workspace, precision) {}
  Predictor(const Model&&, const Workspace&, Precision = {}) = delete;
  Predictor(const Model&, const Workspace&&, Precision = {}) = delete;

  [[nodiscard]] Tensor predict(ConstView inputs);

  /// The same, into the caller's memory. Repeated calls reuse the predictor's buffers.
  void predict(ConstView inputs, MutableView outputs);

  /// The gradient of Σ weights × outputs with respect to each sample's inputs. `weights` has the
  /// shape of the outputs, so a single 1 in a sample picks that row of its Jacobian.
  [[nodiscard]] Tensor input_gradient(ConstView inputs, ConstView weights);

 private:
  /// Checks the inputs, runs them forwards a block at a time, and calls `use(first, outputs)`.
  template <class Use>
  void for_each_block(ConstView inputs, const Use& use);
  [[nodiscard]] Extents output_shape(ConstView inputs) const;

  const Model* model_;
  Evaluator evaluator_;
  Tensor scaled_inputs_;
  Tensor scaled_weights_;
};

}  // namespace reion::nn

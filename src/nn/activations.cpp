#include "reion/nn/activations.hpp"

#include <cmath>

#include "nn/kernels.hpp"
#include "nn/runs.hpp"

namespace reion::nn {
namespace {

struct ActivationKernel {
  Activation function;

  void forward(const Forward& pass) const {
    for_runs(pass.input.size(), pass.workspace, [&](Index first, Index count) {
      kernels::activate(function, &pass.input[first], &pass.output[first], count);
    });
  }

  void backward(const Backward& pass) const {
    if (!pass.wants_input_gradient) return;
    for_runs(pass.input.size(), pass.workspace, [&](Index first, Index count) {
      kernels::chain(function, &pass.input[first], &pass.output[first],
                     &pass.output_gradient[first], &pass.input_gradient[first], count);
    });
  }
};

}  // namespace

AnyKernel Activation::kernel() const { return ActivationKernel{*this}; }

Extents LeakyRelu::output_shape(const Extents& input) const {
  require(std::isfinite(negative_slope), "negative_slope is ", negative_slope,
          ", but must be finite");
  return input;
}

Extents Elu::output_shape(const Extents& input) const {
  require(std::isfinite(alpha), "alpha is ", alpha, ", but must be finite");
  return input;
}

}  // namespace reion::nn

#pragma once

/// Vector loops over runs of floats. Inputs and outputs may be the same.

#include <cstdint>

#include "reion/nn/activations.hpp"

namespace reion::nn::kernels {

void activate(Activation function, const float* x, float* y, Index count);

/// Takes `dy` back through y = function(x). Only the sign of `x` matters, so for a function that
/// never falls, `y` will do in its place.
void chain(Activation function, const float* x, const float* y, const float* dy, float* dx,
           Index count);

/// y = W x + bias, where `bias` may be null. For one sample, a call into oneDNN would take a
/// quarter of the time.
void matrix_vector(const float* w, Index rows, Index columns, const float* x, const float* bias,
                   float* y);

[[nodiscard]] bool all_finite(const float* x, Index count);
void add(const float* x, float* sum, Index count);
void to_bf16(const float* x, std::uint16_t* y, Index count);

}  // namespace reion::nn::kernels

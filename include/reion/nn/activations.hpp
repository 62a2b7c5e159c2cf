#pragma once

#include <cstdint>

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// An element-wise function, as the kernels know it. Use the layers below.
struct Activation {
  enum class Kind : std::uint8_t { identity, leaky_relu, elu, tanh, sigmoid };

  Kind kind = Kind::identity;
  float alpha = 0;

  explicit operator bool() const { return kind != Kind::identity; }
  [[nodiscard]] AnyKernel kernel() const;
};

/// max(x, 0). Its slope at 0 is 0.
struct Relu {
  [[nodiscard]] static Activation function() { return {Activation::Kind::leaky_relu, 0}; }
  [[nodiscard]] static AnyKernel prepare(const Extents& /*batch*/) { return function().kernel(); }
};

/// x where x > 0, and `negative_slope` x elsewhere.
struct LeakyRelu {
  float negative_slope = 0.01F;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] Activation function() const {
    return {Activation::Kind::leaky_relu, negative_slope};
  }
  [[nodiscard]] AnyKernel prepare(const Extents& /*batch*/) const { return function().kernel(); }
};

/// x where x > 0, and alpha (eˣ − 1) elsewhere.
struct Elu {
  float alpha = 1;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] Activation function() const { return {Activation::Kind::elu, alpha}; }
  [[nodiscard]] AnyKernel prepare(const Extents& /*batch*/) const { return function().kernel(); }
};

struct Tanh {
  [[nodiscard]] static Activation function() { return {Activation::Kind::tanh}; }
  [[nodiscard]] static AnyKernel prepare(const Extents& /*batch*/) { return function().kernel(); }
};

struct Sigmoid {
  [[nodiscard]] static Activation function() { return {Activation::Kind::sigmoid}; }
  [[nodiscard]] static AnyKernel prepare(const Extents& /*batch*/) { return function().kernel(); }
};

}  // namespace reion::nn

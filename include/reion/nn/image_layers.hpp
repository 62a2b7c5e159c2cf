#pragma once

/// Layers for samples of shape (channels, height, width), with PyTorch's arguments and results.
/// An evaluator fuses a run of them, and of the activations between them, into one kernel.

#include <optional>
#include <vector>

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// A height and a width, or one number for both.
struct Size2d {
  Index height = 0;
  Index width = 0;

  Size2d() = default;
  Size2d(Index both) : height(both), width(both) {}
  Size2d(Index rows, Index columns) : height(rows), width(columns) {}

  [[nodiscard]] Index operator[](int axis) const { return axis == 0 ? height : width; }
  friend bool operator==(const Size2d&, const Size2d&) = default;
};

/// `weight` is (out_channels, in_channels, height, width). It and `bias` start uniform within
/// ±1/√(inputs of one output). The padding is zeros.
struct Conv2d {
  Index in_channels = 0;
  Index out_channels = 0;
  Size2d kernel_size = 3;
  Size2d stride = 1;
  Size2d padding = 0;
  Size2d dilation = 1;
  bool bias = true;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] std::vector<Parameter> parameters(RandomStream& random) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

/// Has `running_mean` and `running_var`, after `weight` and `bias` if it is `affine`.
struct BatchNorm2d {
  Index num_features = 0;
  double eps = 1e-5;
  double momentum = 0.1;
  bool affine = true;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] std::vector<Parameter> parameters(RandomStream& random) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

/// Of equal values in a window, the first takes the gradient.
struct MaxPool2d {
  Size2d kernel_size = 2;
  /// By default the kernel's size.
  std::optional<Size2d> stride;
  Size2d padding = 0;
  bool ceil_mode = false;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

struct AvgPool2d {
  Size2d kernel_size = 2;
  /// By default the kernel's size.
  std::optional<Size2d> stride;
  Size2d padding = 0;
  bool ceil_mode = false;
  bool count_include_pad = true;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

/// By default, global max pooling.
struct AdaptiveMaxPool2d {
  Size2d output_size = 1;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

/// By default, global mean pooling.
struct AdaptiveAvgPool2d {
  Size2d output_size = 1;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

/// Makes each sample a vector, in C order.
struct Flatten {
  [[nodiscard]] static Extents output_shape(const Extents& input) { return {input.size()}; }
  static void forward(const Forward& pass) { std::ranges::copy(pass.input, pass.output.begin()); }
  static void backward(const Backward& pass) {
    if (pass.wants_input_gradient)
      std::ranges::copy(pass.output_gradient, pass.input_gradient.begin());
  }
};

}  // namespace reion::nn

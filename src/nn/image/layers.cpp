/// The image layers' shapes and parameters. Their arithmetic is `ImageStack`'s.

#include "nn/image/stack.hpp"
#include "nn/initialise.hpp"
#include "reion/nn/image_layers.hpp"

namespace reion::nn {
namespace {

Extents pooled_shape(const AnyLayer& layer, const Extents& input) {
  const Pooling pooling = Pooling::of(layer, input).value();
  return {input[0], std::ssize(pooling.windows[0]), std::ssize(pooling.windows[1])};
}

/// For a layer that a user's own kernel holds.
AnyKernel alone(const AnyLayer& layer, const Extents& batch) {
  return ImageStack(Network(batch.sample(), {layer}).stages());
}

}  // namespace

Extents Conv2d::output_shape(const Extents& input) const {
  constexpr double largest = 1 << 15;
  require(ImageShape::of(input).channels == in_channels, "in_channels is ", in_channels,
          ", but its input has shape ", input);
  require_between("out_channels", static_cast<double>(out_channels), 1, 1 << 20);
  Extents output{out_channels};
  for (const int axis : {0, 1}) {
    require_between("kernel_size", static_cast<double>(kernel_size[axis]), 1, largest);
    require_between("stride", static_cast<double>(stride[axis]), 1, largest);
    require_between("padding", static_cast<double>(padding[axis]), 0, largest);
    require_between("dilation", static_cast<double>(dilation[axis]), 1, largest);
    const Index span = dilation[axis] * (kernel_size[axis] - 1) + 1;
    const Index room = input[axis + 1] + 2 * padding[axis] - span;
    require(room >= 0, "its kernel spans ", span, " pixels, but its input has shape ", input,
            " and a padding of ", padding[axis]);
    output.append(room / stride[axis] + 1);
  }
  return output;
}

std::vector<Parameter> Conv2d::parameters(RandomStream& random) const {
  return uniform_parameters({out_channels, in_channels, kernel_size.height, kernel_size.width},
                            bias, random);
}

Extents BatchNorm2d::output_shape(const Extents& input) const {
  require(ImageShape::of(input).channels == num_features, "num_features is ", num_features,
          ", but its input has shape ", input);
  require_positive("eps", eps);
  require_between("momentum", momentum, 0, 1);
  return input;
}

std::vector<Parameter> BatchNorm2d::parameters(RandomStream& /*random*/) const {
  const Tensor zeros({num_features});
  Tensor ones = zeros;
  std::ranges::fill(ones, 1);
  std::vector<Parameter> made;
  if (affine) made = {{"weight", ones}, {"bias", zeros}};
  made.push_back({.name = "running_mean", .values = zeros, .trainable = false});
  made.push_back({.name = "running_var", .values = ones, .trainable = false});
  return made;
}

Extents MaxPool2d::output_shape(const Extents& input) const { return pooled_shape(*this, input); }
Extents AvgPool2d::output_shape(const Extents& input) const { return pooled_shape(*this, input); }
Extents AdaptiveMaxPool2d::output_shape(const Extents& input) const {
  return pooled_shape(*this, input);
}
Extents AdaptiveAvgPool2d::output_shape(const Extents& input) const {
  return pooled_shape(*this, input);
}

AnyKernel Conv2d::prepare(const Extents& batch) const { return alone(*this, batch); }
AnyKernel BatchNorm2d::prepare(const Extents& batch) const { return alone(*this, batch); }
AnyKernel MaxPool2d::prepare(const Extents& batch) const { return alone(*this, batch); }
AnyKernel AvgPool2d::prepare(const Extents& batch) const { return alone(*this, batch); }
AnyKernel AdaptiveMaxPool2d::prepare(const Extents& batch) const { return alone(*this, batch); }
AnyKernel AdaptiveAvgPool2d::prepare(const Extents& batch) const { return alone(*this, batch); }

}  // namespace reion::nn

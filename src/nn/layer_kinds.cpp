/// The arguments of the built-in layers, under PyTorch's names.

#include "reion/nn/activations.hpp"
#include "reion/nn/architecture.hpp"
#include "reion/nn/dropout.hpp"
#include "reion/nn/linear.hpp"

namespace reion::nn {
namespace {

/// PyTorch's ways to save memory and to place parameters, which leave the results alone.
void in_place(Arguments& arguments) { arguments.fixed("inplace", {false, true}); }
void placement(Arguments& arguments) {
  arguments.fixed("device", {nullptr, "cpu"});
  arguments.fixed("dtype", {nullptr, "float32", "torch.float32"});
}

void linear(Linear& layer, Arguments& arguments) {
  layer.in_features = arguments.input_shape()[arguments.input_shape().rank() - 1];
  arguments.optional("in_features", layer.in_features);
  arguments.required("out_features", layer.out_features);
  arguments.optional("bias", layer.bias);
  placement(arguments);
}

Size2d named_padding(const Json& name, const Conv2d& layer) {
  if (name == "valid") return 0;
  require(name == "same", "padding is ", name, R"(, but must be numbers, "same" or "valid")");
  require(layer.stride == 1, R"(padding is "same", which needs a stride of 1)");
  const auto half_span = [&](int axis) {
    require(std::max(layer.kernel_size[axis], layer.dilation[axis]) <= 1 << 15,
            "kernel_size and dilation may be at most ", 1 << 15);
    const Index span = layer.dilation[axis] * (layer.kernel_size[axis] - 1);
    require(span % 2 == 0, R"(padding is "same", but a kernel_size of )", layer.kernel_size[axis],
            " would need more on one side than on the other, which is not supported");
    return span / 2;
  };
  return {half_span(0), half_span(1)};
}

void convolution(Conv2d& layer, Arguments& arguments) {
  layer.in_channels = arguments.input_shape()[0];
  arguments.optional("in_channels", layer.in_channels);
  arguments.required("out_channels", layer.out_channels);
  arguments.required("kernel_size", layer.kernel_size);
  arguments.optional("stride", layer.stride);
  arguments.optional("dilation", layer.dilation);
  if (const Json* padding = arguments.given("padding");
      padding != nullptr && padding->is_string()) {
    layer.padding = named_padding(*padding, layer);
  } else {
    arguments.optional("padding", layer.padding);
  }
  arguments.optional("bias", layer.bias);
  arguments.fixed("groups", {1});
  arguments.fixed("padding_mode", {"zeros"});
  placement(arguments);
}

void batch_norm(BatchNorm2d& layer, Arguments& arguments) {
  layer.num_features = arguments.input_shape()[0];
  arguments.optional("num_features", layer.num_features);
  arguments.optional("eps", layer.eps);
  const Json* momentum = arguments.given("momentum");
  require(momentum == nullptr || !momentum->is_null(),
          "momentum is null, but a cumulative average is not supported: give a number");
  arguments.optional("momentum", layer.momentum);
  arguments.optional("affine", layer.affine);
  arguments.fixed("bias", {true, layer.affine});
  arguments.fixed("track_running_stats", {true});
  placement(arguments);
}

template <class Pool>
void window(Pool& layer, Arguments& arguments) {
  arguments.required("kernel_size", layer.kernel_size);
  arguments.optional("stride", layer.stride);
  arguments.optional("padding", layer.padding);
  arguments.optional("ceil_mode", layer.ceil_mode);
}

void max_pool(MaxPool2d& layer, Arguments& arguments) {
  window(layer, arguments);
  arguments.fixed("dilation", {1, Json::array({1, 1})});
  arguments.fixed("return_indices", {false});
}

void average_pool(AvgPool2d& layer, Arguments& arguments) {
  window(layer, arguments);
  arguments.optional("count_include_pad", layer.count_include_pad);
  arguments.fixed("divisor_override", {nullptr});
}

}  // namespace

LayerKinds LayerKinds::built_in() {
  LayerKinds kinds;
  kinds.add<Linear>("Linear", linear);
  kinds.add<Conv2d>("Conv2d", convolution);
  kinds.add<BatchNorm2d>("BatchNorm2d", batch_norm);
  kinds.add<MaxPool2d>("MaxPool2d", max_pool);
  kinds.add<AvgPool2d>("AvgPool2d", average_pool);
  kinds.add<AdaptiveMaxPool2d>("AdaptiveMaxPool2d", [](auto& layer, Arguments& arguments) {
    arguments.optional("output_size", layer.output_size);
    arguments.fixed("return_indices", {false});
  });
  kinds.add<AdaptiveAvgPool2d>("AdaptiveAvgPool2d", [](auto& layer, Arguments& arguments) {
    arguments.optional("output_size", layer.output_size);
  });
  kinds.add<Dropout>("Dropout", [](Dropout& layer, Arguments& arguments) {
    arguments.optional("p", layer.p);
    in_place(arguments);
  });
  kinds.add<Flatten>("Flatten", [](Flatten& /*layer*/, Arguments& arguments) {
    const int rank = arguments.input_shape().rank();
    arguments.fixed("start_dim", {1, -rank});
    arguments.fixed("end_dim", {-1, rank});
  });
  kinds.add<Relu>("ReLU", [](Relu& /*layer*/, Arguments& arguments) { in_place(arguments); });
  kinds.add<Elu>("ELU", [](Elu& layer, Arguments& arguments) {
    arguments.optional("alpha", layer.alpha);
    in_place(arguments);
  });
  kinds.add<LeakyRelu>("LeakyReLU", [](LeakyRelu& layer, Arguments& arguments) {
    arguments.optional("negative_slope", layer.negative_slope);
    in_place(arguments);
  });
  kinds.add<Tanh>("Tanh");
  kinds.add<Sigmoid>("Sigmoid");
  return kinds;
}

}  // namespace reion::nn

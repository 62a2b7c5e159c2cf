#pragma once

/// What a layer is. The built-in ones and a user's own enter a network through the same concept.

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "reion/core/random.hpp"
#include "reion/core/workspace.hpp"
#include "reion/nn/tensor.hpp"

namespace reion::nn {

/// The arithmetic of convolutions and matrix products. Sums, parameters and everything between
/// layers are always in single precision.
enum class Precision : std::uint8_t { fp32, bf16 };

/// A layer's tensor, with PyTorch's name and layout.
struct Parameter {
  std::string name;
  Tensor values;
  /// Otherwise it is a running statistic, which no optimizer touches.
  bool trainable = true;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// A whole batch on its way through a layer, which must fill `output`.
struct Forward {
  ConstView input;
  MutableView output;
  std::span<const Parameter> parameters;  ///< The layer's own, in the order that it made them.
  bool training = false;
  /// One for each parameter. In training, the layer writes those of its running statistics.
  std::span<Tensor> next_values;
  /// For random numbers in training. Each layer and step has its own.
  std::uint64_t seed = 0;
  Precision precision = Precision::fp32;
  const Workspace& workspace;  ///< Its threads are the layer's to use.
};

/// The last batch on its way back. The layer overwrites both kinds of gradient.
struct Backward {
  ConstView input;
  ConstView output;
  ConstView output_gradient;
  MutableView input_gradient;
  std::span<const Parameter> parameters;
  std::span<Tensor> parameter_gradients;  ///< Summed over the batch.
  /// Where one is false, nobody reads those gradients, and the layer may skip them.
  bool wants_input_gradient = true;
  bool wants_parameter_gradients = true;
  const Workspace& workspace;
};

/// The arithmetic of a layer.
template <class K>
concept Kernel = std::movable<K> && requires(K kernel, const Forward& in, const Backward& back) {
  kernel.forward(in);
  kernel.backward(back);
};

/// A layer's settings. It is its own kernel, of which each evaluator takes a copy; or its
/// `prepare(batch_shape)` returns a kernel for batches of one shape, to hold plans and buffers.
///
/// Two members are optional:
/// - `Extents output_shape(const Extents& input) const`, for one sample, which refuses an input
///   that does not fit. Without it the shape stays the same.
/// - `std::vector<Parameter> parameters(RandomStream&) const`, with their starting values.
template <class L>
concept Layer = std::copyable<L> && (Kernel<L> || requires(const L& layer, const Extents& shape) {
                  { layer.prepare(shape) } -> Kernel;
                });

/// Holds a kernel of any type.
class AnyKernel {
 public:
  template <class K>
    requires(!std::same_as<K, AnyKernel> && Kernel<K>)
  AnyKernel(K kernel) : held_(std::make_unique<Holder<K>>(std::move(kernel))) {}

  void forward(const Forward& pass) { held_->forward(pass); }
  void backward(const Backward& pass) { held_->backward(pass); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual void forward(const Forward& pass) = 0;
    virtual void backward(const Backward& pass) = 0;
  };

  template <class K>
  struct Holder final : Interface {
    explicit Holder(K held) : kernel(std::move(held)) {}
    void forward(const Forward& pass) override { kernel.forward(pass); }
    void backward(const Backward& pass) override { kernel.backward(pass); }
    K kernel;
  };

  std::unique_ptr<Interface> held_;
};

/// Holds a layer of any type, and its name.
class AnyLayer {
 public:
  /// A layer with no name is called by its position in the network, as in PyTorch's `Sequential`.
  template <class L>
    requires(!std::same_as<L, AnyLayer> && Layer<L>)
  AnyLayer(L layer, std::string name = {})
      : held_(std::make_shared<Holder<L>>(std::move(layer))), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The layer, if it has this type, or else null.
  template <class L>
  [[nodiscard]] const L* as() const {
    const auto* holder = dynamic_cast<const Holder<L>*>(held_.get());
    return holder != nullptr ? &holder->layer : nullptr;
  }
  [[nodiscard]] Extents output_shape(const Extents& input) const {
    return held_->output_shape(input);
  }
  [[nodiscard]] std::vector<Parameter> parameters(RandomStream& random) const {
    return held_->parameters(random);
  }
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const { return held_->prepare(batch); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    [[nodiscard]] virtual Extents output_shape(const Extents& input) const = 0;
    [[nodiscard]] virtual std::vector<Parameter> parameters(RandomStream& random) const = 0;
    [[nodiscard]] virtual AnyKernel prepare(const Extents& batch) const = 0;
  };

  template <class L>
  struct Holder final : Interface {
    explicit Holder(L held) : layer(std::move(held)) {}

    // An optional member is looked for on a writable layer, so that one which lacks its `const`
    // fails to compile instead of being passed over.
    [[nodiscard]] Extents output_shape(const Extents& input) const override {
      if constexpr (requires(L writable) { writable.output_shape(input); }) {
        return layer.output_shape(input);
      }
      return input;
    }
    [[nodiscard]] std::vector<Parameter> parameters(RandomStream& random) const override {
      if constexpr (requires(L writable) { writable.parameters(random); }) {
        return layer.parameters(random);
      }
      return {};
    }
    [[nodiscard]] AnyKernel prepare(const Extents& batch) const override {
      if constexpr (Kernel<L>) {
        return layer;
      } else {
        return layer.prepare(batch);
      }
    }

    L layer;
  };

  std::shared_ptr<const Interface> held_;
  std::string name_;
};

}  // namespace reion::nn

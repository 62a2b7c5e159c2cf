#pragma once

#include <memory>

#include "nn/image/image.hpp"
#include "reion/nn/image_layers.hpp"

namespace reion::nn {

/// A way of computing a `Conv2d` without its bias. Different chunks may run at once.
class Convolution {
 public:
  virtual ~Convolution() = default;

  /// Before a forward pass, and before an input gradient.
  virtual void load_weights(ConstView weights) = 0;
  virtual void load_backward_weights(ConstView weights) = 0;

  virtual void forward(const Chunk& chunk, const RowReader& input, const RowWriter& output) = 0;
  virtual void input_gradient(const Chunk& chunk, const RowReader& output_gradient,
                              const RowWriter& result) = 0;

  /// A chunk writes its share of the weights' gradient, in a form of this many floats. The sum of
  /// the shares gives the gradient. Each row of `output_gradient` is read once. If it is
  /// `recomputed`, the row holds the output when the reader gets it.
  [[nodiscard]] virtual Index share_size() = 0;
  virtual void weight_gradient(const Chunk& chunk, const RowReader& input,
                               const RowReader& output_gradient, bool recomputed, float* share) = 0;
  virtual void finish_gradient(const float* sum_of_shares, MutableView gradient) = 0;
};

/// oneDNN's own, for any layer.
[[nodiscard]] std::unique_ptr<Convolution> direct_convolution(const Conv2d& layer,
                                                              const ImageShape& input,
                                                              const ImageShape& output,
                                                              Precision precision, int threads);

/// Winograd's F(4×4, 3×3) in single precision, which takes a quarter of the multiplications. Null
/// for a layer that it cannot do, or would not speed up.
[[nodiscard]] std::unique_ptr<Convolution> winograd_convolution(const Conv2d& layer,
                                                                const ImageShape& input,
                                                                const ImageShape& output,
                                                                int threads);

}  // namespace reion::nn

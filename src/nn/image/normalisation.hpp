#pragma once

#include <span>
#include <string>

#include "nn/image/row_kernels.hpp"
#include "nn/primitive.hpp"
#include "reion/nn/image_layers.hpp"

namespace reion::nn {

/// For each chunk and channel, Σ (x − x₀) and Σ (x − x₀)(y − y₀). A sample's rows are summed in
/// single precision, and samples in double.
class Moments {
 public:
  void reset(Index chunks, const ImageShape& shape);
  void add(const Chunk& chunk, Index row, const float* x, const float* x0, const float* y,
           const float* y0);

  [[nodiscard]] double first(Index chunk, Index channel) const {
    return totals_[2 * chunk * shape_.lanes() + channel];
  }
  [[nodiscard]] double second(Index chunk, Index channel) const {
    return first(chunk, shape_.lanes() + channel);
  }
  /// Over all chunks, in order.
  [[nodiscard]] double first(Index channel) const;
  [[nodiscard]] double second(Index channel) const { return first(shape_.lanes() + channel); }

 private:
  ImageShape shape_;
  Buffer<float> running_;
  std::vector<double> totals_;
};

/// Batch norm, as per-channel numbers that its block applies to rows.
class Normalisation {
 public:
  /// Its parameters start at number `first` among those that it will be given.
  Normalisation(const BatchNorm2d& layer, std::string name, std::size_t first,
                const ImageShape& shape);

  /// Before a forward pass, of which `measure` then sees every row if it is one of training.
  void start(std::span<const Parameter> parameters, Index samples, Index chunks, bool training);
  void measure(const Chunk& chunk, Index sample, Index y, const float* row);
  void finish(std::span<const Parameter> parameters, std::span<Tensor> next_values);

  /// Those of the scales, which are known from the start.
  [[nodiscard]] const float* signs() const { return sign_.data(); }
  [[nodiscard]] kernels::Affine affine() const {
    return {mean_.data(), scale_.data(), shift_.data()};
  }

  /// From the moments of the outputs' gradient g and the inputs: Σ g and Σ g (x − mean).
  /// `gradients` is empty if they are not wanted.
  void start_backward(const Moments& moments, std::span<Tensor> gradients);
  /// Turns a row of the outputs' gradient into that of the inputs `x`.
  void backward(const float* x, float* gradient) const;

 private:
  BatchNorm2d layer_;
  std::string name_;
  std::size_t first_;
  ImageShape shape_;
  bool training_ = false;
  /// The values in one channel of the batch, and of each chunk.
  double count_ = 0;
  std::vector<double> counts_;
  Moments moments_;
  /// Each chunk's first pixel. Moments about it do not cancel when the mean is large.
  Buffer<float> origins_;
  std::vector<double> inverse_deviation_;
  Buffer<float> sign_;
  Buffer<float> mean_;
  Buffer<float> scale_;
  Buffer<float> shift_;
  Buffer<float> back_scale_;
  Buffer<float> back_shift_;
};

}  // namespace reion::nn

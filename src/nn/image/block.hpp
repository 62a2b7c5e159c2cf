#pragma once

#include <memory>
#include <optional>
#include <span>

#include "nn/image/convolution.hpp"
#include "nn/image/normalisation.hpp"
#include "nn/image/pooling.hpp"
#include "reion/nn/activations.hpp"
#include "reion/nn/network.hpp"

namespace reion::nn {

/// The rows of a batch of images.
template <class T>
class ImageBatch {
 public:
  /// Keeps its memory, and so allocates only to grow beyond any earlier size.
  void resize(Index samples, const ImageShape& shape) {
    shape_ = shape;
    const Index size = samples * shape.height * shape.row_size();
    if (size <= std::ssize(values_)) return;
    require_memory(
        join(samples, " images of ", shape.channels, " x ", shape.height, " x ", shape.width),
        sizeof(T) * static_cast<double>(size));
    values_ = {};
    values_.resize(size);
  }

  [[nodiscard]] T* row(Index sample, Index y) {
    return &values_[(sample * shape_.height + y) * shape_.row_size()];
  }

 private:
  ImageShape shape_;
  Buffer<T> values_;
};

/// What a forward pass keeps for the way back.
enum class Keep : std::uint8_t {
  nothing,
  /// Enough for the parameters' gradients, if the input's is not wanted.
  for_parameters,
  everything,
};

/// Layers that take each row through all their work while it is in the cache: a convolution, an
/// activation, batch norm, pooling and another activation, each of them optional.
///
/// Batch norm and the last activation are applied only as the output is read. They never fall, or
/// never rise, so a max pool can come before them: it takes the minimum where the scale is
/// negative.
class Block {
 public:
  /// Takes as many of `stages` as fit the pattern, and removes them from it.
  Block(std::span<const Network::Stage>& stages, std::size_t first_parameter);

  /// Empty unless the layer is a built-in activation that never falls.
  [[nodiscard]] static Activation activation_of(const AnyLayer& layer);

  [[nodiscard]] const ImageShape& input_shape() const { return input_; }
  [[nodiscard]] const ImageShape& output_shape() const { return output_; }

  void forward(const Forward& pass, Index samples, const RowReader& input, Keep keep);
  /// After `forward`.
  void read_output(Index sample, Index y, float* row);

  /// The output's gradient arrives row by row, in this many chunks. It may take the output's place,
  /// so a second backward pass needs another forward one.
  void expect_gradient(Index chunks);
  void take_gradient(const Chunk& chunk, Index sample, Index y, float* row);
  /// `input_gradient` is empty if it is not wanted.
  void backward(const Backward& pass, const RowReader& input, const RowWriter& input_gradient);

  /// Whether the last forward pass left out what the input's gradient needs.
  [[nodiscard]] bool recomputes() const { return recomputes_; }
  [[nodiscard]] Index chunks() const { return (samples_ + chunk_size_ - 1) / chunk_size_; }
  /// Calls `task(chunk)` for the chunks of the last batch, in parallel.
  void for_chunks(const Workspace& workspace, const std::function<void(const Chunk&)>& task) const;
  /// A row of the input, the output or anything between, for the chunk's thread.
  [[nodiscard]] float* spare_row(const Chunk& chunk) { return spare_rows_[chunk.thread].data(); }

 private:
  void prepare(const Forward& pass, Index samples);
  void take_row(const Chunk& chunk, Index sample, Index y, float* row);
  void add_bias(float* row) const;
  /// The gradient at the convolution's output, given the row after the first activation.
  void read_gradient(Index sample, Index y, const float* active, float* row);
  [[nodiscard]] const float* kept_active(const Chunk& chunk, Index sample, Index y);
  [[nodiscard]] ImageBatch<float>& output_gradient() {
    return pooling_ || !needs_active() ? pooled_ : separate_gradient_;
  }
  void find_weight_gradient(const Backward& pass, const RowReader& input);
  [[nodiscard]] bool needs_active() const { return before_ || norm_; }
  [[nodiscard]] bool keeps_unpooled() const {
    return keep_ != Keep::nothing && pooling_ && needs_active() && !recomputes_;
  }

  std::optional<Conv2d> layer_;
  std::size_t weights_ = 0;
  Activation before_;
  std::optional<Normalisation> norm_;
  std::optional<Pooling> pooling_;
  Activation after_;
  ImageShape input_;
  ImageShape middle_;
  ImageShape output_;

  std::unique_ptr<Convolution> convolution_;
  Index samples_ = 0;
  Index chunk_size_ = 1;
  Keep keep_ = Keep::nothing;
  bool recomputes_ = false;
  bool keeps_bf16_ = false;
  /// For each channel.
  Buffer<float> zeros_;
  Buffer<float> ones_;
  Buffer<float> bias_;
  std::vector<Buffer<float>> spare_rows_;
  /// After the first activation, and after pooling; and where in the one each maximum was.
  ImageBatch<float> unpooled_;
  ImageBatch<std::uint16_t> unpooled_bf16_;
  ImageBatch<float> pooled_;
  ImageBatch<std::int32_t> chosen_;
  ImageBatch<float> separate_gradient_;
  Moments moments_;
  Buffer<float> shares_;
};

}  // namespace reion::nn

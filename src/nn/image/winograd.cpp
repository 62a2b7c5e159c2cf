/// A strip is the tiles of four output rows. A few strips are transformed, multiplied by oneDNN as
/// 36 matrix products and transformed back, all within the cache.

#include <algorithm>
#include <cmath>
#include <map>

#include "nn/image/convolution.hpp"
#include "nn/image/winograd_transforms.hpp"
#include "nn/primitive.hpp"

namespace reion::nn {
namespace {

using winograd::Tiles;
using winograd::Transform;

constexpr Index points = 36;

/// `side` × `side` matrices of `rows` × `lanes`, one for each element of a tile.
struct Planes {
  Index side = 6;
  Index rows = 0;
  Index lanes = 0;

  /// An odd number of cache lines, so that the planes do not compete for one set of the cache.
  [[nodiscard]] Index stride() const {
    return (rows * lanes / ImageShape::alignment / 2 * 2 + 1) * ImageShape::alignment;
  }
  [[nodiscard]] Index size() const { return side * side * stride(); }

  /// Each row of the matrices, from `first` on, as a tile.
  template <class T>
  [[nodiscard]] Tiles<T> tiles(T* values, Index first = 0) const {
    Tiles<T> tiles{.rows = {}, .column_stride = stride(), .tile_stride = lanes};
    for (Index i = 0; i < side; ++i) tiles.rows[i] = values + i * side * stride() + first * lanes;
    return tiles;
  }

  [[nodiscard]] dnnl::memory::desc matrices(Index height, Index width) const {
    return {{points, height, width}, dnnl::memory::data_type::f32, {stride(), lanes, 1}};
  }
};

/// A few rows of an image between margins of zeros.
class Rows {
 public:
  Rows(Index count, const ImageShape& shape, Index left_margin, Index padded_width)
      : shape_(shape),
        margin_(left_margin * shape.lanes()),
        values_(count * (padded_width + 1) * shape.lanes()),
        tiles_{.rows = {}, .column_stride = shape.lanes(), .tile_stride = 4 * shape.lanes()} {
    for (Index i = 0; i < count; ++i)
      tiles_.rows[i] = &values_[i * (padded_width + 1) * shape.lanes()];
  }

  [[nodiscard]] float* row(Index i) const { return tiles_.rows[i] + margin_; }
  [[nodiscard]] const Tiles<float>& tiles() const { return tiles_; }
  [[nodiscard]] Tiles<const float> read_only() const {
    Tiles<const float> tiles{
        .rows = {}, .column_stride = tiles_.column_stride, .tile_stride = tiles_.tile_stride};
    std::ranges::copy(tiles_.rows, tiles.rows.begin());
    return tiles;
  }

  /// Reads rows `first` up to `end`, with the image's row `top` as row 0.
  void read(const RowReader& reader, const Chunk& chunk, Index sample, Index top, Index first,
            Index end) const {
    for (Index i = first; i < end; ++i) {
      if (top + i >= 0 && top + i < shape_.height) {
        reader(chunk, sample, top + i, row(i));
      } else {
        std::fill_n(row(i), shape_.row_size(), 0);
      }
    }
  }

  /// Makes the last two of six rows the first.
  void advance() { std::ranges::rotate(tiles_.rows, tiles_.rows.begin() + 4); }

 private:
  ImageShape shape_;
  Index margin_;
  Buffer<float> values_;
  Tiles<float> tiles_;
};

/// A tap that met only the padding has a gradient of exactly zero in every input channel. The
/// transforms leave rounding there, which Adam would turn into whole steps. `filter` is the
/// gradient of one output channel's weights.
void restore_zeros(std::span<float> filter) {
  std::array<float, 9> largest{};
  for (std::size_t i = 0; i < filter.size(); ++i) {
    largest[i % 9] = std::max(largest[i % 9], std::abs(filter[i]));
  }
  const float rounding = 0x1p-15F * std::ranges::max(largest);
  for (std::size_t tap = 0; tap < 9; ++tap) {
    if (largest[tap] >= rounding) continue;
    // Multiplying keeps a NaN.
    for (std::size_t i = tap; i < filter.size(); i += 9) filter[i] *= 0;
  }
}

/// The correlation of an image with 3×3 weights.
class Correlation {
 public:
  Correlation(const ImageShape& input, const ImageShape& output, int threads)
      : input_(input),
        output_(output),
        across_((output.width + 3) / 4),
        down_((output.height + 3) / 4),
        // Enough tiles for the products to run at full speed.
        strips_(std::max<Index>(64 / across_, 1)),
        taps_{3, input.lanes(), output.lanes()},
        weights_{6, input.lanes(), output.lanes()},
        inputs_{6, strips_ * across_, input.lanes()},
        outputs_{6, strips_ * across_, output.lanes()},
        threads_(threads) {}

  /// `weight(tap, input channel, output channel)` gives each of the weights.
  template <class Weight>
  void load(const Weight& weight) {
    tap_values_.resize(taps_.size());
    weight_values_.resize(weights_.size());
    for (Index c = 0; c < input_.channels; ++c) {
      for (Index tap = 0; tap < 9; ++tap) {
        float* row = &tap_values_[tap * taps_.stride() + c * taps_.lanes];
        for (Index k = 0; k < output_.channels; ++k) row[k] = weight(tap, c, k);
      }
    }
    transform(Transform::weights, taps_.tiles<const float>(tap_values_.data()),
              weights_.tiles(weight_values_.data()), input_.channels, taps_.lanes);
  }

  void apply(const Chunk& chunk, const RowReader& input, const RowWriter& output) {
    Thread& own = thread(chunk);
    for_products(chunk, input, [&](Index first, Index strips) {
      product(own, strips, false)
          .run({own.inputs.data(), weight_values_.data(), own.outputs.data()});
      for (Index n = 0; n < strips; ++n) {
        transform(Transform::output, outputs_.tiles<const float>(own.outputs.data(), n * across_),
                  own.output.tiles(), across_, outputs_.lanes);
        const Index top = (first + n) % down_ * 4;
        for (Index y = top; y < std::min(top + 4, output_.height); ++y)
          output(chunk, (first + n) / down_, y, own.output.row(y - top));
      }
    });
  }

  [[nodiscard]] Index share_size() const { return gradients().size(); }

  void weight_gradient(const Chunk& chunk, const RowReader& input, const RowReader& output_gradient,
                       float* share) {
    Thread& own = thread(chunk);
    std::fill_n(share, share_size(), 0);
    for_products(chunk, input, [&](Index first, Index strips) {
      for (Index n = 0; n < strips; ++n) {
        own.gradient.read(output_gradient, chunk, (first + n) / down_, (first + n) % down_ * 4, 0,
                          4);
        transform(Transform::output_gradient, own.gradient.read_only(),
                  outputs_.tiles(own.outputs.data(), n * across_), across_, outputs_.lanes);
      }
      const float* x = own.inputs.data();
      const float* dy = own.outputs.data();
      product(own, strips, true).run({narrows() ? dy : x, narrows() ? x : dy, share});
    });
  }

  /// Writes the gradient in PyTorch's layout.
  void finish_gradient(const float* sum_of_shares, MutableView gradient) {
    const Planes taps{3, gradients().rows, gradients().lanes};
    gradient_taps_.resize(taps.size());
    transform(Transform::weight_gradient, gradients().tiles(sum_of_shares),
              taps.tiles(gradient_taps_.data()), taps.rows, taps.lanes);
    float* next = gradient.data();
    for (Index k = 0; k < output_.channels; ++k) {
      for (Index c = 0; c < input_.channels; ++c) {
        const Index at = narrows() ? k * taps.lanes + c : c * taps.lanes + k;
        for (Index tap = 0; tap < 9; ++tap) *next++ = gradient_taps_[tap * taps.stride() + at];
      }
      restore_zeros({next - 9 * input_.channels, next});
    }
  }

 private:
  struct Thread {
    Rows input;
    Rows output;
    Rows gradient;
    Buffer<float> inputs;
    Buffer<float> outputs;
    /// By the number of strips, and whether it is for the weights' gradient.
    std::map<std::pair<Index, bool>, Primitive> products;
  };

  /// The weights' gradient is fastest with the more numerous channels along its rows.
  [[nodiscard]] bool narrows() const { return output_.lanes() < input_.lanes(); }
  [[nodiscard]] Planes gradients() const {
    return narrows() ? Planes{6, output_.lanes(), input_.lanes()} : weights_;
  }

  Thread& thread(const Chunk& chunk) {
    std::unique_ptr<Thread>& own = threads_[chunk.thread];
    if (!own) {
      const Index width = 4 * across_;
      own = std::make_unique<Thread>(
          Thread{{6, input_, (output_.width + 2 - input_.width) / 2, width + 2},
                 {4, output_, 0, width},
                 {4, output_, 0, width},
                 Buffer<float>(inputs_.size()),
                 Buffer<float>(outputs_.size()),
                 {}});
    }
    return *own;
  }

  /// Transforms the chunk's input, a few strips at a time, and calls `use(first strip, count)`.
  template <class Use>
  void for_products(const Chunk& chunk, const RowReader& input, const Use& use) {
    Thread& own = thread(chunk);
    const Index padding = (output_.height + 2 - input_.height) / 2;
    const Index end = (chunk.first + chunk.count) * down_;
    for (Index first = chunk.first * down_; first < end; first += strips_) {
      const Index strips = std::min(strips_, end - first);
      for (Index n = 0; n < strips; ++n) {
        const Index level = (first + n) % down_;
        own.input.advance();
        own.input.read(input, chunk, (first + n) / down_, 4 * level - padding, level == 0 ? 0 : 2,
                       6);
        transform(Transform::input, own.input.read_only(),
                  inputs_.tiles(own.inputs.data(), n * across_), across_, inputs_.lanes);
      }
      use(first, strips);
    }
  }

  Primitive& product(Thread& own, Index strips, bool gradient) const {
    const auto found = own.products.find({strips, gradient});
    if (found != own.products.end()) return found->second;
    const Index tiles = strips * across_;
    const auto describe = [&](const dnnl::engine& engine, dnnl::primitive_attr& attributes) {
      if (!gradient) {
        // oneDNN misreads the strides of a matrix with one column, so a lane of zeros joins it.
        const Index depth = std::max<Index>(input_.channels, 2);
        return dnnl::matmul::primitive_desc(engine, inputs_.matrices(tiles, depth),
                                            weights_.matrices(depth, weights_.lanes),
                                            outputs_.matrices(tiles, outputs_.lanes), attributes);
      }
      dnnl::post_ops accumulate;
      accumulate.append_sum();
      attributes.set_post_ops(accumulate);
      const Planes& left = narrows() ? outputs_ : inputs_;
      const Planes& right = narrows() ? inputs_ : outputs_;
      return dnnl::matmul::primitive_desc(
          engine, left.matrices(tiles, left.lanes).permute_axes({0, 2, 1}),
          right.matrices(tiles, right.lanes), gradients().matrices(left.lanes, right.lanes),
          attributes);
    };
    return own.products
        .emplace(std::pair(strips, gradient),
                 Primitive(describe, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}))
        .first->second;
  }

  ImageShape input_;
  ImageShape output_;
  /// Tiles in a strip, strips in a sample, and strips in a product.
  Index across_;
  Index down_;
  Index strips_;
  Planes taps_;
  Planes weights_;
  Planes inputs_;
  Planes outputs_;
  Buffer<float> tap_values_;
  Buffer<float> weight_values_;
  Buffer<float> gradient_taps_;
  std::vector<std::unique_ptr<Thread>> threads_;
};

/// The input's gradient is the output's, correlated with the weights turned half round.
class Winograd final : public Convolution {
 public:
  Winograd(const ImageShape& input, const ImageShape& output, int threads)
      : channels_(input.channels), ahead_(input, output, threads), back_(output, input, threads) {}

  void load_weights(ConstView weights) override {
    ahead_.load(
        [&](Index tap, Index c, Index k) { return weights[(k * channels_ + c) * 9 + tap]; });
  }
  void load_backward_weights(ConstView weights) override {
    back_.load(
        [&](Index tap, Index k, Index c) { return weights[(k * channels_ + c) * 9 + 8 - tap]; });
  }
  void forward(const Chunk& chunk, const RowReader& input, const RowWriter& output) override {
    ahead_.apply(chunk, input, output);
  }
  void input_gradient(const Chunk& chunk, const RowReader& output_gradient,
                      const RowWriter& result) override {
    back_.apply(chunk, output_gradient, result);
  }
  [[nodiscard]] Index share_size() override { return ahead_.share_size(); }
  void weight_gradient(const Chunk& chunk, const RowReader& input, const RowReader& output_gradient,
                       float* share) override {
    ahead_.weight_gradient(chunk, input, output_gradient, share);
  }
  void finish_gradient(const float* sum_of_shares, MutableView gradient) override {
    ahead_.finish_gradient(sum_of_shares, gradient);
  }

 private:
  Index channels_;
  Correlation ahead_;
  Correlation back_;
};

}  // namespace

std::unique_ptr<Convolution> winograd_convolution(const Conv2d& layer, const ImageShape& input,
                                                  const ImageShape& output, int threads) {
  const bool possible = layer.kernel_size == 3 && layer.stride == 1 && layer.dilation == 1 &&
                        layer.padding.height <= 2 && layer.padding.width <= 2;
  // With few channels or pixels, the transforms cost more than the products save.
  const bool gains = input.channels >= 8 && output.pixels() >= 36;
  return possible && gains ? std::make_unique<Winograd>(input, output, threads) : nullptr;
}

}  // namespace reion::nn

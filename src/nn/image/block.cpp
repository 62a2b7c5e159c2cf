#include "nn/image/block.hpp"

#include <limits>
#include <utility>

#include "nn/kernels.hpp"
#include "nn/runs.hpp"

namespace reion::nn {
namespace {

template <class... Layers>
Activation function_of(const AnyLayer& layer) {
  Activation found;
  ((found = layer.as<Layers>() != nullptr ? layer.as<Layers>()->function() : found), ...);
  return found;
}

}  // namespace

Activation Block::activation_of(const AnyLayer& layer) {
  const Activation function = function_of<Relu, LeakyRelu, Elu, Tanh, Sigmoid>(layer);
  return function.alpha >= 0 ? function : Activation{};
}

Block::Block(std::span<const Network::Stage>& stages, std::size_t first_parameter)
    : input_(ImageShape::of(stages.front().input_shape)), middle_(input_), output_(input_) {
  const auto take_if = [&](const auto& fits) {
    if (stages.empty() || !fits(stages.front())) return;
    output_ = ImageShape::of(stages.front().output_shape);
    stages = stages.subspan(1);
  };
  const auto take_activation = [&](Activation& slot) {
    take_if(
        [&](const Network::Stage& stage) { return !slot && (slot = activation_of(stage.layer)); });
  };
  take_if([&](const Network::Stage& stage) {
    if (const auto* layer = stage.layer.as<Conv2d>()) layer_ = *layer;
    weights_ = stage.first_parameter - first_parameter;
    return layer_.has_value();
  });
  middle_ = output_;
  require(middle_.pixels() <= std::numeric_limits<std::int32_t>::max(),
          "an image may have at most 2^31 pixels");
  take_activation(before_);
  take_if([&](const Network::Stage& stage) {
    if (const auto* layer = stage.layer.as<BatchNorm2d>())
      norm_.emplace(*layer, stage.name, stage.first_parameter - first_parameter, middle_);
    return norm_.has_value();
  });
  take_activation(after_);
  take_if([&](const Network::Stage& stage) {
    pooling_ = Pooling::of(stage.layer, stage.input_shape);
    if (pooling_ && !pooling_->is_max && (norm_ || after_)) pooling_.reset();
    return pooling_.has_value();
  });
  take_activation(after_);
  // An activation that comes last acts on fewer pixels, and needs none of the others kept.
  if (pooling_ && pooling_->is_max && !norm_ && !after_) std::swap(before_, after_);

  zeros_.resize(middle_.lanes());
  ones_.resize(middle_.lanes(), 1);
  bias_.resize(middle_.lanes());
}

void Block::prepare(const Forward& pass, Index samples) {
  const int threads = pass.workspace.threads();
  if (spare_rows_.empty()) {
    spare_rows_.assign(
        threads,
        Buffer<float>(std::max({input_.row_size(), middle_.row_size(), output_.row_size()})));
    // Short of matrix units, bf16 gains less than Winograd's method, for which it is too coarse.
    if (layer_ && !(pass.precision == Precision::bf16 && has_matrix_units()))
      convolution_ = winograd_convolution(*layer_, input_, middle_, threads);
    if (layer_ && !convolution_)
      convolution_ = direct_convolution(*layer_, input_, middle_, pass.precision, threads);
  }
  // Each chunk has its own share of the weights' gradient, so many weights need long chunks.
  const Index weights = layer_ ? pass.parameters[weights_].values.size() : 0;
  const Index least_pixels = std::clamp<Index>(weights / 8, 2048, 8192);
  samples_ = samples;
  chunk_size_ =
      std::clamp((least_pixels - 1) / middle_.pixels() + 1, (samples + 63) / 64, (samples + 1) / 2);
  pooled_.resize(samples, output_);
  if (pooling_ && pooling_->is_max)
    chosen_.resize(keep_ != Keep::nothing ? samples : threads, output_);
  // The first convolution's output is the largest thing kept, and costs little to make again, since
  // its input is transformed again anyway.
  constexpr Index most_bytes = Index{1} << 27U;
  keeps_bf16_ = pass.precision == Precision::bf16 && layer_;
  recomputes_ = keep_ == Keep::for_parameters && layer_ && pooling_ && needs_active() &&
                samples * middle_.pixels() * middle_.lanes() * (keeps_bf16_ ? 2 : 4) > most_bytes;
  if (!keeps_unpooled()) return;
  keeps_bf16_ ? unpooled_bf16_.resize(samples, middle_) : unpooled_.resize(samples, middle_);
}

void Block::for_chunks(const Workspace& workspace,
                       const std::function<void(const Chunk&)>& task) const {
  workspace.parallel_for(chunks(), [&](Index number, int thread) {
    const Index first = number * chunk_size_;
    task({number, first, std::min(chunk_size_, samples_ - first), thread});
  });
}

void Block::forward(const Forward& pass, Index samples, const RowReader& input, Keep keep) {
  keep_ = keep;
  prepare(pass, samples);
  if (layer_) {
    convolution_->load_weights(pass.parameters[weights_].values);
    if (layer_->bias) std::ranges::copy(pass.parameters[weights_ + 1].values, bias_.begin());
  }
  if (norm_) norm_->start(pass.parameters, samples, chunks(), pass.training);
  const RowWriter take = [this](auto&&... row) { take_row(row...); };
  for_chunks(pass.workspace, [&](const Chunk& chunk) {
    if (layer_) {
      convolution_->forward(chunk, input, take);
    } else {
      for_rows(chunk, input_, [&](Index sample, Index y) {
        input(chunk, sample, y, spare_row(chunk));
        take_row(chunk, sample, y, spare_row(chunk));
      });
    }
    kernels::finish_streams();
  });
  if (norm_) norm_->finish(pass.parameters, pass.next_values);
}

void Block::add_bias(float* row) const {
  if (layer_ && layer_->bias)
    kernels::apply(middle_, {zeros_.data(), ones_.data(), bias_.data()}, row, row);
}

void Block::take_row(const Chunk& chunk, Index sample, Index y, float* row) {
  add_bias(row);
  float* active = pooling_ ? row : pooled_.row(sample, y);
  kernels::activate(before_, row, active, middle_.row_size());
  if (norm_) norm_->measure(chunk, sample, y, active);
  if (!pooling_) return;
  if (keeps_unpooled() && keeps_bf16_) {
    kernels::to_bf16(row, unpooled_bf16_.row(sample, y), middle_.row_size());
  } else if (keeps_unpooled()) {
    kernels::stream(row, unpooled_.row(sample, y), middle_.row_size());
  }
  pooling_->for_rows_with(y, [&](Index pooled_y, const kernels::Window& window) {
    float* pooled = pooled_.row(sample, pooled_y);
    if (pooling_->is_max) {
      kernels::pool_max(middle_.lanes(), pooling_->windows[1], row, y * middle_.width,
                        y == window.begin, norm_ ? norm_->signs() : ones_.data(), pooled,
                        chosen_.row(keep_ != Keep::nothing ? sample : chunk.thread, pooled_y));
    } else {
      kernels::pool_mean(middle_.lanes(), pooling_->windows[1], row, window.weight,
                         y == window.begin, pooled);
    }
  });
}

void Block::read_output(Index sample, Index y, float* row) {
  const float* stored = pooled_.row(sample, y);
  if (norm_) kernels::apply(output_, norm_->affine(), stored, row);
  kernels::activate(after_, norm_ ? row : stored, row, output_.row_size());
}

void Block::expect_gradient(Index chunks) {
  output_gradient().resize(samples_, output_);
  moments_.reset(chunks, output_);
}

void Block::take_gradient(const Chunk& chunk, Index sample, Index y, float* row) {
  if (float* output = spare_row(chunk); after_) {
    read_output(sample, y, output);
    kernels::chain(after_, output, output, row, row, output_.row_size());
  }
  if (norm_)
    moments_.add(chunk, y, row, zeros_.data(), pooled_.row(sample, y), norm_->affine().centre);
  std::copy_n(row, output_.row_size(), output_gradient().row(sample, y));
}

const float* Block::kept_active(const Chunk& chunk, Index sample, Index y) {
  if (!needs_active()) return nullptr;
  if (!pooling_) return pooled_.row(sample, y);
  if (!keeps_bf16_) return unpooled_.row(sample, y);
  kernels::from_bf16(unpooled_bf16_.row(sample, y), spare_row(chunk), middle_.row_size());
  return spare_row(chunk);
}

void Block::read_gradient(Index sample, Index y, const float* active, float* row) {
  if (pooling_) {
    std::fill_n(row, middle_.row_size(), 0);
    pooling_->for_rows_with(y, [&](Index pooled_y, const kernels::Window& window) {
      const float* gradient = output_gradient().row(sample, pooled_y);
      if (pooling_->is_max) {
        kernels::unpool_max(middle_.lanes(), pooling_->windows[1], gradient,
                            chosen_.row(sample, pooled_y), y * middle_.width, row);
      } else {
        kernels::unpool_mean(middle_.lanes(), pooling_->windows[1], gradient, window.weight, row);
      }
    });
  } else {
    std::copy_n(output_gradient().row(sample, y), middle_.row_size(), row);
  }
  if (norm_) norm_->backward(active, row);
  kernels::chain(before_, active, active, row, row, middle_.row_size());
}

void Block::find_weight_gradient(const Backward& pass, const RowReader& input) {
  const Index size = convolution_->share_size();
  const bool bias = layer_->bias;
  if (std::ssize(shares_) < chunks() * size) shares_.resize(chunks() * size);
  moments_.reset(chunks(), middle_);
  const RowReader gradient = [&](const Chunk& chunk, Index sample, Index y, float* row) {
    if (recomputes_) {
      add_bias(row);
      kernels::activate(before_, row, spare_row(chunk), middle_.row_size());
    }
    read_gradient(sample, y, recomputes_ ? spare_row(chunk) : kept_active(chunk, sample, y), row);
    if (bias) moments_.add(chunk, y, row, zeros_.data(), row, zeros_.data());
  };
  for_chunks(pass.workspace, [&](const Chunk& chunk) {
    convolution_->weight_gradient(chunk, input, gradient, recomputes_,
                                  &shares_[chunk.number * size]);
  });
  for_runs(size, pass.workspace, [&](Index first, Index count) {
    for (Index chunk = 1; chunk < chunks(); ++chunk)
      kernels::add(&shares_[chunk * size + first], &shares_[first], count);
  });
  convolution_->finish_gradient(shares_.data(), pass.parameter_gradients[weights_]);
  for (Index c = 0; bias && c < middle_.channels; ++c)
    pass.parameter_gradients[weights_ + 1][c] = static_cast<float>(moments_.first(c));
}

void Block::backward(const Backward& pass, const RowReader& input,
                     const RowWriter& input_gradient) {
  if (norm_)
    norm_->start_backward(
        moments_, pass.wants_parameter_gradients ? pass.parameter_gradients : std::span<Tensor>());
  if (layer_ && pass.wants_parameter_gradients) find_weight_gradient(pass, input);
  if (!input_gradient) return;
  if (layer_) convolution_->load_backward_weights(pass.parameters[weights_].values);
  const RowReader gradient = [this](const Chunk& chunk, Index sample, Index y, float* row) {
    read_gradient(sample, y, kept_active(chunk, sample, y), row);
  };
  for_chunks(pass.workspace, [&](const Chunk& chunk) {
    if (layer_) return convolution_->input_gradient(chunk, gradient, input_gradient);
    for_rows(chunk, input_, [&](Index sample, Index y) {
      gradient(chunk, sample, y, spare_row(chunk));
      input_gradient(chunk, sample, y, spare_row(chunk));
    });
  });
}

}  // namespace reion::nn

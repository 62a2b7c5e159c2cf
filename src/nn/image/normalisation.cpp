#include "nn/image/normalisation.hpp"

#include <cmath>
#include <utility>

namespace reion::nn {

void Moments::reset(Index chunks, const ImageShape& shape) {
  shape_ = shape;
  running_.assign(2 * chunks * shape.lanes(), 0);
  totals_.assign(running_.size(), 0);
}

void Moments::add(const Chunk& chunk, Index row, const float* x, const float* x0, const float* y,
                  const float* y0) {
  const Index size = 2 * shape_.lanes();
  const Index first = chunk.number * size;
  kernels::add_moments(shape_, x, x0, y, y0, &running_[first]);
  if (row + 1 < shape_.height) return;
  for (Index i = first; i < first + size; ++i) totals_[i] += std::exchange(running_[i], 0);
}

double Moments::first(Index channel) const {
  double sum = 0;
  for (Index i = channel; i < std::ssize(totals_); i += 2 * shape_.lanes()) sum += totals_[i];
  return sum;
}

Normalisation::Normalisation(const BatchNorm2d& layer, std::string name, std::size_t first,
                             const ImageShape& shape)
    : layer_(layer),
      name_(std::move(name)),
      first_(first),
      shape_(shape),
      inverse_deviation_(shape.channels) {
  for (Buffer<float>* numbers : {&sign_, &mean_, &scale_, &shift_, &back_scale_, &back_shift_})
    numbers->resize(shape.lanes());
}

void Normalisation::start(std::span<const Parameter> parameters, Index samples, Index chunks,
                          bool training) {
  training_ = training;
  count_ = static_cast<double>(samples * shape_.pixels());
  for (Index c = 0; c < shape_.channels; ++c) {
    const float weight = layer_.affine ? parameters[first_].values[c] : 1;
    sign_[c] = static_cast<float>(int{weight > 0} - int{weight < 0});
  }
  if (!training) return;
  require(count_ > 1, "layer ", name_, ": batch norm cannot train on one value for each channel");
  moments_.reset(chunks, shape_);
  counts_.resize(chunks);
  origins_.resize(chunks * shape_.lanes());
}

void Normalisation::measure(const Chunk& chunk, Index sample, Index y, const float* row) {
  if (!training_) return;
  float* origin = &origins_[chunk.number * shape_.lanes()];
  if (sample == chunk.first && y == 0) {
    std::copy_n(row, shape_.lanes(), origin);
    counts_[chunk.number] = static_cast<double>(chunk.count * shape_.pixels());
  }
  moments_.add(chunk, y, row, origin, row, origin);
}

void Normalisation::finish(std::span<const Parameter> parameters, std::span<Tensor> next_values) {
  const std::size_t running = first_ + (layer_.affine ? 2 : 0);
  for (Index c = 0; c < shape_.channels; ++c) {
    double mean = parameters[running].values[c];
    double variance = parameters[running + 1].values[c];
    if (training_) {
      double sum = 0;
      double squares = 0;
      for (Index chunk = 0; chunk < std::ssize(counts_); ++chunk) {
        const double offset = double{origins_[chunk * shape_.lanes() + c]} - origins_[c];
        sum += moments_.first(chunk, c) + counts_[chunk] * offset;
        squares += moments_.second(chunk, c) +
                   offset * (2 * moments_.first(chunk, c) + counts_[chunk] * offset);
      }
      const double batch_mean = origins_[c] + sum / count_;
      const double spread = std::max(squares - sum * sum / count_, 0.0);
      if (!next_values.empty()) {
        next_values[running][c] = static_cast<float>(std::lerp(mean, batch_mean, layer_.momentum));
        next_values[running + 1][c] =
            static_cast<float>(std::lerp(variance, spread / (count_ - 1), layer_.momentum));
      }
      mean = batch_mean;
      variance = spread / count_;
    }
    inverse_deviation_[c] = 1 / std::sqrt(variance + layer_.eps);
    mean_[c] = static_cast<float>(mean);
    scale_[c] = static_cast<float>(inverse_deviation_[c] *
                                   (layer_.affine ? parameters[first_].values[c] : 1));
    shift_[c] = layer_.affine ? parameters[first_ + 1].values[c] : 0;
  }
}

void Normalisation::start_backward(const Moments& moments, std::span<Tensor> gradients) {
  for (Index c = 0; c < shape_.channels; ++c) {
    const double of_bias = moments.first(c);
    const double of_weight = moments.second(c) * inverse_deviation_[c];
    if (layer_.affine && !gradients.empty()) {
      gradients[first_][c] = static_cast<float>(of_weight);
      gradients[first_ + 1][c] = static_cast<float>(of_bias);
    }
    // The batch's own mean and variance depend on every input.
    const double feedback = training_ ? -scale_[c] / count_ : 0;
    back_shift_[c] = static_cast<float>(feedback * of_bias);
    back_scale_[c] = static_cast<float>(feedback * of_weight * inverse_deviation_[c]);
  }
}

void Normalisation::backward(const float* x, float* gradient) const {
  kernels::blend(shape_, {mean_.data(), back_scale_.data(), back_shift_.data()}, x, scale_.data(),
                 gradient);
}

}  // namespace reion::nn

#pragma once

/// Vector loops over one row of an image. Rows and per-channel numbers start on cache lines, and
/// inputs and outputs may be the same.

#include <cstdint>
#include <span>

#include "nn/image/image.hpp"

namespace reion::nn::kernels {

/// The inputs from `begin` up to `end` along one axis, and their weight in a mean.
struct Window {
  Index begin;
  Index end;
  float weight;
};

/// The first `columns` of `rows` rows become `columns` rows of `padded_rows`, with zeros at their
/// ends. No alignment is needed.
void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to,
               Index to_stride, Index padded_rows);

/// For a row that will not be read again before it has left the cache. `finish_streams` must follow
/// before another thread reads it.
void stream(const float* from, float* to, Index count);
void finish_streams();
/// For a row of a batch, whose next row is wanted soon.
void from_bf16(const std::uint16_t* from, float* to, Index count);

/// y = (x − centre) scale + shift, with one of each for every channel.
struct Affine {
  const float* centre;
  const float* scale;
  const float* shift;
};

void apply(const ImageShape& shape, const Affine& affine, const float* x, float* y);
/// sum = sum × `weight` + affine(x).
void blend(const ImageShape& shape, const Affine& affine, const float* x, const float* weight,
           float* sum);

/// Adds Σ (x − x_centre) to the first lanes of `sums`, and Σ (x − x_centre)(y − y_centre) to the
/// next.
void add_moments(const ImageShape& shape, const float* x, const float* x_centre, const float* y,
                 const float* y_centre, float* sums);

/// Brings an input row, whose first pixel is number `pixel`, into a row of maxima of `sign` ×
/// value, and their pixels' numbers. The `first` row of the windows starts them.
void pool_max(Index lanes, std::span<const Window> windows, const float* row, Index pixel,
              bool first, const float* sign, float* pooled, std::int32_t* chosen);
void unpool_max(Index lanes, std::span<const Window> windows, const float* pooled,
                const std::int32_t* chosen, Index pixel, float* row);

/// The same for means. `weight` is that of the row. The ways back add to their `row`.
void pool_mean(Index lanes, std::span<const Window> windows, const float* row, float weight,
               bool first, float* pooled);
void unpool_mean(Index lanes, std::span<const Window> windows, const float* pooled, float weight,
                 float* row);

}  // namespace reion::nn::kernels

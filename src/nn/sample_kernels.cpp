#include "nn/sample_kernels.hpp"

#include <algorithm>
#include <array>

#include "core/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/sample_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <ScalingMap Map>
HWY_INLINE float mapped(float x, float mean, float deviation) {
  if constexpr (Map == ScalingMap::apply) return (x - mean) / deviation;
  if constexpr (Map == ScalingMap::invert) return x * deviation + mean;
  return Map == ScalingMap::apply_backward ? x / deviation : x * deviation;
}

template <ScalingMap Map>
HWY_INLINE void map_run(const float* from, float* to, Index count, float mean, float deviation) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) to[i] = mapped<Map>(from[i], mean, deviation);
}

template <ScalingMap Map>
void map_samples(const Scaling& scaling, const float* from, float* to, Index count, Index size) {
  const Index columns = std::ssize(scaling.mean);
  const Index inner = size / columns;
  const float* const mean = scaling.mean.data();
  const float* const deviation = scaling.deviation.data();
  for (Index sample = 0; sample < count; ++sample, from += size, to += size) {
    if (inner == 1) {
#pragma omp simd
      for (Index i = 0; i < columns; ++i) to[i] = mapped<Map>(from[i], mean[i], deviation[i]);
      continue;
    }
    for (Index i = 0; i < columns; ++i) {
      map_run<Map>(from + i * inner, to + i * inner, inner, mean[i], deviation[i]);
    }
  }
}

template <Real T>
void scale(ScalingMap map, const Scaling& scaling, const T* from, T* to, Index count, Index size) {
  using enum ScalingMap;
  switch (map) {
    case apply:
      return map_samples<apply>(scaling, from, to, count, size);
    case invert:
      return map_samples<invert>(scaling, from, to, count, size);
    case apply_backward:
      return map_samples<apply_backward>(scaling, from, to, count, size);
    case invert_backward:
      return map_samples<invert_backward>(scaling, from, to, count, size);
  }
}

/// `first` ± `steps` on a ring of `size`, where both are below `size`.
HWY_INLINE Index wrapped(Index first, Index steps, bool reversed, Index size) {
  const Index place = reversed ? first - steps + size : first + steps;
  return place >= size ? place - size : place;
}

/// Writes `count` pixels of the result before its transposition, from (`row`, `column`) on.
HWY_INLINE void move_row(const Symmetry& how, const float* image, Index row, Index column,
                         Index count, float* to, float mean, float deviation) {
  const float* const from =
      image + wrapped(how.first_row, row, how.reverses_rows, how.height) * how.width;
  Index start = wrapped(how.first_column, column, how.reverses_columns, how.width);
  while (count > 0) {
    const Index run = std::min(count, how.reverses_columns ? start + 1 : how.width - start);
    if (how.reverses_columns) {
#pragma omp simd
      for (Index i = 0; i < run; ++i)
        to[i] = mapped<ScalingMap::apply>(from[start - i], mean, deviation);
    } else {
      map_run<ScalingMap::apply>(from + start, to, run, mean, deviation);
    }
    start = how.reverses_columns ? how.width - 1 : 0;
    to += run;
    count -= run;
  }
}

HWY_INLINE void transpose(const float* from, Index from_stride, Index rows, Index columns,
                          float* to, Index to_stride) {
  Index column = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<float, 4> d;
  for (; rows % 4 == 0 && column + 4 <= columns; column += 4) {
    for (Index row = 0; row < rows; row += 4) {
      const float* const in = from + row * from_stride + column;
      const auto a = hn::LoadU(d, in);
      const auto b = hn::LoadU(d, in + from_stride);
      const auto c = hn::LoadU(d, in + 2 * from_stride);
      const auto e = hn::LoadU(d, in + 3 * from_stride);
      const auto low_ac = hn::InterleaveLower(d, a, c);
      const auto low_be = hn::InterleaveLower(d, b, e);
      const auto high_ac = hn::InterleaveUpper(d, a, c);
      const auto high_be = hn::InterleaveUpper(d, b, e);
      float* const out = to + column * to_stride + row;
      hn::StoreU(hn::InterleaveLower(d, low_ac, low_be), d, out);
      hn::StoreU(hn::InterleaveUpper(d, low_ac, low_be), d, out + to_stride);
      hn::StoreU(hn::InterleaveLower(d, high_ac, high_be), d, out + 2 * to_stride);
      hn::StoreU(hn::InterleaveUpper(d, high_ac, high_be), d, out + 3 * to_stride);
    }
  }
#endif
  for (; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row)
      to[column * to_stride + row] = from[row * from_stride + column];
  }
}

template <Real T>
void move(const Symmetry& how, const T* from, T* to, T mean, T deviation) {
  if (!how.transposes) {
    for (Index row = 0; row < how.height; ++row) {
      move_row(how, from, row, 0, how.width, to + row * how.width, mean, deviation);
    }
    return;
  }
  // A tile stays in the nearest cache, and its columns fill whole cache lines of the result.
  constexpr Index tile_rows = 32;
  constexpr Index tile_columns = 272;
  alignas(64) std::array<T, tile_rows * tile_columns> tile;
  for (Index row = 0; row < how.height; row += tile_rows) {
    const Index rows = std::min(tile_rows, how.height - row);
    for (Index column = 0; column < how.width; column += tile_columns) {
      const Index columns = std::min(tile_columns, how.width - column);
      for (Index i = 0; i < rows; ++i) {
        move_row(how, from, row + i, column, columns, &tile[i * tile_columns], mean, deviation);
      }
      transpose(tile.data(), tile_columns, rows, columns, to + column * how.height + row,
                how.height);
    }
  }
}

}  // namespace
}  // namespace reion::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn {

void scale_samples(ScalingMap map, const Scaling& scaling, const float* from, float* to,
                   Index count, Index size) {
  REION_DISPATCH(scale<float>, map, scaling, from, to, count, size);
}

void move_image(const Symmetry& symmetry, const float* from, float* to, float mean,
                float deviation) {
  REION_DISPATCH(move<float>, symmetry, from, to, mean, deviation);
}

}  // namespace reion::nn
#endif

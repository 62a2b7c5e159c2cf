#include "nn/image/winograd_transforms.hpp"

#include "nn/image/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/image/winograd_transforms.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::winograd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, ImageShape::alignment>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
template <std::size_t Size>
using Line = std::array<Vector, Size>;

/// Polynomials are taken at 0, ±a, ±b and ∞. These round less than the usual 1 and 2.
constexpr float a = 0.625F;
constexpr float b = 1.5F;
constexpr float a2 = a * a;
constexpr float b2 = b * b;
/// One over the product of each point's distances from the others.
constexpr float at_0 = 1 / (a2 * b2);
constexpr float at_a = 1 / (2 * a2 * (a2 - b2));
constexpr float at_b = 1 / (2 * b2 * (b2 - a2));

/// x + factor × y
HWY_INLINE Vector plus(Vector x, float factor, Vector y) {
  return hn::MulAdd(hn::Set(d, factor), y, x);
}
HWY_INLINE Vector times(float factor, Vector x) { return hn::Set(d, factor) * x; }

HWY_INLINE Line<6> input(const Line<6>& x) {
  const Vector even_a = plus(x[4], -b2, x[2]);
  const Vector odd_a = plus(x[3], -b2, x[1]);
  const Vector even_b = plus(x[4], -a2, x[2]);
  const Vector odd_b = plus(x[3], -a2, x[1]);
  return {plus(plus(x[4], -(a2 + b2), x[2]), a2 * b2, x[0]),
          plus(even_a, a, odd_a),
          plus(even_a, -a, odd_a),
          plus(even_b, b, odd_b),
          plus(even_b, -b, odd_b),
          plus(plus(x[5], -(a2 + b2), x[3]), a2 * b2, x[1])};
}

HWY_INLINE Line<6> weights(const Line<3>& g) {
  const Vector even_a = times(at_a, plus(g[0], a2, g[2]));
  const Vector even_b = times(at_b, plus(g[0], b2, g[2]));
  return {times(at_0, g[0]),
          plus(even_a, at_a * a, g[1]),
          plus(even_a, -at_a * a, g[1]),
          plus(even_b, at_b * b, g[1]),
          plus(even_b, -at_b * b, g[1]),
          g[2]};
}

HWY_INLINE Line<4> output(const Line<6>& m) {
  const Vector even_a = m[1] + m[2];
  const Vector odd_a = m[1] - m[2];
  const Vector even_b = m[3] + m[4];
  const Vector odd_b = m[3] - m[4];
  return {m[0] + even_a + even_b, plus(times(a, odd_a), b, odd_b),
          plus(times(a2, even_a), b2, even_b), plus(plus(m[5], a * a2, odd_a), b * b2, odd_b)};
}

HWY_INLINE Line<6> output_gradient(const Line<4>& y) {
  const Vector even_a = plus(y[0], a2, y[2]);
  const Vector odd_a = plus(y[1], a2, y[3]);
  const Vector even_b = plus(y[0], b2, y[2]);
  const Vector odd_b = plus(y[1], b2, y[3]);
  return {y[0],
          plus(even_a, a, odd_a),
          plus(even_a, -a, odd_a),
          plus(even_b, b, odd_b),
          plus(even_b, -b, odd_b),
          y[3]};
}

HWY_INLINE Line<3> weight_gradient(const Line<6>& u) {
  const Vector even_a = times(at_a, u[1] + u[2]);
  const Vector even_b = times(at_b, u[3] + u[4]);
  return {plus(even_a + even_b, at_0, u[0]),
          plus(times(at_a * a, u[1] - u[2]), at_b * b, u[3] - u[4]),
          plus(plus(u[5], a2, even_a), b2, even_b)};
}

/// Applies `along` to the columns of each tile, and then to its rows.
template <std::size_t In, std::size_t Out, Line<Out> (*Along)(const Line<In>&)>
void both_ways(const Tiles<const float> from, const Tiles<float> to, Index tiles, Index lanes) {
  for (Index tile = 0; tile < tiles; ++tile) {
    for (Index lane = 0; lane < lanes; lane += hn::MaxLanes(d)) {
      std::array<Line<In>, Out> half;
      Index at = tile * from.tile_stride + lane;
#pragma GCC unroll 6
      for (std::size_t j = 0; j < In; ++j, at += from.column_stride) {
        Line<In> column;
#pragma GCC unroll 6
        for (std::size_t i = 0; i < In; ++i) column[i] = hn::Load(d, from.rows[i] + at);
        const Line<Out> result = Along(column);
#pragma GCC unroll 6
        for (std::size_t i = 0; i < Out; ++i) half[i][j] = result[i];
      }
#pragma GCC unroll 6
      for (std::size_t i = 0; i < Out; ++i) {
        const Line<Out> result = Along(half[i]);
        float* row = to.rows[i] + tile * to.tile_stride + lane;
#pragma GCC unroll 6
        for (std::size_t j = 0; j < Out; ++j, row += to.column_stride) hn::Store(result[j], d, row);
      }
    }
  }
}

void transform(Transform which, const Tiles<const float>& from, const Tiles<float>& to, Index tiles,
               Index lanes) {
  switch (which) {
    case Transform::input:
      return both_ways<6, 6, input>(from, to, tiles, lanes);
    case Transform::weights:
      return both_ways<3, 6, weights>(from, to, tiles, lanes);
    case Transform::output:
      return both_ways<6, 4, output>(from, to, tiles, lanes);
    case Transform::output_gradient:
      return both_ways<4, 6, output_gradient>(from, to, tiles, lanes);
    case Transform::weight_gradient:
      return both_ways<6, 3, weight_gradient>(from, to, tiles, lanes);
  }
}

}  // namespace
}  // namespace reion::nn::winograd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn::winograd {

HWY_EXPORT(transform);

void transform(Transform which, const Tiles<const float>& from, const Tiles<float>& to, Index tiles,
               Index lanes) {
  HWY_DYNAMIC_DISPATCH(transform)(which, from, to, tiles, lanes);
}

}  // namespace reion::nn::winograd
#endif

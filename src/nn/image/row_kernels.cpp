#include "nn/image/row_kernels.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/image/row_kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, ImageShape::alignment>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr hn::RebindToSigned<Tag> whole;
constexpr Index step = hn::MaxLanes(d);

/// `load(i)` gives row i of a square, and `store(i, vector)` takes its column i.
template <class Load, class Store>
HWY_INLINE void transpose_square(const Load& load, const Store& store) {
  std::array<Vector, step> square;
#pragma GCC unroll 16
  for (Index i = 0; i < step; ++i) square[i] = load(i);
#pragma GCC unroll 4
  for (Index round = 1; round < step; round *= 2) {
    const std::array<Vector, step> old = square;
#pragma GCC unroll 8
    for (Index i = 0; i < step / 2; ++i) {
      square[2 * i] = hn::InterleaveWholeLower(d, old[i], old[i + step / 2]);
      square[2 * i + 1] = hn::InterleaveWholeUpper(d, old[i], old[i + step / 2]);
    }
  }
#pragma GCC unroll 16
  for (Index i = 0; i < step; ++i) store(i, square[i]);
}

void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to,
               Index to_stride, Index padded_rows) {
  for (Index row = 0; row < padded_rows; row += step) {
    const Index height = rows - row;
    for (Index column = 0; column < columns; column += step) {
      const Index width = columns - column;
      const auto source = [&](Index i) { return from + (row + i) * from_stride + column; };
      const auto target = [&](Index i) { return to + (column + i) * to_stride + row; };
      if (width >= step && row + step <= padded_rows) {
        transpose_square(
            [&](Index i) HWY_ATTR {
              if (i >= height) return hn::Zero(d);
              // The next row of an image follows this one, and is wanted soon.
              __builtin_prefetch(source(i) + columns, 0, 2);
              return hn::LoadU(d, source(i));
            },
            [&](Index i, Vector v) HWY_ATTR { hn::StoreU(v, d, target(i)); });
      } else {
        transpose_square(
            [&](Index i)
                HWY_ATTR { return i < height ? hn::LoadN(d, source(i), width) : hn::Zero(d); },
            [&](Index i, Vector v) HWY_ATTR {
              if (i < width) hn::StoreN(v, d, target(i), padded_rows - row);
            });
      }
    }
  }
}

void stream(const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += step) hn::Stream(hn::Load(d, from + i), d, to + i);
}

void from_bf16(const std::uint16_t* from, float* to, Index count) {
  const hn::Rebind<hwy::bfloat16_t, Tag> brain;
  const hn::Rebind<std::uint16_t, Tag> bits;
  for (Index i = 0; i < count; i += step) {
    __builtin_prefetch(from + count + i, 0, 2);
    hn::Store(hn::PromoteTo(d, hn::BitCast(brain, hn::Load(bits, from + i))), d, to + i);
  }
}

void apply(const ImageShape& shape, const Affine& affine, const float* x, float* y) {
  const Index lanes = shape.lanes();
  const Index size = shape.row_size();
  for (Index lane = 0; lane < lanes; lane += step) {
    const Vector centre = hn::Load(d, affine.centre + lane);
    const Vector scale = hn::Load(d, affine.scale + lane);
    const Vector shift = hn::Load(d, affine.shift + lane);
    for (Index i = lane; i < size; i += lanes)
      hn::Store(hn::MulAdd(hn::Load(d, x + i) - centre, scale, shift), d, y + i);
  }
}

void blend(const ImageShape& shape, const Affine& affine, const float* x, const float* weight,
           float* sum) {
  const Index lanes = shape.lanes();
  const Index size = shape.row_size();
  for (Index lane = 0; lane < lanes; lane += step) {
    const Vector centre = hn::Load(d, affine.centre + lane);
    const Vector scale = hn::Load(d, affine.scale + lane);
    const Vector shift = hn::Load(d, affine.shift + lane);
    const Vector kept = hn::Load(d, weight + lane);
    for (Index i = lane; i < size; i += lanes) {
      const Vector added = hn::MulAdd(hn::Load(d, x + i) - centre, scale, shift);
      hn::Store(hn::MulAdd(hn::Load(d, sum + i), kept, added), d, sum + i);
    }
  }
}

void add_moments(const ImageShape& shape, const float* x, const float* x_centre, const float* y,
                 const float* y_centre, float* sums) {
  const Index lanes = shape.lanes();
  const Index size = shape.row_size();
  for (Index lane = 0; lane < lanes; lane += step) {
    const Vector x0 = hn::Load(d, x_centre + lane);
    const Vector y0 = hn::Load(d, y_centre + lane);
    // Two of each, so that no sum waits for the one before.
    std::array<Vector, 2> first{hn::Zero(d), hn::Zero(d)};
    std::array<Vector, 2> second = first;
    const auto add = [&](int turn, Index i) HWY_ATTR {
      const Vector from_centre = hn::Load(d, x + i) - x0;
      first[turn] += from_centre;
      second[turn] = hn::MulAdd(from_centre, hn::Load(d, y + i) - y0, second[turn]);
    };
    Index i = lane;
    for (; i + lanes < size; i += 2 * lanes) {
      add(0, i);
      add(1, i + lanes);
    }
    if (i < size) add(0, i);
    hn::Store(hn::Load(d, sums + lane) + (first[0] + first[1]), d, sums + lane);
    hn::Store(hn::Load(d, sums + lanes + lane) + (second[0] + second[1]), d, sums + lanes + lane);
  }
}

/// Calls `visit(place in the pooled row, lane, window)`.
template <class Visit>
HWY_INLINE void for_windows(Index lanes, std::span<const Window> windows, const Visit& visit) {
  for (Index lane = 0; lane < lanes; lane += step) {
    for (Index at = lane; const Window window : windows) {
      visit(at, lane, window);
      at += lanes;
    }
  }
}

/// A batch's pooled rows are far from the cache, and too short for the hardware to run ahead.
HWY_INLINE void prefetch_next_row(Index lanes, std::span<const Window> windows, const float* pooled,
                                  const std::int32_t* chosen) {
  __builtin_prefetch(pooled + lanes * std::ssize(windows), 0, 2);
  __builtin_prefetch(chosen + lanes * std::ssize(windows), 0, 2);
}

void pool_max(Index lanes, std::span<const Window> windows, const float* row, Index pixel,
              bool first, const float* sign, float* pooled, std::int32_t* chosen) {
  for_windows(lanes, windows, [&](Index at, Index lane, Window window) HWY_ATTR {
    const auto number = [&](Index x) HWY_ATTR {
      return hn::Set(whole, static_cast<std::int32_t>(pixel + x));
    };
    const Vector direction = hn::Load(d, sign + lane);
    prefetch_next_row(lanes, windows, pooled + at, chosen + at);
    Vector best = hn::Load(d, first ? row + window.begin * lanes + lane : pooled + at);
    auto place = first ? number(window.begin) : hn::Load(whole, chosen + at);
    for (Index x = window.begin + Index{first}; x < window.end; ++x) {
      const Vector value = hn::Load(d, row + x * lanes + lane);
      const auto keep = hn::Le(value * direction, best * direction);
      best = hn::IfThenElse(keep, best, value);
      place = hn::IfThenElse(hn::RebindMask(whole, keep), place, number(x));
    }
    hn::Store(best, d, pooled + at);
    hn::Store(place, whole, chosen + at);
  });
}

void unpool_max(Index lanes, std::span<const Window> windows, const float* pooled,
                const std::int32_t* chosen, Index pixel, float* row) {
  for_windows(lanes, windows, [&](Index at, Index lane, Window window) HWY_ATTR {
    prefetch_next_row(lanes, windows, pooled + at, chosen + at);
    const Vector gradient = hn::Load(d, pooled + at);
    const auto place = hn::Load(whole, chosen + at);
    for (Index x = window.begin; x < window.end; ++x) {
      const auto here =
          hn::RebindMask(d, hn::Eq(place, hn::Set(whole, static_cast<std::int32_t>(pixel + x))));
      float* sum = row + x * lanes + lane;
      hn::Store(hn::Load(d, sum) + hn::IfThenElseZero(here, gradient), d, sum);
    }
  });
}

void pool_mean(Index lanes, std::span<const Window> windows, const float* row, float weight,
               bool first, float* pooled) {
  for_windows(lanes, windows, [&](Index at, Index lane, Window window) HWY_ATTR {
    Vector sum = hn::Zero(d);
    for (Index x = window.begin; x < window.end; ++x) sum += hn::Load(d, row + x * lanes + lane);
    const Vector before = first ? hn::Zero(d) : hn::Load(d, pooled + at);
    hn::Store(hn::MulAdd(sum, hn::Set(d, weight * window.weight), before), d, pooled + at);
  });
}

void unpool_mean(Index lanes, std::span<const Window> windows, const float* pooled, float weight,
                 float* row) {
  for_windows(lanes, windows, [&](Index at, Index lane, Window window) HWY_ATTR {
    const Vector share = hn::Load(d, pooled + at) * hn::Set(d, weight * window.weight);
    for (Index x = window.begin; x < window.end; ++x) {
      float* sum = row + x * lanes + lane;
      hn::Store(hn::Load(d, sum) + share, d, sum);
    }
  });
}

}  // namespace
}  // namespace reion::nn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn::kernels {

HWY_EXPORT(transpose);
HWY_EXPORT(stream);
HWY_EXPORT(from_bf16);
HWY_EXPORT(apply);
HWY_EXPORT(blend);
HWY_EXPORT(add_moments);
HWY_EXPORT(pool_max);
HWY_EXPORT(unpool_max);
HWY_EXPORT(pool_mean);
HWY_EXPORT(unpool_mean);

void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to,
               Index to_stride, Index padded_rows) {
  HWY_DYNAMIC_DISPATCH(transpose)(from, from_stride, rows, columns, to, to_stride, padded_rows);
}

void stream(const float* from, float* to, Index count) {
  HWY_DYNAMIC_DISPATCH(stream)(from, to, count);
}

void finish_streams() { hwy::FlushStream(); }

void from_bf16(const std::uint16_t* from, float* to, Index count) {
  HWY_DYNAMIC_DISPATCH(from_bf16)(from, to, count);
}

void apply(const ImageShape& shape, const Affine& affine, const float* x, float* y) {
  HWY_DYNAMIC_DISPATCH(apply)(shape, affine, x, y);
}

void blend(const ImageShape& shape, const Affine& affine, const float* x, const float* weight,
           float* sum) {
  HWY_DYNAMIC_DISPATCH(blend)(shape, affine, x, weight, sum);
}

void add_moments(const ImageShape& shape, const float* x, const float* x_centre, const float* y,
                 const float* y_centre, float* sums) {
  HWY_DYNAMIC_DISPATCH(add_moments)(shape, x, x_centre, y, y_centre, sums);
}

void pool_max(Index lanes, std::span<const Window> windows, const float* row, Index pixel,
              bool first, const float* sign, float* pooled, std::int32_t* chosen) {
  HWY_DYNAMIC_DISPATCH(pool_max)(lanes, windows, row, pixel, first, sign, pooled, chosen);
}

void unpool_max(Index lanes, std::span<const Window> windows, const float* pooled,
                const std::int32_t* chosen, Index pixel, float* row) {
  HWY_DYNAMIC_DISPATCH(unpool_max)(lanes, windows, pooled, chosen, pixel, row);
}

void pool_mean(Index lanes, std::span<const Window> windows, const float* row, float weight,
               bool first, float* pooled) {
  HWY_DYNAMIC_DISPATCH(pool_mean)(lanes, windows, row, weight, first, pooled);
}

void unpool_mean(Index lanes, std::span<const Window> windows, const float* pooled, float weight,
                 float* row) {
  HWY_DYNAMIC_DISPATCH(unpool_mean)(lanes, windows, pooled, weight, row);
}

}  // namespace reion::nn::kernels
#endif

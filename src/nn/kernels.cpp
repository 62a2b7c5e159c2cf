#include "nn/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
using enum Activation::Kind;

template <class Function, class... In>
HWY_INLINE void map(const Function& function, float* out, Index count, const In*... in) {
  constexpr Index step = hn::MaxLanes(d);
  Index i = 0;
  for (; i + step <= count; i += step) hn::StoreU(function(hn::LoadU(d, in + i)...), d, out + i);
  if (i < count) hn::StoreN(function(hn::LoadN(d, in + i, count - i)...), d, out + i, count - i);
}

/// Within ±`limit`, where exponentials neither overflow nor become subnormal. A NaN stays.
HWY_INLINE Vector bounded(Vector x, float limit) {
  return hn::IfThenElse(hn::Gt(hn::Abs(x), hn::Set(d, limit)), hn::CopySign(hn::Set(d, limit), x),
                        x);
}

void activate(Activation function, const float* x, float* y, Index count) {
  const Vector zero = hn::Zero(d);
  const Vector one = hn::Set(d, 1);
  const Vector alpha = hn::Set(d, function.alpha);
  const auto apply = [&](const auto& of) HWY_ATTR { map(of, y, count, x); };
  switch (function.kind) {
    case identity:
      if (x != y) std::copy_n(x, count, y);
      return;
    case leaky_relu:
      // Adding zero turns the -0 of a plain ReLU into 0.
      return apply([&](Vector v) HWY_ATTR {
        return hn::IfThenElse(v > zero, v, hn::MulAdd(v, alpha, zero));
      });
    case elu:
      return apply([&](Vector v) HWY_ATTR {
        return hn::IfThenElse(v <= zero, alpha * hn::Expm1(d, bounded(v, 60)), v);
      });
    case tanh:
      return apply([&](Vector v) HWY_ATTR {
        const Vector grown = hn::Expm1(d, bounded(v + v, 60));
        return grown / (grown + one + one);
      });
    case sigmoid:
      return apply([&](Vector v)
                       HWY_ATTR { return one / (one + hn::Exp(d, hn::Neg(bounded(v, 60)))); });
  }
}

void chain(Activation function, const float* x, const float* y, const float* dy, float* dx,
           Index count) {
  const Vector zero = hn::Zero(d);
  const Vector one = hn::Set(d, 1);
  const Vector alpha = hn::Set(d, function.alpha);
  switch (function.kind) {
    case identity:
      if (dy != dx) std::copy_n(dy, count, dx);
      return;
    case leaky_relu:
      return map([&](Vector in, Vector g)
                     HWY_ATTR { return hn::IfThenElse(in > zero, g, g * alpha); },
                 dx, count, x, dy);
    case elu:
      return map([&](Vector in, Vector out, Vector g)
                     HWY_ATTR { return hn::IfThenElse(in > zero, g, g * (out + alpha)); },
                 dx, count, x, y, dy);
    case tanh:
      return map([&](Vector out, Vector g) HWY_ATTR { return g * hn::NegMulAdd(out, out, one); },
                 dx, count, y, dy);
    case sigmoid:
      return map([&](Vector out, Vector g) HWY_ATTR { return g * out * (one - out); }, dx, count, y,
                 dy);
  }
}

void matrix_vector(const float* w, Index rows, Index columns, const float* x, const float* bias,
                   float* y) {
  constexpr Index step = hn::MaxLanes(d);
  constexpr Index together = 4;
  for (Index first = 0; first < rows; first += together) {
    std::array<const float*, together> row{};
    std::array<Vector, together> sums;
    for (Index n = 0; n < together; ++n) {
      row[n] = w + std::min(first + n, rows - 1) * columns;
      sums[n] = hn::Zero(d);
    }
    Index i = 0;
    for (; i + step <= columns; i += step) {
      for (Index n = 0; n < together; ++n)
        sums[n] = hn::MulAdd(hn::LoadU(d, row[n] + i), hn::LoadU(d, x + i), sums[n]);
    }
    for (Index n = 0; n < together && i < columns; ++n) {
      sums[n] = hn::MulAdd(hn::LoadN(d, row[n] + i, columns - i), hn::LoadN(d, x + i, columns - i),
                           sums[n]);
    }
    for (Index n = 0; n < together; ++n) {
      if (first + n < rows)
        y[first + n] = hn::ReduceSum(d, sums[n]) + (bias != nullptr ? bias[first + n] : 0);
    }
  }
}

bool all_finite(const float* x, Index count) {
  constexpr std::uint32_t infinity = 0x7F800000;
  std::uint32_t highest = 0;
  for (Index i = 0; i < count; ++i)
    highest = std::max(highest, std::bit_cast<std::uint32_t>(x[i]) & infinity);
  return highest != infinity;
}

void add(const float* x, float* sum, Index count) {
  map([](Vector a, Vector b) HWY_ATTR { return a + b; }, sum, count, x, sum);
}

void to_bf16(const float* x, std::uint16_t* y, Index count) {
  const hn::Rebind<hwy::bfloat16_t, Tag> narrow;
  for (Index i = 0; i < count; i += hn::MaxLanes(d)) {
    hn::StoreN(hn::DemoteTo(narrow, hn::LoadN(d, x + i, count - i)), narrow,
               reinterpret_cast<hwy::bfloat16_t*>(y + i), count - i);
  }
}

}  // namespace
}  // namespace reion::nn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn::kernels {

HWY_EXPORT(activate);
HWY_EXPORT(chain);
HWY_EXPORT(matrix_vector);
HWY_EXPORT(all_finite);
HWY_EXPORT(add);
HWY_EXPORT(to_bf16);

void activate(Activation function, const float* x, float* y, Index count) {
  HWY_DYNAMIC_DISPATCH(activate)(function, x, y, count);
}

void chain(Activation function, const float* x, const float* y, const float* dy, float* dx,
           Index count) {
  HWY_DYNAMIC_DISPATCH(chain)(function, x, y, dy, dx, count);
}

void matrix_vector(const float* w, Index rows, Index columns, const float* x, const float* bias,
                   float* y) {
  HWY_DYNAMIC_DISPATCH(matrix_vector)(w, rows, columns, x, bias, y);
}

bool all_finite(const float* x, Index count) { return HWY_DYNAMIC_DISPATCH(all_finite)(x, count); }

void add(const float* x, float* sum, Index count) { HWY_DYNAMIC_DISPATCH(add)(x, sum, count); }

void to_bf16(const float* x, std::uint16_t* y, Index count) {
  HWY_DYNAMIC_DISPATCH(to_bf16)(x, y, count);
}

}  // namespace reion::nn::kernels
#endif

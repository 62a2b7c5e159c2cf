#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "reion/core/error.hpp"
#include "reion/core/types.hpp"

namespace reion {

/// An array that says where its elements are, as xtensor's containers and adaptors do.
template <class A>
concept StridedArray = requires(A& array) {
  { *array.data() };
  { array.shape()[0] } -> std::convertible_to<Index>;
  { array.strides()[0] } -> std::convertible_to<Index>;
};

/// The element type of a `StridedArray`, without const.
template <StridedArray A>
using ValueOf = std::remove_cvref_t<decltype(*std::declval<A&>().data())>;

/// A three-dimensional window on memory that someone else owns. Strides count elements.
template <class T>
class View {
 public:
  View() = default;
  View(T* data, const Shape& shape, const Shape& strides)
      : data_(data), shape_(shape), strides_(strides) {}

  /// C order: the last axis is fastest.
  View(T* data, const Shape& shape) : View(data, shape, {shape[1] * shape[2], shape[2], 1}) {}

  /// Fortran order: the first axis is fastest.
  [[nodiscard]] static View fortran(T* data, const Shape& shape) {
    return {data, shape, {1, shape[0], shape[0] * shape[1]}};
  }

  /// From an xtensor array of three dimensions, or from a writable view to a read-only one.
  template <StridedArray A>
    requires(!std::same_as<std::remove_cvref_t<A>, View> &&
             std::convertible_to<decltype(std::declval<A&>().data()), T*>)
  View(A&& array) : data_(array.data()) {
    require(array.shape().size() == 3, "a field needs 3 dimensions, but this array has ",
            array.shape().size());
    if constexpr (requires { array.data_offset(); }) data_ += array.data_offset();
    std::copy_n(array.shape().begin(), 3, shape_.begin());
    std::copy_n(array.strides().begin(), 3, strides_.begin());
  }

  [[nodiscard]] constexpr T& operator()(Index i, Index j, Index k) const {
    return data_[i * strides_[0] + j * strides_[1] + k * strides_[2]];
  }

  [[nodiscard]] constexpr T* data() const { return data_; }
  [[nodiscard]] constexpr const Shape& shape() const { return shape_; }
  [[nodiscard]] constexpr const Shape& strides() const { return strides_; }
  [[nodiscard]] constexpr Index size() const { return shape_[0] * shape_[1] * shape_[2]; }

  /// The first element of plane `i` along axis 0.
  [[nodiscard]] constexpr T* plane(Index i) const { return data_ + i * strides_[0]; }
  [[nodiscard]] constexpr Index plane_size() const { return shape_[1] * shape_[2]; }

  /// Whether the elements lie in C order with no gaps.
  [[nodiscard]] bool is_contiguous() const {
    return (shape_[2] == 1 || strides_[2] == 1) && (shape_[1] == 1 || strides_[1] == shape_[2]) &&
           (shape_[0] == 1 || strides_[0] == plane_size());
  }

  /// The same cells, with axis `axes[a]` of this view as axis `a`.
  [[nodiscard]] View permuted(const std::array<int, 3>& axes) const {
    return {data_,
            {shape_[axes[0]], shape_[axes[1]], shape_[axes[2]]},
            {strides_[axes[0]], strides_[axes[1]], strides_[axes[2]]}};
  }

  /// The cells from `first` to `first + count` along `axis`.
  [[nodiscard]] View sliced(int axis, Index first, Index count) const {
    require(first >= 0 && count >= 0 && first + count <= shape_.at(axis), "cells ", first, " to ",
            first + count, " are not within the ", shape_.at(axis), " of axis ", axis);
    Shape shape = shape_;
    shape[axis] = count;
    return {data_ + first * strides_[axis], shape, strides_};
  }

 private:
  T* data_ = nullptr;
  Shape shape_{};
  Shape strides_{};
};

/// A `View<T>` parameter whose `T` is deduced elsewhere, so that arrays convert to it.
template <class T>
using ViewOf = std::type_identity_t<View<T>>;

inline void require_shape(std::string_view name, const Shape& shape, const Shape& expected) {
  if (shape != expected) {
    fail(name, " has ", to_string(shape), " cells, but ", to_string(expected), " are needed");
  }
}

}  // namespace reion

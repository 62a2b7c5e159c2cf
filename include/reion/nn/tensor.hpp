#pragma once

/// Arrays of any rank, in single precision and C order. In a batch, axis 0 counts the samples.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <ostream>
#include <span>
#include <vector>

#include "reion/core/memory.hpp"
#include "reion/core/view.hpp"

namespace reion::nn {

/// The lengths of a tensor's axes. Copying it allocates nothing.
class Extents {
 public:
  static constexpr int max_rank = 6;

  Extents() = default;
  Extents(std::initializer_list<Index> lengths) {
    for (const Index length : lengths) append(length);
  }

  void append(Index length) {
    require(rank_ < max_rank, "a tensor can have at most ", max_rank, " axes");
    require(length >= 0, "an axis cannot have length ", length);
    lengths_[rank_++] = length;
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] Index operator[](int axis) const { return lengths_[axis]; }
  [[nodiscard]] Index& operator[](int axis) { return lengths_[axis]; }
  [[nodiscard]] const Index* begin() const { return lengths_.data(); }
  [[nodiscard]] const Index* end() const { return lengths_.data() + rank_; }

  /// The number of elements.
  [[nodiscard]] Index size() const {
    Index size = 1;
    for (const Index length : *this) size *= length;
    return size;
  }

  /// The shape of `count` samples of this shape.
  [[nodiscard]] Extents batched(Index count) const {
    Extents batch{count};
    for (const Index length : *this) batch.append(length);
    return batch;
  }

  /// The shape of one sample in a batch of this shape.
  [[nodiscard]] Extents sample() const {
    Extents sample;
    for (int axis = 1; axis < rank_; ++axis) sample.append(lengths_[axis]);
    return sample;
  }

  friend bool operator==(const Extents&, const Extents&) = default;

  /// "(64, 301)"
  friend std::ostream& operator<<(std::ostream& out, const Extents& shape) {
    out << '(';
    for (int axis = 0; axis < shape.rank_; ++axis) out << (axis > 0 ? ", " : "") << shape[axis];
    return out << ')';
  }

 private:
  std::array<Index, max_rank> lengths_{};
  int rank_ = 0;
};

/// A window on contiguous memory that someone else owns.
template <class T>
class TensorView {
 public:
  TensorView() = default;
  TensorView(T* data, const Extents& shape) : values_(data, shape.size()), shape_(shape) {}

  /// From a `Tensor`, a writable view, or an xtensor array in C order.
  template <class A>
    requires(!std::same_as<std::remove_cvref_t<A>, TensorView> &&
             requires(A& array) {
               { array.data() } -> std::convertible_to<T*>;
               array.shape();
             })
  TensorView(A&& array) : shape_() {
    for (const auto length : array.shape()) shape_.append(static_cast<Index>(length));
    T* data = array.data();
    if constexpr (StridedArray<A>) {
      Index stride = 1;
      for (int axis = shape_.rank() - 1; axis >= 0; stride *= shape_[axis--]) {
        require(shape_[axis] <= 1 || stride == 0 || array.strides()[axis] == stride,
                "an array of shape ", shape_, " has gaps or is not in C order: pass a copy");
      }
    }
    if constexpr (requires { array.data_offset(); }) data += array.data_offset();
    values_ = std::span<T>(data, static_cast<std::size_t>(array.size()));
  }

  [[nodiscard]] const Extents& shape() const { return shape_; }
  [[nodiscard]] T* data() const { return values_.data(); }
  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }

  /// By position in memory.
  [[nodiscard]] T& operator[](Index i) const { return values_[i]; }

  /// The samples from `first` to `first + count`.
  [[nodiscard]] TensorView rows(Index first, Index count) const {
    require(first >= 0 && count >= 0 && first + count <= shape_[0], "samples ", first, " to ",
            first + count, " are not within a tensor of shape ", shape_);
    const Extents sample = shape_.sample();
    return {data() + first * sample.size(), sample.batched(count)};
  }

 private:
  std::span<T> values_;
  Extents shape_{0};
};

using ConstView = TensorView<const float>;
using MutableView = TensorView<float>;

/// A tensor that owns its elements, which start at zero. It converts to a view.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(const Extents& shape) { resize(shape); }
  Tensor(const Extents& shape, std::initializer_list<float> values)
      : values_(values), shape_(shape) {
    require(size() == shape.size(), size(), " values do not fill the shape ", shape);
  }

  /// Keeps its memory, and so allocates only to grow beyond any earlier size.
  void resize(const Extents& shape) {
    double count = 1;
    for (const Index length : shape) count *= static_cast<double>(length);
    if (count > static_cast<double>(values_.capacity())) {
      require_memory(join("a tensor of shape ", shape), count * sizeof(float));
    }
    values_.resize(shape.size());
    shape_ = shape;
  }

  [[nodiscard]] const Extents& shape() const { return shape_; }
  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] float* data() { return values_.data(); }
  [[nodiscard]] const float* data() const { return values_.data(); }
  [[nodiscard]] float* begin() { return data(); }
  [[nodiscard]] float* end() { return data() + size(); }
  [[nodiscard]] const float* begin() const { return data(); }
  [[nodiscard]] const float* end() const { return data() + size(); }

  /// By position in memory.
  [[nodiscard]] float& operator[](Index i) { return values_[i]; }
  [[nodiscard]] float operator[](Index i) const { return values_[i]; }

  [[nodiscard]] ConstView rows(Index first, Index count) const {
    return ConstView(*this).rows(first, count);
  }

  friend bool operator==(const Tensor&, const Tensor&) = default;

 private:
  std::vector<float, Allocator<float>> values_;
  Extents shape_{0};
};

/// Refuses a NaN or an infinity, naming its place.
void require_finite(std::string_view name, ConstView tensor);

/// Refuses anything but a batch of samples of the given shape.
void require_batch_shape(std::string_view name, ConstView batch, const Extents& sample_shape);

/// The same, and refuses any that is not finite.
void require_batch(std::string_view name, ConstView batch, const Extents& sample_shape);

}  // namespace reion::nn

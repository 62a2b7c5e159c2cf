#pragma once

#include <xtensor/containers/xtensor.hpp>

#include "reion/core/memory.hpp"
#include "reion/core/view.hpp"

namespace reion {

/// A three-dimensional array that owns its cells, in C order. It converts to a `View`.
template <class T>
using Field = xt::xtensor<T, 3, xt::layout_type::row_major, Allocator<T>>;

/// A field whose cells are not initialised. One that cannot fit in memory is refused.
template <class T>
[[nodiscard]] Field<T> make_field(const Shape& shape) {
  require(shape[0] >= 0 && shape[1] >= 0 && shape[2] >= 0, "a field cannot have ", to_string(shape),
          " cells");
  double bytes = sizeof(T);
  for (const Index cells : shape) bytes *= static_cast<double>(cells);
  require_memory("a field of " + to_string(shape) + " cells", bytes);
  return Field<T>::from_shape(shape);
}

}  // namespace reion

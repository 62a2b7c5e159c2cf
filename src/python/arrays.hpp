#pragma once

/// NumPy arrays as the library's views, and the library's results as NumPy arrays, with no copies.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "reion/core/box.hpp"
#include "reion/core/field.hpp"

namespace reion::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Of float32 or float64, with any strides.
using Cells = nb::ndarray<nb::ro, nb::ndim<3>, nb::device::cpu>;
using Lengths = std::array<double, 3>;

inline Shape shape_of(const Cells& cells) {
  return {cells.shape_ptr()[0], cells.shape_ptr()[1], cells.shape_ptr()[2]};
}

template <Real T>
View<const T> view_of(const Cells& cells) {
  require(cells.dtype() == nb::dtype<T>(), "the fields of one call must share their precision");
  return {static_cast<const T*>(cells.data()),
          shape_of(cells),
          {cells.stride(0), cells.stride(1), cells.stride(2)}};
}

/// Calls `work(view)` in the precision of the cells.
template <class Work>
auto with_view(const Cells& cells, const Work& work) {
  return cells.dtype() == nb::dtype<float>() ? work(view_of<float>(cells))
                                             : work(view_of<double>(cells));
}

inline Box box_of(const Cells& cells, const Lengths& length_mpc) {
  const Box box{shape_of(cells), length_mpc};
  box.validate();
  return box;
}

/// The array takes over `owner`, whose elements are in C order.
template <class Owner>
nb::object array_of(Owner owner, const std::vector<std::size_t>& shape) {
  auto* kept = new Owner(std::move(owner));
  const nb::capsule capsule(kept, [](void* old) noexcept { delete static_cast<Owner*>(old); });
  using Value = std::remove_pointer_t<decltype(kept->data())>;
  return nb::ndarray<nb::numpy, Value>(kept->data(), shape.size(), shape.data(), capsule).cast();
}

template <class Owner>
nb::object array_of(Owner owner) {
  std::vector<std::size_t> shape{static_cast<std::size_t>(owner.size())};
  if constexpr (requires { owner.shape(); })
    shape.assign(owner.shape().begin(), owner.shape().end());
  return array_of(std::move(owner), shape);
}

template <class Owner>
nb::object array_of(std::optional<Owner> owner) {
  return owner ? array_of(std::move(*owner)) : nb::none();
}

/// Keyword arguments, for one of the package's data classes.
template <class... Entries>
nb::dict record(Entries&&... entries) {
  return nb::borrow<nb::dict>(
      nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(std::forward<Entries>(entries)...));
}

}  // namespace reion::python

#pragma once

/// Panels of the library's products.

#include <string>
#include <vector>

#include "picture/picture.hpp"
#include "reion/core/box.hpp"
#include "reion/core/field.hpp"

namespace reion::picture {

/// The first plane along `axis`, in single precision.
template <Real T>
[[nodiscard]] Field<float> first_plane(const Field<T>& field, int axis) {
  const View<const T> plane = View<const T>(field).sliced(axis, 0, 1);
  Field<float> copy = make_field<float>(plane.shape());
  for (Index i = 0; i < plane.shape()[0]; ++i) {
    for (Index j = 0; j < plane.shape()[1]; ++j) {
      for (Index k = 0; k < plane.shape()[2]; ++k)
        copy(i, j, k) = static_cast<float>(plane(i, j, k));
    }
  }
  return copy;
}

/// A slice whose colours span all but the top and bottom thousandth of its values.
[[nodiscard]] Panel panel_of(View<const float> slice, std::string title, std::string units);

/// Marks whole redshifts along a lightcone.
void add_redshift_ticks(Panel& panel, const std::vector<double>& redshifts);

/// Marks round distances along `axis` of a box.
void add_distance_ticks(Panel& panel, const Box& box, int axis);

}  // namespace reion::picture

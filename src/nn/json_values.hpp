#pragma once

/// Numbers and shapes as they stand in the JSON of networks and models.

#include <array>
#include <charconv>
#include <string>

#include "reion/core/section.hpp"
#include "reion/nn/tensor.hpp"

namespace reion::nn {

/// A double that prints briefly and narrows to exactly `value`: 0.01, not 0.009999999776482582.
[[nodiscard]] inline double brief(float value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  double wide = 0;
  std::from_chars(text.data(), end, wide);
  // Rounding twice can end on a neighbour.
  return static_cast<float>(wide) == value ? wide : value;
}

/// Refuses anything but a whole number that is not negative, in a `Section`'s words.
[[nodiscard]] inline Index whole_number(const std::string& name, const Json& json) {
  require(!json.is_null(), name, " holds a null, but needs whole numbers");
  const Json given = {{name, json}};
  Json resolved;
  Index value = 0;
  Section(given, resolved).read(name, value);
  return value;
}

/// Refuses a sample that is empty, or so large that counting a batch's elements could overflow.
inline void require_sample_shape(std::string_view name, const Extents& shape) {
  double count = shape.rank() > 0 ? 1 : 0;
  for (const Index length : shape) count *= static_cast<double>(length);
  require(count >= 1 && count <= 0x1p31, name, " is ", shape,
          ", but a sample must have between 1 and 2^31 elements");
}

}  // namespace reion::nn

#include "reion/io/description.hpp"

#include "reion/core/error.hpp"

namespace reion::io {

bool ArrayHeader::is_double() const {
  return type.starts_with("float") && type != "float16" && type != "float32";
}

Shape ArrayHeader::field_shape(std::string_view name, Maps maps) const {
  if (maps == Maps::accepted && shape.size() == 2) return {shape[0], shape[1], 1};
  require(shape.size() == 3, name, " has shape ", shape_text(), ", but a field needs 3 dimensions",
          maps == Maps::accepted ? " and a map 2" : "");
  return {shape[0], shape[1], shape[2]};
}

std::string ArrayHeader::shape_text() const {
  std::string text;
  for (const Index length : shape) text += join(text.empty() ? "" : ", ", length);
  return join('(', text, ')');
}

std::string_view name_of(Quantity quantity) {
  switch (quantity) {
    case Quantity::neutral_fraction:
      return "neutral fraction";
    case Quantity::ionized_fraction:
      return "ionized fraction";
    case Quantity::brightness:
      return "brightness temperature";
    case Quantity::density:
      return "overdensity";
    case Quantity::unknown:
      break;
  }
  return "unknown";
}

}  // namespace reion::io

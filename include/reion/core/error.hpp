#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace reion {

/// Joins anything printable into one string.
template <class... Parts>
[[nodiscard]] std::string join(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Reports bad input. Every refusal in the library is a `std::invalid_argument`.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw std::invalid_argument(join(parts...));
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

inline void require_positive(std::string_view name, double value) {
  require(value > 0 && std::isfinite(value), name, " is ", value,
          ", but must be positive and finite");
}

/// Both ends are allowed; a NaN is not.
inline void require_between(std::string_view name, double value, double low, double high) {
  require(value >= low && value <= high, name, " is ", value, ", but must lie between ", low,
          " and ", high);
}

/// Calls `validate()` on a model that has one.
template <class Model>
void validate_if_possible(const Model& model) {
  if constexpr (requires { model.validate(); }) model.validate();
}

}  // namespace reion

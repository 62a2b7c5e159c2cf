#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace reion {

using Index = std::int64_t;
using Shape = std::array<Index, 3>;

/// The precisions that the kernels are compiled for.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Called on the caller's thread as long work advances. Throwing from it abandons the work.
using Progress = std::function<void(Index done, Index total)>;

/// A run of planes along axis 0 of a periodic grid. It may wrap around either end.
struct Planes {
  Index first = 0;
  Index count = 0;
};

/// `index` brought into [0, size).
[[nodiscard]] constexpr Index wrap(Index index, Index size) {
  const Index rest = index % size;
  return rest < 0 ? rest + size : rest;
}

/// The same, without a division for an index that is usually inside already.
[[nodiscard]] constexpr Index wrap_nearby(Index index, Index size) {
  return index >= 0 && index < size ? index : wrap(index, size);
}

[[nodiscard]] constexpr Index round_up(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// "64x64x128"
[[nodiscard]] inline std::string to_string(const Shape& shape) {
  return std::to_string(shape[0]) + 'x' + std::to_string(shape[1]) + 'x' + std::to_string(shape[2]);
}

/// The library's version, as "major.minor.patch".
[[nodiscard]] std::string_view version();

}  // namespace reion

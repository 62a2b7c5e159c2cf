#pragma once

/// The arithmetic of one mode and of one particle, for the kernels of every back end.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "reion/core/random.hpp"
#include "reion/core/types.hpp"

namespace reion {

/// Two uniform numbers in (0, 1): one for a mode's amplitude and one for its phase.
template <Real T>
struct ModeDraw {
  T amplitude;
  T phase;
};

/// The draw of the mode with these signed frequencies.
template <Real T>
[[nodiscard]] constexpr ModeDraw<T> draw_mode(std::uint64_t seed, std::int32_t f0, std::int32_t f1,
                                              std::int32_t f2) {
  // The last word keeps these counters apart from those of the low-numbered `RandomStream`s.
  const RandomBlock bits = philox({static_cast<std::uint32_t>(f0), static_cast<std::uint32_t>(f1),
                                   static_cast<std::uint32_t>(f2), 0x6D6F6465},
                                  seed);
  const auto uniform = [](std::uint32_t word) {
    return (static_cast<T>(static_cast<std::int32_t>(word >> 1U)) + T{0.5}) * T{0x1p-31};
  };
  return {uniform(bits[0]), uniform(bits[1])};
}

/// The share of a particle that a cell gets along one axis, `distance` cells from it: the mean of
/// three cloud-in-cell kernels, at -`spread`, 0 and `spread`. It is zero from 1 + `spread` on.
template <Real T>
[[nodiscard]] constexpr T deposit_share(T distance, T spread) {
  const T away = std::abs(distance);
  return (std::max(T{0}, 1 - away) + std::max(T{0}, 1 - spread - away) +
          std::max(T{0}, 1 - std::abs(away - spread))) *
         (T{1} / 3);
}

}  // namespace reion

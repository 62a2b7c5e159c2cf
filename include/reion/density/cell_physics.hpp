#pragma once

/// The arithmetic of one mode and of one particle, for the kernels of every back end.

#include <algorithm>
#include <array>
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
[[nodiscard]] constexpr ModeDraw<T> draw_mode(std::uint64_t seed, Index f0, Index f1, Index f2) {
  // The last word keeps these counters apart from those of the low-numbered `RandomStream`s.
  const RandomBlock bits = philox({static_cast<std::uint32_t>(f0), static_cast<std::uint32_t>(f1),
                                   static_cast<std::uint32_t>(f2), 0x6D6F6465},
                                  seed);
  const auto uniform = [](std::uint32_t word) {
    return (static_cast<T>(static_cast<std::int32_t>(word >> 1U)) + T{0.5}) * T{0x1p-31};
  };
  return {uniform(bits[0]), uniform(bits[1])};
}

/// A particle is three cloud-in-cell particles per axis, at -`spread`, 0 and `spread`. This is the
/// mean of max(0, x) over them. Its second difference is the share of a cell x away from the
/// particle, which is zero from 1 + `spread` on.
template <Real T>
[[nodiscard]] constexpr T deposit_ramp(T x, T spread) {
  const T one = (x + spread) * (T{1} / 3);
  return std::max(std::max(T{0}, x), std::max(one, one + x * (T{1} / 3)));
}

/// The shares of three cells in a row, of a particle at most half a cell from the middle one.
template <Real T>
[[nodiscard]] constexpr std::array<T, 3> deposit_shares(T shift, T spread) {
  const T after = deposit_ramp(shift, spread);
  const T before = after - shift;
  return {before, 1 - before - after, after};
}

}  // namespace reion

#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace reion {

using RandomBlock = std::array<std::uint32_t, 4>;

/// Philox4x32-10 (Salmon et al. 2011): 128 random bits that depend only on a counter and a key.
[[nodiscard]] constexpr RandomBlock philox(RandomBlock counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32U);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32U) ^ counter[1] ^ key_low,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32U) ^ counter[3] ^ key_high,
               static_cast<std::uint32_t>(first)};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

/// A sequence of random numbers named by a seed and a stream number. Different streams are
/// independent, and a stream's bits are the same on every platform.
class RandomStream {
 public:
  using result_type = std::uint64_t;

  explicit constexpr RandomStream(std::uint64_t seed, std::uint64_t stream = 0)
      : seed_(seed), stream_(stream) {}

  [[nodiscard]] static constexpr result_type min() { return 0; }
  [[nodiscard]] static constexpr result_type max() {
    return std::numeric_limits<result_type>::max();
  }

  constexpr result_type operator()() {
    const RandomBlock block =
        philox({low(position_), high(position_), low(stream_), high(stream_)}, seed_);
    ++position_;
    return (std::uint64_t{block[0]} << 32U) | block[1];
  }

  /// Uniform in [from, to).
  constexpr double uniform(double from = 0, double to = 1) {
    return from + (to - from) * (static_cast<double>((*this)() >> 11U) * 0x1p-53);
  }

  double log_uniform(double from, double to) { return from * std::pow(to / from, uniform()); }

  /// A whole number in [0, count), with a bias below count / 2⁶⁴.
  constexpr std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>((*this)() % static_cast<std::uint64_t>(count));
  }

  /// Gaussian, with zero mean and unit variance.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static constexpr std::uint32_t low(std::uint64_t bits) {
    return static_cast<std::uint32_t>(bits);
  }
  static constexpr std::uint32_t high(std::uint64_t bits) { return low(bits >> 32U); }

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t position_ = 0;
};

}  // namespace reion

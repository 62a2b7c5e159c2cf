#pragma once

#include <cstdint>

#include "reion/core/random.hpp"

namespace reion {

enum class Purpose : std::uint8_t { draws = 1, densities, samples };

/// One of the seeds that a data set derives from its configuration's.
[[nodiscard]] inline std::uint64_t seed_for(Purpose purpose, std::uint64_t seed, Index index) {
  return RandomStream(RandomStream(seed, static_cast<std::uint64_t>(purpose))(), index)();
}

}  // namespace reion

#pragma once

#include <array>
#include <cstdint>

namespace reion::picture {

using Colour = std::array<std::uint8_t, 3>;  ///< sRGB

/// From black at 0, through violet, red and amber, to pale yellow at 1. Perceived lightness rises
/// evenly, so the map reads in greyscale too. Beyond the ends it is constant, and a NaN is green.
[[nodiscard]] Colour colour_map(double level);

}  // namespace reion::picture

#include "picture/colour.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reion::picture {
namespace {

std::uint8_t encode_srgb(double linear) {
  const double x = std::clamp(linear, 0.0, 1.0);
  return std::lround(255 * (x < 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055));
}

/// From the polar form of Ottosson's Oklab colour space.
Colour from_oklab(double lightness, double chroma, double hue_degrees) {
  const double a = chroma * std::cos(hue_degrees * std::numbers::pi / 180);
  const double b = chroma * std::sin(hue_degrees * std::numbers::pi / 180);
  const double l = std::pow(lightness + 0.39634 * a + 0.21580 * b, 3);
  const double m = std::pow(lightness - 0.10556 * a - 0.06385 * b, 3);
  const double s = std::pow(lightness - 0.08948 * a - 1.29149 * b, 3);
  return {encode_srgb(4.07674 * l - 3.30771 * m + 0.23097 * s),
          encode_srgb(-1.26844 * l + 2.60976 * m - 0.34132 * s),
          encode_srgb(-0.00420 * l - 0.70342 * m + 1.70761 * s)};
}

}  // namespace

Colour colour_map(double level) {
  static const auto table = [] {
    std::array<Colour, 256> colours{};
    for (int i = 0; i < 256; ++i) {
      const double t = i / 255.0;
      const double chroma = std::lerp(0.02, 0.07, t) + 0.14 * std::sin(std::numbers::pi * t);
      colours[i] = from_oklab(std::lerp(0.1, 0.98, t), chroma, std::lerp(260.0, 465.0, t));
    }
    return colours;
  }();
  if (std::isnan(level)) return {0, 200, 80};
  return table[std::lround(255 * std::clamp(level, 0.0, 1.0))];
}

}  // namespace reion::picture

#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "picture/colour.hpp"
#include "reion/core/types.hpp"

namespace reion::picture {

/// In pixels, from the top left.
struct Rectangle {
  Index left = 0;
  Index top = 0;
  Index width = 0;
  Index height = 0;

  [[nodiscard]] Index right() const { return left + width; }
  [[nodiscard]] Index bottom() const { return top + height; }
};

struct TextStyle {
  double size = 2;  ///< Pixels per dot of the font.
  Colour colour{};
};

[[nodiscard]] Index text_width(std::string_view text, const TextStyle& style);

/// Pixels to draw on. What falls outside is dropped.
class Canvas {
 public:
  Canvas(Index width, Index height, Colour background);

  void fill(const Rectangle& area, Colour colour);

  /// `middle` is the height of the middle of the capitals.
  void write(std::string_view text, Index left, Index middle, const TextStyle& style);

  void save_png(const std::filesystem::path& path) const;

 private:
  void blend(Index x, Index y, Colour colour, double opacity);

  Index width_;
  Index height_;
  std::vector<Colour> pixels_;
};

}  // namespace reion::picture

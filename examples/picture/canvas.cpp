#include "picture/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "picture/font.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/error.hpp"
#include "reion/core/memory.hpp"

namespace reion::picture {
namespace {

/// The columns of a glyph that hold ink, and the step to the next glyph.
struct Spacing {
  int first = 0;
  int advance = 3;
};

Spacing spacing(char letter) {
  int first = font::columns;
  int last = -1;
  for (int column = 0; column < font::columns; ++column) {
    for (int row = 0; row < font::rows; ++row) {
      if (!font::has_ink(letter, column, row)) continue;
      first = std::min(first, column);
      last = column;
    }
  }
  return last < 0 ? Spacing{} : Spacing{.first = first, .advance = last - first + 2};
}

/// The distance, in dots, to the strokes that join a glyph's neighbouring dots. Drawing these
/// rather than square dots makes the bitmap smooth at any size.
double distance_to_strokes(char letter, double x, double y) {
  const auto ink = [&](int column, int row) { return font::has_ink(letter, column, row); };
  double nearest = font::rows;
  for (int row = 0; row < font::rows; ++row) {
    for (int column = 0; column < font::columns; ++column) {
      if (!ink(column, row)) continue;
      for (const auto& [dx, dy] : {std::pair{1, 0}, {0, 1}, {1, 1}, {-1, 1}}) {
        const bool cuts_corner = dx * dy != 0 && (ink(column + dx, row) || ink(column, row + dy));
        const double reach = ink(column + dx, row + dy) && !cuts_corner ? 1 : 0;
        const double along =
            std::clamp(((x - column) * dx + (y - row) * dy) / (dx * dx + dy * dy), 0.0, reach);
        nearest = std::min(nearest, std::hypot(x - column - along * dx, y - row - along * dy));
      }
    }
  }
  return nearest;
}

}  // namespace

Index text_width(std::string_view text, const TextStyle& style) {
  int dots = 0;
  for (const char letter : text) dots += spacing(letter).advance;
  return std::lround(std::max(dots - 1, 0) * style.size);
}

Canvas::Canvas(Index width, Index height, Colour background) : width_(width), height_(height) {
  require_memory("the picture", 2.0 * sizeof(Colour) * static_cast<double>(width * height));
  pixels_.assign(width * height, background);
}

void Canvas::fill(const Rectangle& area, Colour colour) {
  for (Index y = area.top; y < area.bottom(); ++y) {
    for (Index x = area.left; x < area.right(); ++x) blend(x, y, colour, 1);
  }
}

void Canvas::write(std::string_view text, Index left, Index middle, const TextStyle& style) {
  constexpr double stroke_radius_dots = 0.4;
  const Index top = middle - std::lround(font::capital_rows * style.size / 2);
  for (const char letter : text) {
    const auto [first, advance] = spacing(letter);
    const Index width = std::lround(advance * style.size);
    for (Index y = -1; y <= std::lround(font::rows * style.size); ++y) {
      for (Index x = -1; x < width; ++x) {
        const auto to_dots = [&](Index pixel) {
          return (static_cast<double>(pixel) + 0.5) / style.size - 0.5;
        };
        const double distance = distance_to_strokes(letter, first + to_dots(x), to_dots(y));
        blend(left + x, top + y, style.colour,
              std::clamp((stroke_radius_dots - distance) * style.size + 0.5, 0.0, 1.0));
      }
    }
    left += width;
  }
}

void Canvas::save_png(const std::filesystem::path& path) const {
  AtomicFile file(path);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB,
                  // This turns off PNG's filters, which do enlarged cells more harm than good.
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    fail("cannot write ", path.string(), ": ", image.message);
  }
  file.write(std::span(bytes).first(size));
  file.commit();
}

void Canvas::blend(Index x, Index y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& pixel = pixels_[y * width_ + x];
  for (int channel = 0; channel < 3; ++channel) {
    pixel[channel] += static_cast<int>(opacity * (colour[channel] - pixel[channel]));
  }
}

}  // namespace reion::picture

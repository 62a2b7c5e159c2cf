#pragma once

#include <bit>

#include "io/binary_file.hpp"

namespace reion::io {

/// The header of a binary grid, and the length of what follows it.
struct GridLayout {
  /// Leaves the file at its first value.
  explicit GridLayout(BinaryFile& file);

  /// Whether the file is as long as it should be with `bytes_per_cell`.
  [[nodiscard]] bool fits(int bytes_per_cell) const;

  /// The bytes of one value, 4 or 8. A file that fits neither is refused.
  [[nodiscard]] int value_bytes(std::string_view name, int components) const;

  Shape shape{};
  std::endian order = std::endian::little;
  bool has_markers = false;
  Index marked_bytes = 0;  ///< What the marker before the values says. tools21cm writes 0.
  Index held_bytes = 0;
};

}  // namespace reion::io

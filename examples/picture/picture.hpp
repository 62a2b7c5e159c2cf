#pragma once

/// Pictures of slices, for the command and the demo.

#include <filesystem>
#include <string>
#include <vector>

#include "reion/core/view.hpp"

namespace reion::picture {

struct Tick {
  double cell = 0;  ///< From the left edge; cell i spans [i, i + 1).
  std::string label;
};

/// Text is ASCII.
struct Panel {
  /// One axis has length 1. Of the other two, the first runs upwards and the second to the right.
  View<const float> slice;
  std::string title;
  /// The ends of the colour bar, which may be equal. Values beyond them take the end's colour, and
  /// a NaN is green.
  double low = 0;
  double high = 1;
  std::string units;
  /// Along the bottom. Those outside the slice are left out, as are labels that would overlap.
  std::vector<Tick> ticks;
  std::string tick_title;  ///< "redshift"
};

/// Writes the panels one under another, atomically. All are enlarged by one whole factor.
void write_png(const std::filesystem::path& path, const std::vector<Panel>& panels);

}  // namespace reion::picture

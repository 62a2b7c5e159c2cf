#pragma once

#include "io/band_names.hpp"
#include "io/text_cells.hpp"
#include "reion/io/named_table.hpp"

namespace reion::io {

/// What the header, titles and comments of a table of bands say.
struct BandHeading {
  std::optional<NamedTable::Header> header;
  std::optional<WavenumberUnit> unit;
  /// With no header: how many words the line above the numbers has, if they could be names.
  std::size_t unknown_names = 0;
  std::vector<Line> plain_lines;  ///< All but the comments.
};

/// Refuses units that are wrong, or disagree with each other or with `given`.
[[nodiscard]] BandHeading read_band_heading(std::string_view text, const std::string& path,
                                            std::optional<WavenumberUnit> given);

}  // namespace reion::io

#pragma once

/// Cuts text into lines, cells and numbers, without judging them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reion/core/types.hpp"

namespace reion::io {

struct Line {
  Index number = 0;  ///< From 1, as an editor counts.
  std::string text;
};

/// The lines that hold a cell, without their comments. Typographic spaces and minus signs become
/// plain ones.
[[nodiscard]] std::vector<Line> content_lines(std::string_view text);

struct WrittenLine : Line {
  bool is_comment = false;  ///< If so, `text` is the comment without its #.
  std::string whole;        ///< With any comment.
};

/// `content_lines` and the lines that hold only a comment, any of which may be a header.
[[nodiscard]] std::vector<WrittenLine> written_lines(std::string_view text);

/// What separates the names of a header.
[[nodiscard]] std::string_view header_separators(std::string_view header);

/// What separates the cells of a row of numbers.
[[nodiscard]] std::string_view row_separators(std::string_view row);

/// The cells between any of `separators`, without their quotes and padding. If a space is among the
/// separators, a run of them counts as one. Empty cells at the end are dropped.
[[nodiscard]] std::vector<std::string> split_cells(std::string_view line,
                                                   std::string_view separators);

/// The cells under every separator at once, for a line whose own separator is not yet known.
[[nodiscard]] inline std::vector<std::string> split_words(std::string_view line) {
  return split_cells(line, " \t,;");
}

/// Whether the comma could as well group thousands, as in "1,234".
[[nodiscard]] bool could_be_thousands(std::string_view cell);

void require_plain_text(std::string_view text, std::string_view name);

/// Accepts NaN, infinity, a decimal comma and Fortran's D. Unlike `strtod`, it ignores the locale.
[[nodiscard]] std::optional<double> to_number(std::string cell);

}  // namespace reion::io

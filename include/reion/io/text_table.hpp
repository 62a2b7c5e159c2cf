#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

namespace reion::io {

/// Finite numbers, in at least one row and one column.
struct TextTable {
  std::vector<std::vector<double>> columns;  ///< All of one length.
};

/// Reads a table of numbers as programs, spreadsheets and people save it.
///
/// Cells are separated by commas, semicolons, or tabs and spaces, and may be quoted. Exponents may
/// use Fortran's D, and decimals a comma where that has only one reading. Skipped are: # comments,
/// blank rows, empty columns, titles and headers above the numbers, and the unnamed column of row
/// numbers that pandas and R add. Anything else is refused, with its line and the cause.
[[nodiscard]] TextTable read_text_table(const std::filesystem::path& path);

/// A table of two columns, turned so that the first rises. `columns` names them in messages.
[[nodiscard]] std::array<std::vector<double>, 2> read_curve(const std::filesystem::path& path,
                                                            std::string_view columns);

/// `read_text_table`, from memory. `name` stands for the text in messages.
[[nodiscard]] TextTable parse_text_table(std::string_view text, std::string_view name);

}  // namespace reion::io

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "reion/core/types.hpp"

namespace reion::io {

/// A text table whose columns go by the names in its header, and may hold words.
///
/// The header is the line above the rows, a comment too, that has one of the `expected` names.
/// Titles above it are skipped. Its separator (a semicolon, tab, comma or spaces) is that of every
/// row. Names are taken in lower case, with underscores for spaces. Columns without one, as pandas
/// and R add, are skipped.
class NamedTable {
 public:
  NamedTable(const std::filesystem::path& path, const std::vector<std::string>& expected);

  struct Header {
    std::string text;                ///< Skipped where it comes again.
    Index last_line = 0;             ///< The rows lie below this line.
    std::vector<std::string> names;  ///< Taken as they are.
    std::string_view separators;     ///< Of the rows.
  };
  /// For a reader that finds the header by rules of its own. `name` stands for the text in
  /// messages.
  NamedTable(std::string_view text, std::string name, const Header& header);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Index rows() const { return std::ssize(rows_); }

  /// A cell may be empty.
  [[nodiscard]] const std::string& text(Index row, const std::string& name) const;
  /// Refuses a cell that is not a finite number.
  [[nodiscard]] double number(Index row, const std::string& name) const;
  /// The same for `part` of that cell, such as what follows a "<".
  [[nodiscard]] double number(Index row, const std::string& name, const std::string& part) const;
  /// "labels.csv, line 7"
  [[nodiscard]] std::string place(Index row) const;

 private:
  struct Row {
    Index line;
    std::vector<std::string> cells;
  };

  void read_rows(std::string_view text, const Header& header);

  std::string path_;
  std::vector<std::string> names_;
  std::vector<Row> rows_;
  bool comma_is_decimal_ = false;  ///< One cell with no other reading settles it for the table.
};

}  // namespace reion::io

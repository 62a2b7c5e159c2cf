#pragma once

#include <filesystem>
#include <string>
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

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Index rows() const { return std::ssize(rows_); }

  /// A cell may be empty.
  [[nodiscard]] const std::string& text(Index row, const std::string& name) const;
  /// Refuses a cell that is not a finite number.
  [[nodiscard]] double number(Index row, const std::string& name) const;
  /// "labels.csv, line 7"
  [[nodiscard]] std::string place(Index row) const;

 private:
  struct Row {
    Index line;
    std::vector<std::string> cells;
  };

  std::string path_;
  std::vector<std::string> names_;
  std::vector<Row> rows_;
};

}  // namespace reion::io

#include "reion/io/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "io/text_cells.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {
namespace {

constexpr const char* advice = "Use decimal points and no thousands separators";

bool contains(std::string_view text, char letter) {
  return text.find(letter) != std::string_view::npos;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether a cell was meant as a number, even if it is a bad one.
bool looks_numeric(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of("+-.,");
  return (first != std::string::npos && is_digit(cell[first])) || to_number(cell);
}

/// Reads rows that must all be laid out like the first.
class TableParser {
 public:
  TableParser(std::string_view name, const Line& first)
      : name_(name),
        first_line_(first.number),
        separators_(row_separators(first.text)),
        first_row_(split_cells(first.text, separators_)),
        columns_(first_row_.size()) {}

  /// Refuses a line above the numbers that might be a damaged row of them.
  void skip_heading(const Line& line) {
    const std::vector<std::string> cells = split_cells(line.text, separators_);
    const auto numeric = std::ranges::count_if(cells, looks_numeric);
    const bool fits = cells.size() == first_row_.size();
    const bool mostly_numeric = looks_numeric(cells[0]) && 2 * numeric >= std::ssize(cells);
    if ((fits && numeric > 0) || mostly_numeric) {
      refuse(line.number, "'", line.text,
             "' is only partly numbers. Mend it, or start it with # if it is a title");
    }
    header_ = cells;
  }

  void add_row(const Line& line) {
    const std::vector<std::string> cells = split_cells(line.text, separators_);
    for (std::size_t column = 0; column < std::max(cells.size(), first_row_.size()); ++column) {
      const bool filled = column < cells.size() && !cells[column].empty();
      const bool expected = column < first_row_.size() && !first_row_[column].empty();
      if (filled != expected) {
        refuse(line.number, "column ", column + 1, filled ? " is filled" : " is empty", " in '",
               line.text, "', but not on line ", first_line_);
      }
      if (filled) columns_[column].push_back(read_cell(line.number, cells[column]));
    }
  }

  [[nodiscard]] TextTable finish() && {
    require_one_reading();
    const auto skips = [](double row, double next) { return next != row + 1; };
    if (header_.size() == first_row_.size() && header_[0].empty() &&
        std::ranges::adjacent_find(columns_[0], skips) == columns_[0].end()) {
      columns_[0].clear();
    }
    std::erase(columns_, std::vector<double>{});
    return {std::move(columns_)};
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(Index line, const Parts&... parts) const {
    fail(name_, ", line ", line, ": ", parts...);
  }

  /// Commas can separate cells, mark decimals and group thousands.
  void require_one_reading() const {
    if (separators_ == "," && !point_ && header_.size() > 1 && header_.size() < first_row_.size()) {
      refuse(first_line_, "there are ", first_row_.size(), " numbers under ", header_.size(),
             " names, as if they were split at their commas. ", advice);
    }
    if (comma_ && point_) {
      refuse(comma_->number, "'", comma_->text, "' has a comma, but '", point_->text, "' on line ",
             point_->number, " has a point. ", advice);
    }
    if (comma_ && !comma_is_decimal_) {
      refuse(comma_->number, "the comma in '", comma_->text, "' could mark decimals or thousands. ",
             advice);
    }
  }

  double read_cell(Index line, const std::string& cell) {
    const std::optional<double> value = to_number(cell);
    if (!value || !std::isfinite(*value)) {
      refuse(line, "'", cell, "' is not a ", value ? "finite number" : "number");
    }
    if (contains(cell, '.')) {
      if (!point_) point_ = {.number = line, .text = cell};
    } else if (contains(cell, ',')) {
      if (!comma_) comma_ = {.number = line, .text = cell};
      comma_is_decimal_ = comma_is_decimal_ || !could_be_thousands(cell);
    } else if (separators_ == "," && cell.size() > 1 && cell[0] == '0' && is_digit(cell[1])) {
      refuse(line, "'", cell, "' looks like the end of a number that was split at its comma. ",
             advice);
    }
    return *value;
  }

  std::string_view name_;
  Index first_line_;
  std::string_view separators_;
  std::vector<std::string> first_row_;
  std::vector<std::vector<double>> columns_;
  std::vector<std::string> header_;  ///< The last line above the numbers.
  std::optional<Line> point_;        ///< The first cell with a point.
  std::optional<Line> comma_;        ///< The first cell with a comma.
  bool comma_is_decimal_ = false;
};

}  // namespace

TextTable parse_text_table(std::string_view text, std::string_view name) {
  require_plain_text(text, name);
  const std::vector<Line> lines = content_lines(text);
  const auto first = std::ranges::find_if(lines, [](const Line& line) {
    return std::ranges::all_of(split_words(line.text), looks_numeric);
  });
  require(
      first != lines.end(), name, " has no row that is all numbers",
      lines.empty() ? "" : join(": line ", lines.back().number, " is '", lines.back().text, "'"));
  TableParser parser(name, *first);
  for (const Line& line : std::span(lines.begin(), first)) parser.skip_heading(line);
  for (const Line& line : std::span(first, lines.end())) parser.add_row(line);
  return std::move(parser).finish();
}

TextTable read_text_table(const std::filesystem::path& path) {
  return parse_text_table(read_file(path), path.string());
}

std::array<std::vector<double>, 2> read_curve(const std::filesystem::path& path,
                                              std::string_view columns) {
  auto found = read_text_table(path).columns;
  require(found.size() == 2, path.string(), " has ", found.size(),
          " columns, but must have two: ", columns);
  if (found[0].front() > found[0].back()) {
    for (std::vector<double>& column : found) std::ranges::reverse(column);
  }
  return {std::move(found[0]), std::move(found[1])};
}

}  // namespace reion::io

#include "reion/io/named_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/text_cells.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {

NamedTable::NamedTable(const std::filesystem::path& path, const std::vector<std::string>& expected)
    : path_(path.string()) {
  const std::string text = read_file(path);
  require_plain_text(text, path_);
  const auto separators_of = [](const std::string& line) -> std::string_view {
    for (const std::string_view separator : {";", "\t", ","}) {
      if (line.find(separator) != std::string::npos) return separator;
    }
    return " \t";
  };
  const auto is_header = [&](const Line& line) {
    const std::vector<std::string> cells =
        split_cells(lower_case(line.text), separators_of(line.text));
    return std::ranges::find_first_of(cells, expected) != cells.end();
  };
  std::string uncommented = text;
  std::ranges::replace(uncommented, '#', ' ');
  const std::vector<Line> lines = content_lines(text);
  // A title may have the name too, so the header is the last such line above the first row.
  std::optional<Line> header;
  for (const Line& whole : content_lines(uncommented)) {
    const auto content = std::ranges::lower_bound(lines, whole.number, {}, &Line::number);
    const bool is_comment = content == lines.end() || content->number != whole.number;
    const Line& line = is_comment ? whole : *content;
    if (is_header(line)) {
      // A comment under a plain header is only a comment.
      if (!is_comment || !header || std::ranges::count(lines, header->number, &Line::number) == 0)
        header = line;
    } else if (header && !is_comment &&
               line.text.find_first_of(".0123456789") != std::string::npos) {
      break;
    }
  }
  if (!header)
    fail(path_, " needs a header line that names its columns, with one called \"", expected.front(),
         '"');
  const std::string_view separators = separators_of(header->text);
  std::vector<std::string> all = split_cells(lower_case(header->text), separators);
  for (std::string& name : all) std::ranges::replace(name, ' ', '_');
  for (const std::string& name : all) {
    if (name.empty()) continue;
    require(std::ranges::count(all, name) == 1, path_, " has two columns called \"", name, '"');
    names_.push_back(name);
  }
  for (const Line& line : lines) {
    // Tables that were joined repeat their header.
    if (line.number <= header->number || line.text == header->text) continue;
    std::vector<std::string> cells = split_cells(line.text, separators);
    require(cells.size() <= all.size(), path_, ", line ", line.number, " has ", cells.size(),
            " cells under ", all.size(), " names");
    cells.resize(all.size());
    Row& row = rows_.emplace_back(Row{line.number, {}});
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all[i].empty()) row.cells.push_back(cells[i]);
    }
  }
  require(!rows_.empty(), path_, " has no rows under its header");
}

const std::string& NamedTable::text(Index row, const std::string& name) const {
  const auto column = std::ranges::find(names_, name);
  require(column != names_.end(), path_, " has no column called \"", name, '"');
  return rows_.at(row).cells[column - names_.begin()];
}

double NamedTable::number(Index row, const std::string& name) const {
  const std::string& cell = text(row, name);
  const double value = to_number(cell).value_or(NAN);
  require(std::isfinite(value), place(row), ": ", name, " is '", cell,
          "', which is not a finite number");
  // One cell that can only be a decimal settles it for the table.
  const auto settles = [](const Row& other) {
    return std::ranges::any_of(other.cells, [](const std::string& x) {
      return x.find(',') != std::string::npos && to_number(x) && !could_be_thousands(x);
    });
  };
  require(!could_be_thousands(cell) || std::ranges::any_of(rows_, settles), place(row),
          ": the comma in '", cell,
          "' could mark decimals or thousands. Use decimal points and no thousands separators");
  return value;
}

std::string NamedTable::place(Index row) const {
  return join(path_, ", line ", rows_.at(row).line);
}

}  // namespace reion::io

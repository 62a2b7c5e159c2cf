#include "reion/io/named_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/text_cells.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {

NamedTable::NamedTable(const std::filesystem::path& path, const std::vector<std::string>& expected)
    : path_(path.string()) {
  const std::string text = read_file(path);
  require_plain_text(text, path_);
  const auto is_header = [&](const Line& line) {
    const std::vector<std::string> cells =
        split_cells(lower_case(line.text), header_separators(line.text));
    return std::ranges::find_first_of(cells, expected) != cells.end();
  };
  // A title may have the name too, so the header is the last such line above the first row.
  std::optional<WrittenLine> header;
  for (const WrittenLine& line : written_lines(text)) {
    if (is_header(line)) {
      // A comment under a plain header is only a comment.
      if (!line.is_comment || !header || header->is_comment) header = line;
    } else if (header && !line.is_comment &&
               line.text.find_first_of(".0123456789") != std::string::npos) {
      break;
    }
  }
  if (!header)
    fail(path_, " needs a header line that names its columns, with one called \"", expected.front(),
         '"');
  const std::string_view separators = header_separators(header->text);
  std::vector<std::string> all = split_cells(lower_case(header->text), separators);
  for (std::string& name : all) std::ranges::replace(name, ' ', '_');
  read_rows(text, {header->text, header->number, all, separators});
}

NamedTable::NamedTable(std::string_view text, std::string name, const Header& header)
    : path_(std::move(name)) {
  read_rows(text, header);
}

void NamedTable::read_rows(std::string_view text, const Header& header) {
  const std::vector<std::string>& all = header.names;
  for (const std::string& name : all) {
    if (name.empty()) continue;
    require(std::ranges::count(all, name) == 1, path_, " has two columns called \"", name, '"');
    names_.push_back(name);
  }
  for (const Line& line : content_lines(text)) {
    // Tables that were joined repeat their header.
    if (line.number <= header.last_line || line.text == header.text) continue;
    std::vector<std::string> cells = split_cells(line.text, header.separators);
    require(cells.size() <= all.size(), path_, ", line ", line.number, " has ", cells.size(),
            " cells under ", all.size(), " names");
    cells.resize(all.size());
    Row& row = rows_.emplace_back(Row{line.number, {}});
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].empty()) continue;
      row.cells.push_back(cells[i]);
      if (cells[i].find(',') != std::string::npos && to_number(cells[i]) &&
          !could_be_thousands(cells[i]))
        comma_is_decimal_ = true;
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
  return number(row, name, text(row, name));
}

double NamedTable::number(Index row, const std::string& name, const std::string& part) const {
  const std::string& cell = text(row, name);
  const double value = to_number(part).value_or(NAN);
  require(std::isfinite(value), place(row), ": ", name, " is '", cell,
          "', which is not a finite number");
  // Among decimal commas, it is a point that may group thousands.
  std::string marked = part;
  if (comma_is_decimal_) {
    for (char& letter : marked) letter = letter == '.' ? ',' : letter == ',' ? '.' : letter;
  }
  require(!could_be_thousands(marked), place(row), ": the ", comma_is_decimal_ ? "point" : "comma",
          " in '", cell,
          "' could mark decimals or thousands. Use decimal points and no thousands separators");
  return value;
}

std::string NamedTable::place(Index row) const {
  return join(path_, ", line ", rows_.at(row).line);
}

}  // namespace reion::io

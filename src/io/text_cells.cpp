#include "io/text_cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "reion/core/error.hpp"

namespace reion::io {
namespace {

std::string with_plain_characters(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> replacements{{
      {"\r\n", "\n"},
      {"\r", "\n"},
      {"\xEF\xBB\xBF", ""},   // Byte-order mark
      {"\xC2\xA0", " "},      // No-break space
      {"\xE2\x80\xAF", " "},  // Narrow no-break space
      {"\xE2\x88\x92", "-"},  // Minus sign
  }};
  std::string plain;
  while (!text.empty()) {
    const auto* match = std::ranges::find_if(
        replacements, [&](const auto& pair) { return text.starts_with(pair.first); });
    const bool found = match != replacements.end();
    plain += found ? match->second : text.substr(0, 1);
    text.remove_prefix(found ? match->first.size() : 1);
  }
  return plain;
}

std::string_view without_comment(std::string_view line) {
  // A spreadsheet's failed formula is a bad cell: taken as a comment, it would lose a row unseen.
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"};
  const std::size_t start = std::min(line.find('#'), line.size());
  const auto starts_comment = [&](const char* error) {
    return line.substr(start).starts_with(error);
  };
  return std::ranges::any_of(errors, starts_comment) ? line : line.substr(0, start);
}

std::string trimmed(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of(" \t");
  if (first == std::string::npos) return {};
  return cell.substr(first, cell.find_last_not_of(" \t") - first + 1);
}

}  // namespace

bool could_be_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4 &&
         cell.find_first_not_of("0123456789", comma + 1) == std::string_view::npos;
}

void require_plain_text(std::string_view text, std::string_view name) {
  require(text.find('\0') == std::string_view::npos, name,
          " is binary or UTF-16: save it as plain text in UTF-8");
}

std::optional<double> to_number(std::string cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.erase(0, 1);
  std::ranges::replace(cell, ',', '.');
  std::ranges::replace_if(cell, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
  double value = 0;
  const char* const end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data(), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::vector<Line> content_lines(std::string_view text) {
  const std::string plain = with_plain_characters(text);
  std::vector<Line> lines;
  Index number = 1;
  for (std::size_t start = 0; start < plain.size(); ++number) {
    const std::size_t end = std::min(plain.find('\n', start), plain.size());
    const auto line = without_comment(std::string_view(plain).substr(start, end - start));
    if (!split_words(line).empty()) lines.push_back({.number = number, .text = std::string(line)});
    start = end + 1;
  }
  return lines;
}

std::vector<WrittenLine> written_lines(std::string_view text) {
  std::string uncommented(text);
  std::ranges::replace(uncommented, '#', ' ');
  const std::vector<Line> contents = content_lines(text);
  std::vector<WrittenLine> lines;
  for (const Line& whole : content_lines(uncommented)) {
    const auto content = std::ranges::lower_bound(contents, whole.number, {}, &Line::number);
    const bool is_comment = content == contents.end() || content->number != whole.number;
    lines.push_back({is_comment ? whole : *content, is_comment, whole.text});
  }
  return lines;
}

std::string_view header_separators(std::string_view header) {
  for (const std::string_view separator : {";", "\t", ","}) {
    if (header.find(separator) != std::string_view::npos) return separator;
  }
  return " \t";
}

std::string_view row_separators(std::string_view row) {
  if (row.find(';') != std::string_view::npos) return ";";
  // Commas with bare spaces between them, as in "0,1 2,5", are decimal commas.
  const std::vector<std::string> cells = split_cells(row, ",");
  const bool spaced = std::ranges::any_of(cells, [](const std::string& cell) {
    return cell.find_first_of(" \t") != std::string::npos;
  });
  return (cells.size() > 1 || row.ends_with(',')) && !spaced ? "," : " \t";
}

std::vector<std::string> split_cells(std::string_view line, std::string_view separators) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted && separators.find(letter) != std::string_view::npos) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  std::ranges::transform(cells, cells.begin(), trimmed);
  if (separators.find(' ') != std::string_view::npos) std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace reion::io

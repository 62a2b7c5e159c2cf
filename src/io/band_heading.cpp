#include "io/band_heading.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {
namespace {

using Lines = std::span<const WrittenLine>;

Index count_numbers(const std::string& line) {
  return std::ranges::count_if(split_words(line), [](const std::string& word) {
    return to_number(word.substr(word.starts_with('<') ? 1 : 0)).has_value();
  });
}

/// How well a line would do as the header.
struct Merit {
  bool complete = false;  ///< It names k and a power.
  bool plain = false;     ///< It is complete, and no comment.
  int known = 0;
  auto operator<=>(const Merit&) const = default;
};

Merit merit_of(const WrittenLine& line) {
  const std::vector<std::string> names = split_names(line.text);
  if (names.size() < 2 || std::ranges::any_of(names, is_prose)) return {};
  bool k = false, power = false, sentences = line.is_comment;
  int known = 0;
  for (const std::string& text : names) {
    const BandName name = describe_name(text);
    k = k || name.is_wavenumber();
    power = power || name.role == BandRole::delta2 || name.role == BandRole::other_power;
    known += name.is_known() ? 1 : 0;
    sentences = sentences && std::ranges::any_of(split_words(text), is_prose);
  }
  // "# k in h/Mpc, delta2 in mK^2" is a remark.
  if ((sentences && names.size() == 2) || (!k && known < 2)) return {};
  return {k && power, k && power && !line.is_comment, known};
}

/// Settles how the rows are cut, which need not be as the header is: `numpy.savetxt` takes any.
NamedTable::Header fit_header(const WrittenLine& line, Lines below, const std::string& path) {
  NamedTable::Header header{line.text, line.number, split_names(line.text),
                            header_separators(line.text)};
  std::vector<Line> rows;
  for (const WrittenLine& row : below) {
    if (row.is_comment || row.text == line.text) continue;
    const bool is_rule = row.text.find_first_not_of("-=+ \t,;") == row.text.npos;
    if (rows.empty() && (is_rule || !split_units(row.text).empty())) {
      header.last_line = row.number;
    } else {
      rows.push_back(row);
    }
  }
  if (rows.empty()) return header;
  const std::string& first = rows[0].text;
  if (header.separators == " \t" || first.find(header.separators) == first.npos) {
    const bool tabs = first.find('\t') != first.npos && first.find(' ') == first.npos;
    header.separators = tabs ? "\t" : row_separators(first);
  }
  // Tabs that only align the names are spaces.
  if (line.text.find("\t\t", line.text.find_first_not_of(" \t")) <
          line.text.find_last_not_of(" \t") &&
      split_cells(first, "\t").size() != header.names.size())
    header.separators = " \t";
  const bool spaced = header.separators == " \t";
  if (spaced) std::erase(header.names, "");

  // Printed by pandas or R, the row numbers have no place in the header.
  std::set<std::string> labels;
  for (const Line& row : rows) {
    const auto cells = split_cells(row.text, header.separators);
    if (cells.size() == header.names.size() + 1 &&
        cells[0].find_first_not_of("0123456789") == std::string::npos)
      labels.insert(cells[0]);
  }
  if (header.separators != "," && labels.size() == rows.size() &&
      (labels.contains("0") || labels.contains("1")))
    header.names.insert(header.names.begin(), "");

  // Spaces do not show which cell is missing, or that two words are one name.
  const auto is_known = [](const std::string& name) { return describe_name(name).is_known(); };
  if (spaced) {
    const std::size_t spare = std::ranges::all_of(header.names, is_known) ? 1 : 0;
    for (const Line& row : rows) {
      const std::size_t cells = split_cells(row.text, header.separators).size();
      const bool hard_limit = spare > 0 && row.text.find('<') != row.text.npos;
      require(cells + spare >= header.names.size() || hard_limit, path, ", line ", row.number,
              " has ", cells, " cells under ", header.names.size(),
              " names. Fill every cell, or separate them with commas");
    }
  }
  return header;
}

/// Gathers every statement of a unit.
class Units {
 public:
  Units(const std::string& path, std::optional<WavenumberUnit> given)
      : path_(path),
        unit_(given),
        source_(given == WavenumberUnit::per_mpc ? "--k-units per_mpc" : "--k-units h_per_mpc") {}

  void add(const std::string& words, const BandName& name, Index line) {
    require(
        !name.wrong_unit, path_, ", line ", line, ": \"", words, "\" has the wrong unit: ",
        name.is_wavenumber() ? "k must be in 1/Mpc or h/Mpc" : "Δ² and its error must be in mK²");
    if (!name.unit) return;
    const std::string source = join('"', words, "\" on line ", line);
    require(!unit_ || unit_ == name.unit, path_, ": the units of k disagree between ", source_,
            " and ", source);
    unit_ = name.unit;
    source_ = source;
  }

  /// A cell in a row of units. One that fits neither k nor Δ² may belong to a column of P(k).
  void add_cell(const std::string& cell, Index line, bool has_other_power) {
    const BandName of_k = describe_name("k " + cell), of_delta2 = describe_name("delta2 " + cell);
    if (of_k.is_wavenumber()) return add(cell, of_k, line);
    const bool fits = of_delta2.role == BandRole::delta2;
    if (fits ? of_delta2.wrong_unit && !(has_other_power && cell.find("pc") != cell.npos)
             : !has_other_power)
      add(cell, {.wrong_unit = true}, line);
  }

  [[nodiscard]] std::optional<WavenumberUnit> unit() const { return unit_; }

 private:
  std::string path_;
  std::optional<WavenumberUnit> unit_;
  std::string source_;
};

}  // namespace

BandHeading read_band_heading(std::string_view text, const std::string& path,
                              std::optional<WavenumberUnit> given) {
  const std::vector<WrittenLine> lines = written_lines(text);
  Merit best;
  std::size_t header = 0, top = 0;  // `top` counts the lines above the rows.
  for (; top < lines.size(); ++top) {
    const WrittenLine& line = lines[top];
    const Index numbers = line.is_comment ? 0 : count_numbers(line.text);
    if (numbers >= 2 && (best.complete || numbers == std::ssize(split_words(line.text)))) break;
    if (const Merit merit = merit_of(line); merit.known > 0 && merit >= best)
      std::tie(best, header) = std::pair(merit, top);
  }

  BandHeading heading;
  Units units(path, given);
  bool has_other_power = false;
  if (best.known > 0) {
    heading.header = fit_header(lines[header], Lines(lines).subspan(header + 1), path);
    for (const std::string& name : heading.header->names) {
      const BandName meaning = describe_name(name);
      units.add(name, meaning, lines[header].number);
      has_other_power = has_other_power || meaning.role == BandRole::other_power;
    }
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const WrittenLine& line = lines[i];
    if (!line.is_comment) heading.plain_lines.push_back(line);
    const bool is_header = heading.header && line.text == heading.header->text;
    const bool is_remark = !is_header && (line.is_comment || i < top);
    const std::string remark =
        is_remark ? line.whole : line.whole.substr(std::min(line.text.size(), line.whole.size()));
    const auto stated = stated_units(remark);
    for (const auto& [words, name] : stated) units.add(words, name, line.number);
    if (is_header || i >= top) continue;
    const std::vector<std::string> cells = split_units(line.text);
    for (const std::string& cell : cells) units.add_cell(cell, line.number, has_other_power);
    if (heading.header) continue;
    require(lower_case(line.text).find("p(k)") == std::string::npos, path, ", line ", line.number,
            " speaks of P(k), and no header names a column of Δ². Give Δ² in mK², in a column "
            "called delta2_mk2");
    const std::vector<std::string> words = split_names(line.text);
    if (stated.empty() && cells.empty() && std::ranges::none_of(words, is_prose))
      heading.unknown_names = words.size();
  }
  heading.unit = units.unit();
  return heading;
}

}  // namespace reion::io

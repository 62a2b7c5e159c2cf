#include "reion/io/band_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "io/band_heading.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/text_table.hpp"

namespace reion::io {
namespace {

using enum BandRole;

constexpr Index max_bands = 10'000;
constexpr const char* sample_header =
    "a header such as \"k_per_mpc,delta2_mk2,error_mk2,upper_limit\", or with "
    "\"k_low_per_mpc,k_high_per_mpc\" for edges";

/// `band` still has the table's unit of k.
Band checked(const Band& band, const std::string& place) {
  require(band.k_low_per_mpc > 0, place, ": k is ", band.k_low_per_mpc, ", but must be positive");
  require(band.k_low_per_mpc <= band.k_high_per_mpc, place,
          ": the edges are reversed: the low one is ", band.k_low_per_mpc, " and the high one ",
          band.k_high_per_mpc);
  require(band.error_mk2 >= 0, place, ": the error is ", band.error_mk2,
          ", but cannot be negative");
  return band;
}

/// The name of the column that plays each role, if there is no doubt about it.
std::map<BandRole, std::string> assign_columns(const std::vector<std::string>& names,
                                               const std::string& path) {
  std::map<BandRole, std::string> columns;
  for (const std::string& name : names) {
    const BandRole role = describe_name(name).role;
    const auto [other, is_new] = columns.emplace(role, name);
    require(is_new || role > limit || role == k_centre, path,
            " has two columns for one quantity, \"", other->second, "\" and \"", name,
            "\". Remove one");
  }
  const auto has = [&](BandRole role) { return columns.contains(role); };
  if (!has(delta2) && has(other_power)) {
    fail(path, ": the column \"", columns[other_power],
         "\" is not Δ². Give Δ² = k³P(k)/2π² in mK², "
         "in a column called delta2_mk2");
  }
  if (has(error) && (has(delta2_error) || has(other_power))) {
    fail(path, ": \"", columns[error], "\" may or may not be the error of Δ², beside \"",
         columns[has(delta2_error) ? delta2_error : other_power],
         "\". Have one column called delta2_error");
  }
  if (has(delta2_error)) columns[error] = columns[delta2_error];
  for (const auto& [role, settled] :
       {std::pair{doubtful, false}, {like_error, has(error)}, {like_limit, has(limit)}}) {
    if (settled || !has(role)) continue;
    fail(path, ": the column \"", columns[role], "\" could be mistaken for ",
         role == like_limit ? "the upper-limit flag" : "k, Δ² or its 1σ error",
         ". Remove it, or rename it to fit ", sample_header);
  }
  require(has(k_low) == has(k_high), path, " has only one edge of its bands. Use ", sample_header);
  if (!has(k_low) && (has(k) || has(k_centre)))
    columns[k_low] = columns[k_high] = columns[has(k) ? k : k_centre];
  require(has(k_low), path, " has no column of k. Use ", sample_header);
  require(has(delta2), path, " has no column of Δ². Use ", sample_header);
  return columns;
}

bool is_missing(const std::string& cell) {
  const std::string word = lower_case(cell);
  return word.empty() || word == "-" || word == "na" || word == "n/a" ||
         std::isnan(to_number(cell).value_or(0));
}

std::optional<bool> read_flag(const NamedTable& table, Index row, const std::string& name) {
  const std::string word = lower_case(table.text(row, name));
  if (word.empty()) return {};
  if (to_number(word) == 1. || word == "true" || word == "yes" || word == "t" || word == "y")
    return true;
  if (to_number(word) == 0. || word == "false" || word == "no" || word == "f" || word == "n")
    return false;
  fail(table.place(row), ": ", name, " is '", table.text(row, name),
       "', but must be 0 or 1, true or false, yes or no, or empty");
}

void require_one_value(const NamedTable& table, const std::string& name) {
  std::optional<double> first;
  for (Index row = 0; row < table.rows(); ++row) {
    if (table.text(row, name).empty()) continue;
    const double value = table.number(row, name);
    if (!first) first = value;
    require(value == *first, table.place(row), ": ", name, " is ", value, ", but ", *first,
            " above. Keep the bands of one redshift");
  }
}

std::vector<Band> read_named(const NamedTable& table, const std::string& path) {
  const std::map<BandRole, std::string> columns = assign_columns(table.names(), path);
  for (const BandRole role : {redshift, chunk}) {
    if (columns.contains(role)) require_one_value(table, columns.at(role));
  }
  std::vector<Band> bands;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto cell = [&](BandRole role) {
      return columns.contains(role) ? table.text(row, columns.at(role)) : "";
    };
    const auto number = [&](BandRole role) { return table.number(row, columns.at(role)); };
    if (to_number(cell(modes)) == 0. && is_missing(cell(delta2))) continue;
    const bool marked = cell(delta2).starts_with('<');
    const bool flag = columns.contains(limit)
                          ? read_flag(table, row, columns.at(limit)).value_or(marked)
                          : marked;
    require(!marked || flag, table.place(row), ": '", cell(delta2),
            "' is an upper limit, but its flag is '", cell(limit), "'");
    Band band{
        .k_low_per_mpc = number(k_low),
        .k_high_per_mpc = number(k_high),
        .delta2_mk2 = table.number(row, columns.at(delta2), cell(delta2).substr(marked ? 1 : 0)),
        .upper_limit = flag};
    // A NaN is how arrays leave out the error of a limit. For a measurement it is a fault.
    if (band.upper_limit ? !is_missing(cell(error)) : !cell(error).empty())
      band.error_mk2 = number(error);
    bands.push_back(checked(band, table.place(row)));
  }
  require(!bands.empty(), path, " has only empty bins");
  return bands;
}

/// Any small Δ² exceeds its k, so edges must also give bands that are narrow or do not overlap.
bool could_be_edges(const std::vector<double>& low, const std::vector<double>& high) {
  std::set<std::pair<double, double>> bands;
  for (std::size_t i = 0; i < low.size(); ++i) bands.emplace(low[i], high[i]);
  const auto overlap = [](const auto& a, const auto& b) { return a.second > b.first; };
  return std::ranges::all_of(bands, [](const auto& band) { return band.first < band.second; }) &&
         (std::ranges::adjacent_find(bands, overlap) == bands.end() ||
          std::ranges::all_of(bands,
                              [](const auto& band) { return band.second <= 10 * band.first; }));
}

std::vector<Band> read_unnamed(std::string text, const BandHeading& heading,
                               const std::string& path) {
  replace_all(text, "<", "");
  const auto columns = parse_text_table(text, path).columns;
  const std::size_t width = columns.size(), rows = columns[0].size();
  require(heading.unknown_names != width, path,
          ": the line above the numbers seems to name them, but not as k and Δ². Use ",
          sample_header);
  const bool flags = std::ranges::all_of(columns.back(), [](double x) { return x == 0 || x == 1; });
  const bool edges = width > 2 && could_be_edges(columns[0], columns[1]);
  // Three columns are k, Δ² and error, unless the first two are plainly edges that touch.
  const bool touching =
      edges && std::ranges::find_first_of(columns[0], columns[1]) != columns[0].end();
  require((width == 3 && !touching) || (width == 4 && flags != edges) || (width == 5 && flags),
          path, " has no header, and the meaning of its ", width, " columns is not certain. Add ",
          sample_header);
  const std::size_t value = width == 5 || (width == 4 && edges) ? 2 : 1;
  const std::span lines = std::span(heading.plain_lines).last(rows);
  std::vector<Band> bands;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string& line = lines[row].text;
    const std::string place = join(path, ", line ", lines[row].number);
    const bool has_flag = value + 2 < width, flag = has_flag && columns.back()[row] == 1;
    const bool marked = line.find('<') != line.npos;
    if (marked) {
      const auto cells = split_cells(line.substr(line.find('<') + 1), row_separators(line));
      require(cells.size() == width - value && std::ranges::count(line, '<') == 1, place,
              ": only Δ² may have a '<'");
      require(flag || !has_flag, place, ": '<", cells[0],
              "' is an upper limit, but its flag is '0'");
    }
    bands.push_back(checked({columns[0][row], columns[value - 1][row], columns[value][row],
                             columns[value + 1][row], flag || marked},
                            place));
  }
  return bands;
}

}  // namespace

std::vector<Band> read_band_table(const std::filesystem::path& path, double h,
                                  std::optional<WavenumberUnit> unit) {
  require_positive("h", h);
  const std::string name = path.string();
  std::string text = read_file(path);
  require_plain_text(text, name);
  for (const char* mark : {"≤", "<=", "< "}) replace_all(text, mark, "<");

  const BandHeading heading = read_band_heading(text, name, unit);
  std::vector<Band> bands = heading.header
                                ? read_named(NamedTable(text, name, *heading.header), name)
                                : read_unnamed(text, heading, name);
  require(std::ssize(bands) <= max_bands, name, " has ", bands.size(),
          " bands, but may have at most ", max_bands);
  require(heading.unit.has_value(), name,
          " does not state the unit of k. Give --k-units per_mpc or "
          "--k-units h_per_mpc, or call the column k_per_mpc or k_h_per_mpc");
  if (heading.unit == WavenumberUnit::h_per_mpc) {
    for (Band& band : bands) {
      band.k_low_per_mpc *= h;
      band.k_high_per_mpc *= h;
    }
  }
  return bands;
}

}  // namespace reion::io

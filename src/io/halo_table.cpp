#include "reion/io/halo_table.hpp"

#include <algorithm>

#include "io/halo_check.hpp"
#include "io/text_cells.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/npy.hpp"
#include "reion/io/text_table.hpp"

namespace reion::io {
namespace {

constexpr const char* layout = "a halo table has a row for each halo and 4 columns: mass, x, y, z";

/// Beyond any box, and below the mass of any halo, so that columns in another order are noticed.
constexpr double farthest_mpc = 1e5;

template <class Cell>
std::vector<Halo> from_rows(const std::string& file, std::size_t rows, const HaloUnits& units,
                            const Cell& cell) {
  std::vector<Halo> halos;
  halos.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    add_halo(halos, file, units, cell(row, 0), {cell(row, 1), cell(row, 2), cell(row, 3)});
    for (const double x : halos.back().position_mpc) {
      require(std::abs(x) <= farthest_mpc, file, ": halo ", row + 1, " has a position of ", x,
              " Mpc. Check the units, and that ", layout);
    }
  }
  return halos;
}

/// Takes a table either way round. Where both fit, the masses are the line of largest numbers.
template <class Cell>
std::vector<Halo> from_table(const std::string& file, const std::string& shape, std::size_t rows,
                             std::size_t columns, const HaloUnits& units, const Cell& cell) {
  require(rows == 4 || columns == 4, file, " has ", shape, ", but ", layout);
  const bool turned =
      columns != 4 || (rows == 4 && std::min({cell(0, 1), cell(0, 2), cell(0, 3)}) >
                                        std::max({cell(1, 0), cell(2, 0), cell(3, 0)}));
  return from_rows(file, turned ? columns : rows, units, [&](std::size_t halo, std::size_t part) {
    return turned ? cell(part, halo) : cell(halo, part);
  });
}

/// Whether a text has only comments, or only the names of the 4 columns.
bool holds_no_halos(std::string_view text) {
  // Spares a long table a second pass.
  if (text.size() > 100000) return false;
  const std::vector<Line> lines = content_lines(text);
  if (lines.size() != 1) return lines.empty();
  std::vector<std::string> names = split_cells(lines[0].text, ",;\t");
  if (names.size() == 1) names = split_words(lines[0].text);
  std::erase(names, "");
  const auto is_number = [](const std::string& name) { return to_number(name).has_value(); };
  return names.size() == 4 && std::ranges::none_of(names, is_number);
}

}  // namespace

HaloUnits HaloUnits::parse(std::string_view text, double h) {
  require_positive("h", h);
  const std::vector<std::string> words = split_words(lower_case(std::string(text)));
  require(words.size() == 2 && (words[0] == "msun" || words[0] == "msun_h") &&
              (words[1] == "mpc" || words[1] == "mpc_h"),
          "the halo units are '", text, "', but must be msun or msun_h, a comma, and mpc or mpc_h");
  const auto worth = [&](const std::string& unit) { return unit.ends_with("_h") ? 1 / h : 1; };
  return {.msun = worth(words[0]), .mpc = worth(words[1])};
}

std::vector<Halo> read_halo_table(const std::filesystem::path& path, const HaloUnits& units) {
  require_positive("the halos' unit of mass", units.msun);
  require_positive("the halos' unit of length", units.mpc);
  const std::string file = path.string();
  if (extension_of(path) == ".npy") {
    const ArrayHeader header = npy_header(path);
    const auto& shape = header.shape;
    require(shape.size() == 1 || shape.size() == 2, file, " has shape ", header.shape_text(),
            ", but ", layout);
    if (std::ranges::count(shape, 0) > 0) return {};
    const xt::xarray<double> table = read_npy<double>(path);
    const std::size_t columns = shape.back();
    return from_table(
        file, "shape " + header.shape_text(), table.size() / columns, columns, units,
        [&](std::size_t row, std::size_t column) { return table.flat(row * columns + column); });
  }
  const std::string text = read_file(path);
  if (holds_no_halos(text)) return {};
  const auto columns = parse_text_table(text, file).columns;
  return from_table(file, join(columns.size(), " columns"), columns[0].size(), columns.size(),
                    units,
                    [&](std::size_t row, std::size_t column) { return columns[column][row]; });
}

}  // namespace reion::io

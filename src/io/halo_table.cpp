#include "reion/io/halo_table.hpp"

#include "io/halo_check.hpp"
#include "io/text_cells.hpp"
#include "reion/io/input_file.hpp"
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

}  // namespace

HaloUnits HaloUnits::parse(std::string_view text, double h) {
  require_positive("h", h);
  const std::vector<std::string> words = split_words(text);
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
    require(header.shape.size() == 2 && header.shape[0] > 0 && header.shape[1] == 4, file,
            " has shape ", header.shape_text(), ", but ", layout);
    const xt::xarray<double> table = read_npy<double>(path);
    return from_rows(file, table.shape()[0], units, table);
  }
  const TextTable table = read_text_table(path);
  require(table.columns.size() == 4, file, " has ", table.columns.size(), " columns, but ", layout);
  return from_rows(file, table.columns[0].size(), units,
                   [&](std::size_t row, int column) { return table.columns[column][row]; });
}

}  // namespace reion::io

#include <cmath>
#include <span>

#include "io/halo_check.hpp"
#include "io/text_cells.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/cubep3m.hpp"

namespace reion::io {
namespace {

struct Token {
  double value = 0;
  Index line = 0;
  bool starts_line = false;
};

/// Fortran wraps long records, so the list is read by its numbers and not by its lines.
std::vector<Token> tokens_of(const std::string& file, std::span<const Line> lines) {
  std::vector<Token> tokens;
  for (const Line& line : lines) {
    bool first = true;
    for (const std::string& word : split_words(line.text)) {
      const std::optional<double> value = to_number(word);
      require(value && std::isfinite(*value), file, ", line ", line.number, ": '", word,
              "' is not a finite number");
      tokens.push_back({.value = *value, .line = line.number, .starts_line = first});
      first = false;
    }
  }
  return tokens;
}

bool is_whole(double x) { return x == std::floor(x); }

}  // namespace

std::vector<Halo> read_c2ray_sources(const std::filesystem::path& path, const Cubep3mRun& run,
                                     Index cells, int population) {
  require_positive("the number of cells", static_cast<double>(cells));
  const auto side = static_cast<double>(cells);
  const HaloUnits units{.msun = run.units().msun, .mpc = run.length_mpc / side};
  const std::string file = path.string();
  const std::vector<Line> lines = content_lines(read_file(path));
  require(!lines.empty(), file, " is empty");
  // tools21cm puts a second number after the count.
  const std::vector<Token> heading = tokens_of(file, std::span(lines).first(1));
  const double count = heading[0].value;
  require(heading.size() <= 2 && count >= 0 && is_whole(count), file, ", line ", lines[0].number,
          ": '", lines[0].text, "' is not a count of sources");
  const std::vector<Token> tokens = tokens_of(file, std::span(lines).subspan(1));
  if (count == 0 && tokens.empty()) return {};
  const double share = count > 0 ? static_cast<double>(tokens.size()) / count : 0;
  require(share >= 4 && is_whole(share), file, " is cut short or damaged: ", tokens.size(),
          " numbers do not make ", count, " sources, each with a cell and its masses");
  const auto width = static_cast<std::size_t>(share);
  require_between(file + ": the population", population, 0, share - 4);

  std::vector<Halo> halos;
  for (std::size_t first = 0; first < tokens.size(); first += width) {
    const std::span source(&tokens[first], width);
    require(source[0].starts_line, file, " is cut short or damaged: with ", width,
            " numbers a source, one starts in the middle of line ", source[0].line);
    std::array<double, 3> centre{};
    for (int axis = 0; axis < 3; ++axis) {
      const double cell = source[axis].value;
      require(cell >= 1 && cell <= side && is_whole(cell), file, ", line ", source[axis].line, ": ",
              cell, " is not one of the cells 1 to ", cells);
      centre[axis] = cell - 0.5;
    }
    const Token& mass = source[3 + population];
    require(mass.value >= 0, file, ", line ", mass.line, ": the mass ", mass.value, " is negative");
    if (mass.value > 0) add_halo(halos, file, units, mass.value, centre);
  }
  return halos;
}

}  // namespace reion::io

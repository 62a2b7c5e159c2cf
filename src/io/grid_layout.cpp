#include "io/grid_layout.hpp"

#include <cstdint>

namespace reion::io {
namespace {

constexpr Index word_bytes = 4;
constexpr Index sizes_bytes = 3 * word_bytes;

/// In floating point, since a damaged header could overflow an integer.
double cell_count(const Shape& shape) {
  return static_cast<double>(shape[0]) * static_cast<double>(shape[1]) *
         static_cast<double>(shape[2]);
}

Index word(BinaryFile& file, Index position, std::endian order) {
  file.seek(position * word_bytes);
  return file.next<std::uint32_t>(order);
}

/// Fortran puts a record's length in bytes on both sides of it. tools21cm puts zeros.
bool starts_with_record(BinaryFile& file) {
  if (file.size() < sizes_bytes + 3 * word_bytes) return false;
  return std::ranges::any_of(std::array{std::endian::little, std::endian::big}, [&](auto order) {
    const Index marker = word(file, 0, order);
    return (marker == sizes_bytes || marker == 0) && word(file, 4, order) == marker;
  });
}

}  // namespace

GridLayout::GridLayout(BinaryFile& file) : has_markers(starts_with_record(file)) {
  const auto sizes = [&](std::endian tried) {
    const Index first = has_markers ? 1 : 0;
    return Shape{word(file, first, tried), word(file, first + 1, tried),
                 word(file, first + 2, tried)};
  };
  // In the wrong byte order, any size below 65536 reads as 65536 or more.
  if (cell_count(sizes(std::endian::big)) < cell_count(sizes(order))) order = std::endian::big;
  shape = sizes(order);
  if (has_markers) marked_bytes = word(file, 5, order);
  held_bytes = file.remaining();
}

bool GridLayout::fits(int bytes_per_cell) const {
  const double needed = cell_count(shape) * bytes_per_cell;
  const auto is_needed = [&](Index bytes) { return needed == static_cast<double>(bytes); };
  if (marked_bytes != 0 && !is_needed(marked_bytes)) return false;
  return is_needed(held_bytes) || (has_markers && is_needed(held_bytes - word_bytes));
}

int GridLayout::value_bytes(std::string_view name, int components) const {
  require(cell_count(shape) > 0, name, " has no cells: its header says ", to_string(shape));
  for (const int bytes : {4, 8}) {
    if (fits(bytes * components)) return bytes;
  }
  const double least =
      std::max(cell_count(shape) * 4 * components, static_cast<double>(marked_bytes));
  fail(name, static_cast<double>(held_bytes) < least ? " is cut short" : " has the wrong length",
       ": its header says ", to_string(shape), " cells, of ", 4 * components, " or ",
       8 * components, " bytes each",
       marked_bytes != 0 ? join(", in a record of ", marked_bytes, " bytes") : "", ", but ",
       held_bytes, " bytes follow");
}

}  // namespace reion::io

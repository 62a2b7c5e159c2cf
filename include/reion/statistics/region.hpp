#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/memory.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

enum class Side : std::uint8_t { at_or_above, at_or_below };

/// Chooses cells by their value. It is rounded to the field's precision first, so 0.2 equals 0.2f.
struct Threshold {
  double value = 0.5;
  Side side = Side::at_or_above;
};

/// "value >= 0.5"
[[nodiscard]] inline std::string to_string(const Threshold& threshold) {
  return join("value ", threshold.side == Side::at_or_above ? ">= " : "<= ", threshold.value);
}

/// The cells of a box that pass a threshold, at one bit each. It may be empty, or the whole box.
/// It lies in the host's memory, whichever workspace chose it, and may be used with any other.
class Region {
 public:
  using Word = std::uint32_t;
  static constexpr int word_bits = 32;

  /// Refuses a field that holds a NaN or an infinity, naming the cell.
  template <StridedArray Array>
  Region(const Array& field, const Box& box, const Threshold& threshold, Workspace& workspace)
      : box_(box), threshold_(threshold) {
    select<ValueOf<Array>>(field, workspace);
  }

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const Threshold& threshold() const { return threshold_; }

  /// How many cells it holds.
  [[nodiscard]] Index cells() const { return cells_before_.back(); }
  [[nodiscard]] double volume_fraction() const {
    return static_cast<double>(cells()) / static_cast<double>(box_.size());
  }

  [[nodiscard]] bool contains(Index i, Index j, Index k) const {
    return ((row(i, j)[k / word_bits] >> (k % word_bits)) & 1U) != 0;
  }

  /// The bits along the last axis, lowest first and padded with zeros. Rows follow in C order.
  [[nodiscard]] const Word* row(Index i, Index j) const {
    return words_.data() + (i * box_.cells[1] + j) * words_per_row();
  }
  [[nodiscard]] Index words_per_row() const { return (box_.cells[2] + word_bits - 1) / word_bits; }

  /// How many of its cells come before each row, and then their total.
  [[nodiscard]] std::span<const Index> cells_before_rows() const { return cells_before_; }

 private:
  template <Real T>
  void select(View<const T> field, Workspace& workspace);

  Box box_;
  Threshold threshold_;
  std::vector<Word, Allocator<Word>> words_;
  std::vector<Index> cells_before_;
};

}  // namespace reion

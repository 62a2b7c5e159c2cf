#pragma once

/// What a file says of itself, short of its cells.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reion/core/types.hpp"

namespace reion::io {

/// Whether an array of two dimensions is read, as a field whose last axis has one cell.
enum class Maps : std::uint8_t { refused, accepted };

/// An array as it is stored.
struct ArrayHeader {
  std::vector<Index> shape;
  std::string type;  ///< As NumPy names it: "float32", "uint8".

  /// Whether it holds floats wider than 32 bits.
  [[nodiscard]] bool is_double() const;

  /// The shape of the field that it makes. `name` stands for the array in a refusal.
  [[nodiscard]] Shape field_shape(std::string_view name, Maps maps) const;

  /// "(64, 64, 128)"
  [[nodiscard]] std::string shape_text() const;
};

enum class Quantity : std::uint8_t {
  unknown,
  neutral_fraction,
  ionized_fraction,
  brightness,  ///< In mK.
  density,     ///< The overdensity δ.
};

/// "neutral fraction"
[[nodiscard]] std::string_view name_of(Quantity quantity);

using Attribute = std::variant<std::string, double, std::int64_t, std::uint64_t>;
using Attributes = std::map<std::string, Attribute>;

/// Whatever the file does not say is left empty.
struct Description {
  std::string format;               ///< "reion", "21cmFAST 4", "CubeP3M density", "NumPy".
  std::vector<std::string> fields;  ///< The names that may follow the file's, after a colon.

  /// The named or main field. It has no name in a file that is one array. If there are several and
  /// none is the main one, `array` is empty too.
  std::string field;
  ArrayHeader array;
  Quantity quantity = Quantity::unknown;
  std::optional<std::array<double, 3>> length_mpc;
  std::optional<double> redshift;       ///< Of a box, and never of a lightcone.
  std::vector<double> slice_redshifts;  ///< Of a lightcone, along its last axis.

  /// Of reion's own files.
  std::optional<int> format_version;
  Attributes attributes;
};

}  // namespace reion::io

#pragma once

/// What the words in a table of bands mean.

#include <string>
#include <string_view>
#include <vector>

#include "reion/io/band_table.hpp"

namespace reion::io {

enum class BandRole : std::uint8_t {
  k,
  k_centre,  ///< Stands in for a missing k.
  k_low,
  k_high,
  delta2,
  error,  ///< Without saying of what.
  delta2_error,
  limit,
  other_power,  ///< P(k) or Δ.
  redshift,
  chunk,
  modes,
  doubtful,    ///< A variant of Δ², of its error or of an edge.
  like_error,  ///< Doubtful if the table has no error.
  like_limit,  ///< Doubtful if the table has no flag.
  unknown,
};

struct BandName {
  BandRole role = BandRole::unknown;
  std::optional<WavenumberUnit> unit;
  bool wrong_unit = false;

  [[nodiscard]] bool is_wavenumber() const { return role <= BandRole::k_high; }
  [[nodiscard]] bool is_known() const { return role <= BandRole::modes; }
};

/// Case, spacing, brackets and LaTeX do not matter.
[[nodiscard]] BandName describe_name(const std::string& name);

/// The quantities to which a line gives a unit, as in "k is in units of h/Mpc", with their words.
[[nodiscard]] std::vector<std::pair<std::string, BandName>> stated_units(const std::string& line);

/// A header's names, each with its unit even where spaces separate them.
[[nodiscard]] std::vector<std::string> split_names(std::string header);

/// The cells of a row of units, or none if it is another kind of line.
[[nodiscard]] std::vector<std::string> split_units(const std::string& line);

/// Whether a word belongs to a sentence, and cannot be a column's name.
[[nodiscard]] bool is_prose(const std::string& word);

void replace_all(std::string& text, std::string_view from, std::string_view to);

}  // namespace reion::io

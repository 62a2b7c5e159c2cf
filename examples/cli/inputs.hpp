#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/pipeline/configuration.hpp"

namespace reion::cli {

/// The configuration, with the overrides applied. Keys that it lacks are taken from `fallback`.
[[nodiscard]] Json read_overridden(const ModelArguments& arguments,
                                   const Json& fallback = Json::object());
[[nodiscard]] Configuration read_configuration(const ModelArguments& arguments,
                                               const Json& fallback = Json::object());

/// A field's file. What the user says of the field takes the place of what the file does.
class Input {
 public:
  explicit Input(const FieldArguments& arguments);

  [[nodiscard]] const io::Description& about() const { return about_; }
  [[nodiscard]] bool is_map() const { return about_.array.shape.size() == 2; }
  [[nodiscard]] Box box(io::Maps maps = io::Maps::refused) const;

  /// One for a box, or one for each slice of a lightcone.
  [[nodiscard]] std::vector<double> redshifts(const Cosmology& cosmology) const;

  /// A root attribute of one of reion's own files; empty if there is none.
  [[nodiscard]] std::string attribute(const std::string& name) const;
  /// A configuration that holds only the cosmology which made the file, if it says.
  [[nodiscard]] Json own_cosmology() const;
  /// The same with the box's lengths and the redshift.
  [[nodiscard]] Json own_setting() const;

 private:
  FieldArguments arguments_;
  io::Description about_;
};

/// Refuses a field whose file says that it holds something other than `wanted`.
void require_quantity(const std::string& field, io::Quantity wanted);

}  // namespace reion::cli

#include "cli/inputs.hpp"

#include "reion/signal/lightcone_geometry.hpp"

namespace reion::cli {

Json read_overridden(const ModelArguments& arguments, const Json& fallback) {
  const Json given = arguments.configuration ? read_json(*arguments.configuration) : Json::object();
  Json json = fallback;
  if (given.contains("lightcone")) json.erase("redshift");
  json.merge_patch(given);
  for (const std::string& assignment : arguments.overrides)
    override_configuration(json, assignment);
  return json;
}

Configuration read_configuration(const ModelArguments& arguments, const Json& fallback) {
  return Configuration(read_overridden(arguments, fallback));
}

Input::Input(const FieldArguments& arguments)
    : arguments_(arguments), about_(io::describe(arguments.field)) {
  // With no main field, this names the fields to choose from.
  if (about_.array.type.empty()) std::ignore = io::read_field<float>(arguments.field);
}

Box Input::box(io::Maps maps) const {
  Box box{.cells = about_.array.field_shape(arguments_.field, maps)};
  const std::vector<double>& sides = arguments_.box_mpc;
  if (sides.empty()) {
    require(about_.length_mpc.has_value(), arguments_.field,
            " does not say how large its box is: give --box-mpc");
    box.length_mpc = *about_.length_mpc;
  } else {
    require(sides.size() == 1 || sides.size() == about_.array.shape.size(), "--box-mpc has ",
            sides.size(), " lengths, but takes ", is_map() ? "one or two" : "one or three");
    for (std::size_t axis = 0; axis < 3; ++axis) box.length_mpc[axis] = sides[axis % sides.size()];
  }
  require(box.size() > 0, arguments_.field, " has no cells");
  box.validate();
  return box;
}

std::vector<double> Input::redshifts(const Cosmology& cosmology) const {
  if (arguments_.redshift) return {*arguments_.redshift};
  if (arguments_.z_min) {
    const int axis = arguments_.line_of_sight;
    return slice_redshifts(cosmology, *arguments_.z_min, box().cell_mpc(axis), box().cells[axis]);
  }
  if (about_.redshift) return {*about_.redshift};
  require(!about_.slice_redshifts.empty(), arguments_.field,
          " does not say its redshift: give --redshift for a box, or --z-min for a lightcone");
  require(arguments_.line_of_sight == 2, arguments_.field, " is a lightcone along axis 2");
  return about_.slice_redshifts;
}

std::string Input::attribute(const std::string& name) const {
  const auto entry = about_.attributes.find(name);
  const auto* text =
      entry == about_.attributes.end() ? nullptr : std::get_if<std::string>(&entry->second);
  return text != nullptr ? *text : "";
}

Json Input::own_cosmology() const {
  const std::string text = attribute("configuration");
  const Json stored =
      text.empty() ? Json() : parse_json(text, arguments_.field + "'s configuration");
  if (!stored.contains("cosmology") || !stored["cosmology"].is_object()) return Json::object();
  Json cosmology = stored["cosmology"];
  // The table's file may be gone, and distances do not need it.
  cosmology.erase("power_table");
  return {{"cosmology", cosmology}};
}

Json Input::own_setting() const {
  Json setting = own_cosmology();
  if (about_.length_mpc) setting["box"]["length_mpc"] = *about_.length_mpc;
  if (about_.redshift) setting["redshift"] = *about_.redshift;
  return setting;
}

void require_quantity(const std::string& field, io::Quantity wanted) {
  const io::Quantity held = io::describe(field).quantity;
  require(held == wanted || held == io::Quantity::unknown, field, " holds the ", io::name_of(held),
          ", but the ", io::name_of(wanted),
          " is needed: name a field as FILE:FIELD (reion info lists them)");
}

}  // namespace reion::cli

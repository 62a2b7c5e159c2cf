#include "reion/pipeline/configuration.hpp"

#include <algorithm>

#include "reion/io/text_table.hpp"

namespace reion {
namespace {

PowerTable read_power_table(Section& section, double h) {
  std::string file;
  PowerTable table;
  section.read("file", file);
  // Boltzmann codes write h units and we use none, so neither is a safe default.
  const bool has_units = section.has("units");
  const double length_mpc = section.choose<double>("units", {{"mpc", 1}, {"mpc_per_h", 1 / h}});
  section.read("rescale_to_sigma_8", table.rescale_to_sigma_8);
  section.refuse_unknown_keys();
  require(!file.empty() && has_units,
          R"(cosmology.power_table needs a "file", and "units" of "mpc" or "mpc_per_h")");

  const auto columns = io::read_curve(file, "k and P(k)");
  for (const double k : columns[0]) table.k_per_mpc.push_back(k / length_mpc);
  for (const double power : columns[1]) table.power_mpc3.push_back(power * std::pow(length_mpc, 3));
  return table;
}

Cosmology read_cosmology(const Json& json, Json& resolved) {
  Section root(json, resolved);
  CosmologyParameters parameters;
  std::optional<PowerTable> table;
  root.within("cosmology", [&](Section& section) {
    section.read("h", parameters.h);
    section.read("omega_m", parameters.omega_m);
    section.read("omega_b", parameters.omega_b);
    section.read("sigma_8", parameters.sigma_8);
    section.read("n_s", parameters.n_s);
    if (section.has("power_table")) {
      section.within("power_table",
                     [&](Section& inner) { table = read_power_table(inner, parameters.h); });
    }
  });
  return Cosmology(parameters, table);
}

}  // namespace

Configuration::Configuration(const Json& json, const Registry& registry, const Configuration* like)
    : cosmology(like != nullptr ? like->cosmology : read_cosmology(json, resolved)) {
  Json universe = (like != nullptr ? like : this)->resolved.at("cosmology");
  Section root(json, resolved);
  std::ignore = root.take("cosmology");
  resolved["cosmology"] = std::move(universe);
  root.within("box", [&](Section& section) {
    section.read("cells", box.cells);
    section.read("length_mpc", box.length_mpc);
  });
  root.read("seed", seed);
  if (root.has("precision")) double_precision = root.choose("precision", {"float", "double"}) == 1;
  root.within("density", [&](Section& section) {
    section.read("order", density.order);
    section.read("refinement", density.refinement);
    if (section.has("linear_field")) section.read("linear_field", linear_field);
  });
  const std::vector<std::string> treatments(redshift_space_names.begin(),
                                            redshift_space_names.end());
  redshift_space = static_cast<RedshiftSpace>(root.choose("redshift_space", treatments));
  spin_temperature = root.choose<SpinTemperature>(
      "spin_temperature",
      {{"saturated", SpinTemperature::saturated}, {"gas", SpinTemperature::gas}});
  if (const bool coeval = root.has("redshift"); root.has("lightcone")) {
    require(!coeval,
            R"(the configuration has both "redshift" and "lightcone", but can have only one)");
    root.within("lightcone", [&](Section& section) {
      LightconeOptions& options = lightcone.emplace();
      section.read("z_min", options.z_min);
      section.read("z_max", options.z_max);
      section.read("step", options.step);
      section.read("whole_boxes", options.whole_boxes);
      section.read("times_from_lightcone", options.times_from_lightcone);
      options.redshift_space = redshift_space;
      options.spin_temperature = spin_temperature;
    });
  } else {
    root.read("redshift", redshift);
  }
  model = registry.models.read(root, "model", "excursion_set", registry);
  root.within("telescope", [&](Section& section) { telescope = read_telescope(section); });
  root.refuse_unknown_keys();

  require(
      !lightcone || !resolved["model"].contains("ionized_fraction"),
      "model.ionized_fraction would hold at every redshift of the lightcone: find the amplitude ",
      "in one box, and scale the sources by it");
  box.validate();
  density.validate();
  require_redshift("redshift", redshift);
}

void Configuration::set_cells(const Shape& cells) {
  box.cells = cells;
  box.validate();
  resolved["box"]["cells"] = cells;
}

void Configuration::set_linear_cells(Shape points) {
  for (Index& side : points) side /= density.refinement;
  set_cells(points);
}

void Configuration::keep_every_field(bool keep) {
  if (lightcone) lightcone->keep_neutral_fraction = lightcone->keep_density = keep;
  keep_gas_temperature = keep;
}

void override_configuration(Json& json, std::string_view assignment) {
  set_value(json, assignment);
  if (assignment.ends_with("=null")) return;
  if (assignment.starts_with("redshift=")) json.erase("lightcone");
  if (assignment.starts_with("lightcone=") || assignment.starts_with("lightcone."))
    json.erase("redshift");
}

}  // namespace reion

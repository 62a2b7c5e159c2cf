#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reion/density/initial_conditions.hpp"
#include "reion/pipeline/registry.hpp"
#include "reion/pipeline/telescope.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"

namespace reion {

/// Everything that defines a simulation, read from JSON and checked.
struct Configuration {
  /// The same configuration with every default written out.
  Json resolved;
  Cosmology cosmology;
  Box box;
  std::uint64_t seed = 1;
  /// Empty if the configuration leaves it to the input.
  std::optional<bool> double_precision;
  LagrangianOptions density;
  /// The name of a linear density field that replaces the seed; empty for none.
  std::string linear_field;
  /// Of a coeval box, unless there is a lightcone.
  double redshift = 8;
  std::optional<LightconeOptions> lightcone;
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  SpinTemperature spin_temperature = SpinTemperature::saturated;
  /// Whether a box keeps the gas temperature of a model that has one. It is no key of the JSON.
  bool keep_gas_temperature = false;
  Model model;
  TelescopeSettings telescope;

  /// An unknown key is an error that suggests the nearest known one. The cosmology of `like`, if
  /// any, takes the place of the JSON's, and saves making its tables again.
  explicit Configuration(const Json& json, const Registry& registry = Registry::built_in(),
                         const Configuration* like = nullptr);

  [[nodiscard]] CoevalOptions coeval_options() const {
    return {.redshift = redshift,
            .redshift_space = redshift_space,
            .spin_temperature = spin_temperature,
            .gas_temperature = keep_gas_temperature};
  }

  /// Takes the shape of a user's field in place of `box.cells`.
  void set_cells(const Shape& cells);
  /// The same for a linear field, which has `density.refinement` points per cell and axis.
  void set_linear_cells(Shape points);
  /// Whether a lightcone keeps its density and neutral fraction, and a box its gas temperature.
  void keep_every_field(bool keep);
};

/// Applies "dotted.key=value" to a configuration. Setting its redshift removes its lightcone, and
/// the reverse.
void override_configuration(Json& json, std::string_view assignment);

}  // namespace reion

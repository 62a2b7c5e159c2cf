/// `reion simulate` and `reion ionize`.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/inputs.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "reion/io/halo_table.hpp"

namespace reion::cli {
namespace {

/// The configuration's precision, or else that of the input `field`, if there is one.
bool settle_precision(Configuration& configuration, const std::string& field) {
  const bool wide =
      configuration.double_precision.value_or(!field.empty() && io::field_is_double(field));
  configuration.resolved["precision"] = wide ? "double" : "float";
  return wide;
}

template <Real T>
std::optional<Field<T>> read_if_named(const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(io::read_field<T>(name));
}

template <Real T>
Report simulate_in(Configuration& configuration, const Outputs& outputs, Workspace& workspace) {
  const std::optional<Field<T>> linear = read_if_named<T>(configuration.linear_field);
  if (linear) configuration.set_linear_cells(View<const T>(*linear).shape());
  if (configuration.lightcone) configuration.lightcone->progress = progress_bar("lightcone");
  configuration.keep_every_field(outputs.want_every_product());
  Report report;
  std::visit([&](const auto& product) { outputs.write(product, configuration.resolved, report); },
             simulate<T>(configuration, workspace, linear));
  return report;
}

template <Real T>
Report ionize_in(Configuration& configuration, const std::string& density_name,
                 const IonizeArguments& arguments, const Outputs& outputs, Workspace& workspace) {
  const AnyModel<T>& model = configuration.model.in_precision<T>();
  Field<T> density;
  if (density_name.empty()) {
    require_memory("a box of " + to_string(configuration.box.cells) + " cells",
                   coeval_bytes<T>(model, configuration.box));
    density = make_field<T>(configuration.box.cells);
    density.fill(0);
  } else {
    require_quantity(density_name, io::Quantity::density);
    density = io::read_field<T>(density_name);
    configuration.set_cells(View<const T>(density).shape());
  }
  const std::optional<Field<T>> speeds = read_if_named<T>(arguments.velocity);
  Companions<T> companions{.seed = configuration.seed};
  if (speeds) companions.velocity = {*speeds, arguments.velocity_unit};
  if (!arguments.halos.empty()) {
    const auto units =
        io::HaloUnits::parse(arguments.halo_units, configuration.cosmology.parameters().h);
    companions.halos.emplace(configuration.box, io::read_halo_table(arguments.halos, units));
  }

  Report report;
  if (model.reionization_redshift && model.density_redshift != configuration.redshift) {
    report.add_note(fmt::format(
        "the model expects the density at z_mean = {:g}, but was given the one at z = {:g}",
        model.density_redshift, configuration.redshift));
  }
  CoevalOptions options = configuration.coeval_options();
  options.brightness = options.gas_temperature = outputs.want_every_product();
  Coeval<T> coeval = ionize_density<T>(model, configuration.cosmology, configuration.box, density,
                                       options, workspace, companions);
  coeval.density = std::move(density);
  outputs.write(coeval, configuration.resolved, report);
  return report;
}

}  // namespace

Report run_simulate(const ModelArguments& arguments, Workspace& workspace) {
  Configuration configuration = read_configuration(arguments);
  const Outputs outputs(arguments, MainArray::brightness, {configuration.linear_field});
  const auto run = settle_precision(configuration, configuration.linear_field) ? simulate_in<double>
                                                                               : simulate_in<float>;
  return run(configuration, outputs, workspace);
}

Report run_ionize(const IonizeArguments& arguments, Workspace& workspace) {
  require(!arguments.density.empty(), "--density is empty");
  const std::string density = arguments.density == "uniform" ? "" : arguments.density;
  Configuration configuration = read_configuration(
      arguments, density.empty() ? Json::object() : Input({.field = density}).own_setting());
  require(!configuration.lightcone,
          "ionize needs the density's redshift, but the configuration has a lightcone: add --set "
          "redshift=Z");
  const Outputs outputs(arguments, MainArray::neutral_fraction, {density, arguments.velocity},
                        {arguments.halos});
  const auto run = settle_precision(configuration, density) ? ionize_in<double> : ionize_in<float>;
  return run(configuration, density, arguments, outputs, workspace);
}

}  // namespace reion::cli

/// `reion distort` and `reion observe`, which turn one brightness into another.

#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "cli/outputs.hpp"

namespace reion::cli {
namespace {

template <Real T>
io::Brightness<T> read_brightness(const std::string& name, const Input& input,
                                  const Cosmology& cosmology) {
  return {.box = input.box(),
          .redshifts = input.redshifts(cosmology),
          .brightness_mk = io::read_field<T>(name)};
}

template <Real T>
Report distort(const DistortArguments& arguments, const Input& input, Workspace& workspace) {
  const Configuration configuration = read_configuration(arguments, input.own_cosmology());
  const Outputs outputs(arguments, MainArray::brightness, {arguments.field, arguments.velocity});
  require(arguments.line_of_sight == 2 || !arguments.z_min || !outputs.want_every_product(),
          "a lightcone along axis ", arguments.line_of_sight, " can be written only as .npy");
  io::Brightness<T> moved = read_brightness<T>(arguments.field, input, configuration.cosmology);
  const Field<T> velocity = io::read_field<T>(arguments.velocity);
  move_cells(RealSpace(moved.brightness_mk),
             {velocity, arguments.velocity_unit, arguments.line_of_sight}, moved.box,
             configuration.cosmology, moved.redshifts, moved.brightness_mk, workspace);
  moved.redshift_space = name_of(RedshiftSpace::cell_moving);
  Report report;
  outputs.write(moved, {{"cosmology", configuration.resolved["cosmology"]}}, report);
  return report;
}

void add_errors(const ObserveArguments& arguments, const Configuration& configuration, double z,
                const SignalPower& signal, Workspace& workspace, Report& report) {
  SensitivityOptions options = configuration.telescope.sensitivity;
  options.signal = signal;
  options.edges_per_mpc = arguments.edges_per_mpc;
  const Sensitivity errors = sensitivity(configuration.telescope.telescope, configuration.cosmology,
                                         z, options, workspace);
  report.json["redshift"] = z;
  report.text +=
      fmt::format("# 1-sigma errors on delta2 at z = {:g}; infinite where a bin has no modes\n", z);
  report.add_column("k_per_mpc", errors.k_per_mpc);
  report.add_column("thermal_mk2", errors.thermal_mk2);
  if (signal) {
    report.add_column("sample_variance_mk2", errors.sample_variance_mk2);
    report.add_column("total_mk2", errors.total_mk2);
  }
  report.add_column("modes", errors.modes);
}

template <Real T>
Report observe(const ObserveArguments& arguments, const Input& input, Workspace& workspace) {
  const Configuration configuration = read_configuration(arguments, input.own_cosmology());
  const Outputs outputs(arguments, MainArray::brightness, {arguments.field});
  const auto& [telescope, errors, mock] = configuration.telescope;
  io::Brightness<T> seen = read_brightness<T>(arguments.field, input, configuration.cosmology);
  seen.observed = true;
  seen.redshift_space = input.attribute("redshift_space");
  const bool wants_mock = !arguments.output.empty() || !arguments.picture.empty();

  Report report;
  if (seen.redshifts.size() == 1) {
    const PowerSpectrum signal = power_spectrum(seen.brightness_mk, seen.box,
                                                WavenumberBins::logarithmic(seen.box), workspace);
    add_errors(arguments, configuration, seen.redshifts[0],
               interpolate_signal(signal.k_per_mpc, signal.delta2), workspace, report);
    if (!wants_mock) return report;
    observe_box(seen.brightness_mk, seen.box, seen.redshifts[0], telescope, configuration.cosmology,
                mock, workspace);
  } else {
    require(wants_mock, "the mock of a lightcone needs -o or --picture");
    observe_lightcone(seen.brightness_mk, seen.box, seen.redshifts, telescope,
                      configuration.cosmology, mock, workspace);
  }
  outputs.write(seen,
                {{"cosmology", configuration.resolved["cosmology"]},
                 {"telescope", configuration.resolved["telescope"]}},
                report);
  return report;
}

}  // namespace

Report run_distort(const DistortArguments& arguments, Workspace& workspace) {
  const Input input(arguments);
  const std::string treatment = input.attribute("redshift_space");
  require(treatment.empty() || treatment == "none", arguments.field,
          " is in redshift space already, by ", treatment,
          ": simulate it with --set redshift_space=none");
  require(!treatment.empty() || arguments.real_space, arguments.field,
          " does not say whether it holds a velocity-gradient factor, as 21cmFAST's brightness "
          "does by default. "
          "Moving its cells would count that twice: give --real-space if it has none");
  return (input.about().array.is_double() ? distort<double> : distort<float>)(arguments, input,
                                                                              workspace);
}

Report run_observe(const ObserveArguments& arguments, Workspace& workspace) {
  if (arguments.field.empty()) {
    require(arguments.output.empty() && arguments.picture.empty(), "a mock needs a FIELD");
    const Configuration configuration = read_configuration(arguments);
    require(arguments.redshift || !configuration.lightcone,
            "the errors need one redshift: give --redshift");
    Report report;
    add_errors(arguments, configuration, arguments.redshift.value_or(configuration.redshift), {},
               workspace, report);
    return report;
  }
  const Input input(arguments);
  require_quantity(arguments.field, io::Quantity::brightness);
  return (input.about().array.is_double() ? observe<double> : observe<float>)(arguments, input,
                                                                              workspace);
}

}  // namespace reion::cli

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "reion/io/hdf5/products.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::cli {
namespace {

std::array<double, 3> length_mpc(const PowerArguments& arguments) {
  const std::vector<double>& sides = arguments.box_mpc;
  if (sides.size() == 1) return {sides[0], sides[0], sides[0]};
  if (sides.size() == 3) return {sides[0], sides[1], sides[2]};
  require(sides.empty(), "--box-mpc has ", sides.size(), " lengths, but takes one or three");
  if (const io::FieldLocation file = io::locate_field(arguments.field);
      file.format == io::FieldFormat::hdf5) {
    if (const auto stored = io::stored_length_mpc(io::Hdf5Reader(file.path))) return *stored;
  }
  fail(arguments.field, " does not say how large its box is: give --box-mpc");
}

template <Real T>
PowerSpectrum measure(const PowerArguments& arguments, Workspace& workspace) {
  Box box{.length_mpc = length_mpc(arguments)};
  const Field<T> field = io::read_field<T>(arguments.field);
  box.cells = View<const T>(field).shape();
  const WavenumberBins bins = arguments.edges_per_mpc.empty()
                                  ? WavenumberBins::logarithmic(box, arguments.bins)
                                  : WavenumberBins{arguments.edges_per_mpc};
  return arguments.cross.empty()
             ? power_spectrum(field, box, bins, workspace)
             : cross_spectrum(field, io::read_field<T>(arguments.cross), box, bins, workspace);
}

}  // namespace

Report run_power(const PowerArguments& arguments, Workspace& workspace) {
  const bool wide = arguments.double_precision || io::field_is_double(arguments.field) ||
                    (!arguments.cross.empty() && io::field_is_double(arguments.cross));
  const PowerSpectrum spectrum = (wide ? measure<double> : measure<float>)(arguments, workspace);
  // JSON writes an empty bin's NaN as null.
  Report report{.json = {{"edges_per_mpc", spectrum.edges_per_mpc},
                         {"k_per_mpc", spectrum.k_per_mpc},
                         {"power", spectrum.power},
                         {"delta2", spectrum.delta2},
                         {"modes", spectrum.modes}},
                .text = fmt::format("# {:>11} {:>13} {:>13} {:>11}\n", "k_per_mpc", "power",
                                    "delta2", "modes")};
  for (std::size_t bin = 0; bin < spectrum.modes.size(); ++bin) {
    report.text += fmt::format("{:13.6g} {:13.6g} {:13.6g} {:11}\n", spectrum.k_per_mpc[bin],
                               spectrum.power[bin], spectrum.delta2[bin], spectrum.modes[bin]);
  }
  return report;
}

}  // namespace reion::cli

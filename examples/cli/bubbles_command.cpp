#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/spherical_average.hpp"

namespace reion::cli {
namespace {

/// A file that is named alone and holds a neutral fraction stands for that field.
FieldArguments choose_field(FieldArguments arguments) {
  const io::Description about = io::describe(arguments.field);
  if (about.fields.size() < 2 || !std::filesystem::exists(arguments.field)) return arguments;
  for (const std::string& field : about.fields) {
    const io::Description candidate = io::describe(arguments.field + ':' + field);
    if (candidate.quantity == io::Quantity::neutral_fraction && candidate.array.shape.size() == 3) {
      arguments.field += ':' + field;
      break;
    }
  }
  return arguments;
}

void add_rays(const BubbleSizes& sizes, Report& report) {
  const LogNormalFit fit = fit_lognormal(sizes);
  report.json.update({{"mean_r_mpc", sizes.mean_r_mpc},
                      {"rays", sizes.rays},
                      {"periodic", sizes.periodic},
                      {"capped_fraction", sizes.capped_fraction},
                      {"lognormal",
                       {{"a", fit.curve.a},
                        {"mu", fit.curve.mu},
                        {"sigma", fit.curve.sigma},
                        {"converged", fit.converged}}}});
  report.text += fmt::format(
      "# mean_r_mpc {:.4g}; {:.3g}% of {} rays outran the box\n# log-normal fit: a {:.4g}, mu "
      "{:.4g}, sigma {:.4g}{}\n",
      sizes.mean_r_mpc, 100 * sizes.capped_fraction, sizes.rays, fit.curve.a, fit.curve.mu,
      fit.curve.sigma, fit.converged ? "" : " (did not converge)");
  report.add_column("r_mpc", sizes.r_mpc);
  report.add_column("r_dp_dr", sizes.r_dp_dr);
}

void add_groups(const BubbleVolumes& volumes, Report& report) {
  report.json["largest_fraction"] = volumes.largest_fraction;
  report.text += fmt::format("# {} groups; the largest holds {:.3g}% of the region\n",
                             volumes.cells.size(), 100 * volumes.largest_fraction);
  report.add_column("volume_mpc3", volumes.volume_mpc3);
  report.add_column("cells", volumes.cells);
}

void add_spheres(const SphereSizes& sizes, Report& report) {
  report.json.update(
      {{"mean_r_mpc", sizes.mean_r_mpc}, {"centre_fraction", sizes.volume_fraction}});
  report.text += fmt::format(
      "# mean_r_mpc {:.4g}, over the {:.3g}% of cells that are the centre of a sphere\n",
      sizes.mean_r_mpc, 100 * sizes.volume_fraction);
  report.add_column("r_mpc", sizes.r_mpc);
  report.add_column("fraction", sizes.fraction);
}

template <Real T>
Report measure_bubbles(const BubbleArguments& arguments, const std::string& name,
                       const Input& input, Workspace& workspace) {
  const Box box = input.box();
  Field<T> field = io::read_field<T>(name);
  const io::Quantity quantity = input.about().quantity;
  if (quantity == io::Quantity::neutral_fraction) {
    for (T& cell : std::span(field.data(), field.size())) cell = 1 - cell;
  }
  const Threshold threshold{.value = arguments.threshold.value_or(0.5),
                            .side = arguments.below ? Side::at_or_below : Side::at_or_above};
  const Region region(field, box, threshold, workspace);

  const bool is_gas =
      quantity == io::Quantity::neutral_fraction || quantity == io::Quantity::ionized_fraction;
  const std::string cells = (is_gas ? "ionized fraction, " : "") + to_string(threshold);
  const bool periodic = arguments.periodic.value_or(input.about().slice_redshifts.empty());
  Report report{.json = {{"field", name},
                         {"region", cells},
                         {"volume_fraction", region.volume_fraction()},
                         {"periodic", periodic}},
                .text = fmt::format("# region: {}, which is {:.4g}% of the volume\n", cells,
                                    100 * region.volume_fraction())};
  if (arguments.method == BubbleMethod::mean_free_path) {
    MeanFreePathOptions options = arguments.rays;
    options.periodic = periodic;
    add_rays(mean_free_path(region, options, workspace), report);
  } else if (arguments.method == BubbleMethod::friends_of_friends) {
    add_groups(friends_of_friends(region, {.periodic = periodic}, workspace), report);
  } else if (arguments.threshold || arguments.below) {
    add_spheres(spherical_average(region, {.periodic = periodic}, workspace), report);
  } else {
    add_spheres(spherical_average(field, box, {.periodic = periodic}, workspace), report);
  }
  return report;
}

}  // namespace

Report run_bubbles(const BubbleArguments& arguments, Workspace& workspace) {
  const FieldArguments chosen = choose_field(arguments);
  const Input input(chosen);
  return (input.about().array.is_double()
              ? measure_bubbles<double>
              : measure_bubbles<float>)(arguments, chosen.field, input, workspace);
}

}  // namespace reion::cli

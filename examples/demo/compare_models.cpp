#include <fmt/format.h>

#include <vector>

#include "demo/demo.hpp"
#include "picture/panels.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/radiative_transfer.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/telescope/mock.hpp"

namespace reion::demo {
namespace {

/// The mean free path in the ionized gas of a box.
double bubble_size_mpc(const AnyModel<float>& model, const InitialConditions<float>& initial,
                       double z, Workspace& workspace) {
  const auto coeval =
      simulate_coeval(model, initial, {.redshift = z, .brightness = false}, workspace);
  const Region ionized(coeval.neutral_fraction, coeval.box, {.side = Side::at_or_below}, workspace);
  return mean_free_path(ionized, {.rays = 1'000'000}, workspace).mean_r_mpc;
}

/// A slice of what SKA1-Low sees, once the foregrounds are subtracted.
Field<float> through_ska(Lightcone<float> cone, const Cosmology& cosmology, Workspace& workspace) {
  observe_lightcone(cone.brightness_mk, cone.box, cone.geometry.slice_redshift, Telescope{},
                    cosmology, {.remove_wedge = false, .beam_baseline_m = 700}, workspace);
  return picture::first_plane(cone.brightness_mk, 0);
}

}  // namespace

void compare_models(const std::filesystem::path& picture, Workspace& workspace) {
  const std::array<AnyModel<float>, 5> models{
      ExcursionSet<>{},
      ExcursionSet<>{.sources = {.f_star10 = 0.04}, .flagging = Flagging::full_sphere},
      ExcursionSet<ConstantZeta>{}, Zreion{.z_mean = 8.2},
      RadiativeTransfer{.sources = StellarHalos{.zeta = 0.2}}};
  const InitialConditions<float> initial(Cosmology{}, Box::cube(128, 400), 1, workspace);

  fmt::print("Five models on one density field: 400 Mpc, 128^3 cells, z = 6 to 13\n\n");
  fmt::print("  {:18} {:>8} {:>8} {:>8}  {}\n", "model", "midpoint", "duration", "seconds",
             "mean bubble at midpoint");
  std::array<Field<float>, models.size()> slices;
  std::vector<picture::Panel> panels;
  Field<float> observed;
  std::vector<double> redshifts;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Stopwatch clock;
    const Lightcone<float> cone =
        simulate_lightcone(models[i], initial, {.z_min = 6, .z_max = 13}, workspace);
    const double midpoint = cone.history.milestones().z50.value();
    const double duration = cone.history.milestones().delta_z().value();
    fmt::print("  {:18} {:8.2f} {:8.2f} {:8.2f}", model_names[i], midpoint, duration,
               clock.seconds());
    fmt::print("  {:.1f} Mpc\n", bubble_size_mpc(models[i], initial, midpoint, workspace));

    slices[i] = picture::first_plane(cone.brightness_mk, 0);
    panels.push_back({.slice = slices[i],
                      .title = fmt::format("{}: midpoint {:.1f}, duration {:.1f}", model_names[i],
                                           midpoint, duration),
                      .low = 0,
                      .high = 40,
                      .units = "mK"});
    if (i == 0) {
      observed = through_ska(cone, initial.cosmology(), workspace);
      redshifts = cone.geometry.slice_redshift;
    }
  }
  panels.push_back({.slice = observed,
                    .title = "The first, through the beam and noise of SKA1-Low in 1080 hours",
                    .low = -12,
                    .high = 12,
                    .units = "mK"});
  picture::add_redshift_ticks(panels.back(), redshifts);
  picture::write_png(picture, panels);
}

}  // namespace reion::demo

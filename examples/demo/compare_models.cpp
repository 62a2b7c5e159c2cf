#include <fmt/format.h>

#include <vector>

#include "demo/demo.hpp"
#include "picture/panels.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"

namespace reion::demo {

void compare_models(const std::filesystem::path& picture, Workspace& workspace) {
  const std::array<AnyModel<float>, 4> models{
      ExcursionSet<>{},
      ExcursionSet<>{.sources = {.f_star10 = 0.04}, .flagging = Flagging::full_sphere},
      ExcursionSet<ConstantZeta>{}, Zreion{.z_mean = 8.2}};
  const InitialConditions<float> initial(Cosmology{}, Box::cube(128, 400), 1, workspace);

  fmt::print("Four models on one density field: 400 Mpc, 128^3 cells, z = 6 to 13\n\n");
  fmt::print("  {:14} {:>8} {:>8} {:>8}\n", "model", "midpoint", "duration", "seconds");
  std::array<Field<float>, 4> slices;
  std::vector<picture::Panel> panels;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Stopwatch clock;
    const Lightcone<float> cone =
        simulate_lightcone(models[i], initial, {.z_min = 6, .z_max = 13}, workspace);
    const double midpoint = cone.history.milestones().z50.value();
    const double duration = cone.history.milestones().delta_z().value();
    fmt::print("  {:14} {:8.2f} {:8.2f} {:8.2f}\n", model_names[i], midpoint, duration,
               clock.seconds());

    slices[i] = picture::first_plane(cone.brightness_mk, 0);
    panels.push_back({.slice = slices[i],
                      .title = fmt::format("{}: midpoint {:.1f}, duration {:.1f}", model_names[i],
                                           midpoint, duration),
                      .low = 0,
                      .high = 40,
                      .units = "mK"});
    if (i + 1 == models.size()) picture::add_redshift_ticks(panels.back(), cone.geometry);
  }
  picture::write_png(picture, panels);
}

}  // namespace reion::demo

/// The default lightcone against the one built from whole boxes.

#include <catch2/generators/catch_generators_range.hpp>

#include "demo/priors.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/signal/lightcone.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

/// Returns how many whole boxes the default lightcone needed.
Index check_against_whole_boxes(const AnyModel<float>& model, const Box& box, std::uint64_t seed,
                                LightconeOptions options = {}) {
  Workspace workspace;
  const InitialConditions<float> initial(Cosmology{}, box, seed, workspace);
  options.keep_neutral_fraction = true;
  const auto fast = simulate_lightcone(model, initial, options, workspace);
  options.whole_boxes = true;
  const auto whole = simulate_lightcone(model, initial, options, workspace);

  CHECK(difference(fast.neutral_fraction.value(), whole.neutral_fraction.value()).flags < 1e-3);
  CHECK(difference(fast.brightness_mk, whole.brightness_mk).flags < 1e-3);
  CHECK(fast.history.milestones().named() == whole.history.milestones().named());
  for (Index node = 0; node < whole.geometry.nodes(); ++node) {
    // A small box's history is rough from node to node, by about 1/√cells.
    CHECK_THAT(fast.history.mean_x_hi[node],
               WithinAbs(whole.history.mean_x_hi[node],
                         2e-3 + 2.5 / std::sqrt(static_cast<double>(box.size()))));
  }
  return fast.whole_boxes;
}

/// Sources that switch off between two redshifts, and change their threshold abruptly.
struct Interrupted : ConstantZeta {
  [[nodiscard]] static double zeta(double z) { return z > 7 && z < 7.6 ? 3 : 60; }
  [[nodiscard]] static double min_mass_msun(const Cosmology& /*cosmology*/, double z) {
    return z > 10 ? 1e8 : 1e9;
  }
};

}  // namespace

TEST_CASE("Across the priors, shortcuts change few flags and no milestone", "[slow]") {
  const int draw = GENERATE(range(0, 36));
  CAPTURE(draw);
  RandomStream random(2, draw);
  const auto filter = draw % 5 == 4 ? Smoothing::top_hat : Smoothing::sharp_k;
  const std::array<AnyModel<float>, 3> models{
      ExcursionSet<>{.sources = demo::draw_mass_dependent(random), .filter = filter},
      ExcursionSet<>{.sources = demo::draw_mass_dependent(random, 0.01),
                     .flagging = Flagging::full_sphere,
                     .filter = filter},
      ExcursionSet<ConstantZeta>{.sources = demo::draw_constant(random), .filter = filter}};
  const Box box = draw % 4 == 3 ? Box::cube(48, 96)
                                : coarse_box(draw % 4 == 2 ? Shape{45, 37, 90} : Shape{64, 64, 64});
  CHECK(check_against_whole_boxes(models[draw % 3], box, draw) <= 23);
}

TEST_CASE("Shortcuts hold for unusual sources and ranges") {
  const Box box = coarse_box({20, 18, 40});
  check_against_whole_boxes(ExcursionSet<Interrupted>{}, box, 1);
  // Wholly ionized throughout; never ionized; and a lightcone that starts before any source.
  CHECK(check_against_whole_boxes(ExcursionSet<>{.sources = {.f_star10 = 1}}, box, 2,
                                  {.z_max = 8}) == 1);
  CHECK(check_against_whole_boxes(ExcursionSet<ConstantZeta>{.sources = {.efficiency = 0}}, box, 3,
                                  {.z_max = 7}) == 0);
  check_against_whole_boxes(ExcursionSet<>{}, box, 4, {.z_min = 5, .z_max = 35, .step = 1.08});
  // Radii drop off the ladder as the lightest halo grows.
  check_against_whole_boxes(ExcursionSet<ConstantZeta>{.sources = {250, 1e6}, .max_radius_mpc = 4},
                            Box::cube(20, 20), 5, {.z_max = 9});
}

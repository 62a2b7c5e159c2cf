#include <hwy/targets.h>

#include "reion/ionization/excursion_set.hpp"
#include "reion/signal/lightcone.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

TEMPLATE_TEST_CASE("Every build of the kernels gives the same lightcone, to rounding", "", float,
                   double) {
  const auto run_without = [](std::int64_t targets) {
    hwy::DisableTargets(targets);
    Workspace workspace(2);
    const InitialConditions<TestType> initial(Cosmology{}, Box{{21, 18, 70}, {40, 36, 150}}, 3,
                                              workspace);
    auto cone = simulate_lightcone(ExcursionSet<>{.flagging = Flagging::full_sphere}, initial,
                                   {.z_min = 8, .z_max = 11, .step = 1.03}, workspace);
    hwy::DisableTargets(0);
    return cone.brightness_mk;
  };
  const auto best = run_without(0);
  // Better targets have lower bits.
  for (const std::int64_t worst_disabled : {HWY_AVX3, HWY_AVX2}) {
    const Difference error = difference(run_without(2 * worst_disabled - 1), best);
    CHECK(error.flags < tolerance<TestType>(1e-3, 1e-9));
    CHECK(error.rms < tolerance<TestType>(0.3, 1e-9));
  }
}

/// One seed must give the same universe on a GPU as on the CPU.

#include "reion/core/grid.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

/// A user's sources, with no CUDA in them.
struct Fading : ConstantZeta {
  [[nodiscard]] static double weight(double mass_msun, double z) {
    return z / 8 / (1 + mass_msun / 1e11);
  }
};

template <Real T>
AnyModel<T> each_model() {
  return std::array<AnyModel<T>, 5>{ExcursionSet<>{},
                                    ExcursionSet<>{.flagging = Flagging::full_sphere},
                                    ExcursionSet<ConstantZeta>{.filter = Smoothing::top_hat},
                                    ExcursionSet<Fading>{}, Zreion{}}[GENERATE(0, 1, 2, 3, 4)];
}

template <Real T>
void check_same_universe(const AnyModel<T>& model, const Box& box,
                         const LagrangianOptions& options = {}) {
  Workspace gpu = gpu_workspace();
  Workspace cpu;
  const auto run = [&](Workspace& workspace) {
    const InitialConditions<T> initial(Cosmology{}, box, 7, workspace, options);
    auto coeval = simulate_coeval(model, initial, {.redshift = 8.5}, workspace);
    auto cone = simulate_lightcone(
        model, initial, {.keep_neutral_fraction = true, .keep_density = true}, workspace);
    auto power =
        power_spectrum(coeval.brightness_mk, box, WavenumberBins::linear(box, 5), workspace);
    return std::tuple{std::move(coeval), std::move(cone), std::move(power)};
  };
  const auto [box_expected, cone_expected, power_expected] = run(cpu);
  const auto [box_found, cone_found, power_found] = run(gpu);

  CHECK(difference(box_found.density, box_expected.density).rms < tolerance<T>(1e-5, 1e-9));
  CHECK(difference(box_found.neutral_fraction, box_expected.neutral_fraction).flags < 1e-3);
  CHECK(difference(cone_found.density.value(), cone_expected.density.value()).rms <
        tolerance<T>(1e-5, 1e-9));
  CHECK(difference(cone_found.neutral_fraction.value(), cone_expected.neutral_fraction.value())
            .flags < 1e-3);
  CHECK(difference(cone_found.brightness_mk, cone_expected.brightness_mk).rms <
        tolerance<T>(0.1, 1e-6));
  CHECK_THAT(cone_found.history.milestones().delta_z().value_or(-1),
             WithinAbs(cone_expected.history.milestones().delta_z().value_or(-1), 0.005));
  CHECK(power_found.modes == power_expected.modes);
  for (std::size_t bin = 0; bin < power_found.power.size(); ++bin) {
    CHECK_THAT(power_found.delta2[bin], WithinRel(power_expected.delta2[bin], 0.005));
  }

  const auto [box_again, cone_again, power_again] = run(gpu);
  CHECK(difference(box_again.brightness_mk, box_found.brightness_mk).max == 0);
  CHECK(difference(cone_again.brightness_mk, cone_found.brightness_mk).max == 0);
  CHECK(cone_again.history.mean_x_hi == cone_found.history.mean_x_hi);
  CHECK(power_again.power == power_found.power);
}

}  // namespace

TEMPLATE_TEST_CASE("Every model gives the CPU's universe, and repeats to the bit", "[gpu]", float,
                   double) {
  const Box box = GENERATE(coarse_box({32, 32, 32}), Box{{19, 45, 37}, {70, 160, 150}});
  check_same_universe(each_model<TestType>(), box);
}

TEST_CASE("So do fine grids, small cells and thin boxes", "[gpu]") {
  check_same_universe<double>(ExcursionSet<>{}, coarse_box({12, 10, 14}), {.refinement = 3});
  check_same_universe<double>(ExcursionSet<>{.flagging = Flagging::full_sphere},
                              Box{{18, 20, 16}, {15, 16, 15}}, {.order = 1});
  check_same_universe<double>(ExcursionSet<>{}, coarse_box({1, 80, 40}));
  check_same_universe<double>(Zreion{}, coarse_box({30, 1, 50}));
}

TEST_CASE("So does a full-size box", "[gpu][slow]") {
  check_same_universe<float>(each_model<float>(), Box{});
}

TEST_CASE("Fields of any strides go to the GPU and back", "[gpu]") {
  Workspace workspace = gpu_workspace();
  const auto field = white_noise<float>({7, 9, 11}, 1);
  const View<const float> part = View<const float>(field).sliced(2, 1, 8).permuted({2, 0, 1});
  const ScratchField<float> device({9, 8, 10}, workspace);
  const View<float> there = device.view().sliced(2, 3, 7).permuted({1, 2, 0});
  std::vector<float> memory(part.size());
  const auto back = View<float>::fortran(memory.data(), part.shape());
  copy(part, there, workspace);
  copy<float>(there, back, workspace);
  CHECK(difference(back, part).max == 0);
  CHECK_THAT(summarise<float>("the field", there, workspace).mean,
             WithinAbs(size_of(part).mean, 1e-12));
}

TEST_CASE("What a GPU cannot do is refused, and it stays usable", "[gpu]") {
  Workspace gpu = gpu_workspace();
  Workspace cpu(1);
  const Box box = Box::cube(8, 30);
  struct HostOnly {
    static void ionize(Snapshot<float>& /*snapshot*/, View<float> x_hi) { x_hi(0, 0, 0) = 1; }
  };
  const InitialConditions<float> initial(Cosmology{}, box, 1, gpu);
  CHECK_THROWS_WITH(simulate_coeval(HostOnly{}, initial, {}, gpu),
                    ContainsSubstring("runs_on_gpu"));
  CHECK_THROWS_WITH(simulate_coeval(Zreion{}, initial, {}, cpu),
                    ContainsSubstring("made on the GPU"));
  CHECK_THROWS_WITH(InitialConditions<float>(Cosmology{}, Box::cube(8192, 1e4), 1, gpu),
                    ContainsSubstring("the GPU has"));
  CHECK_THROWS_WITH(gpu.borrow<char>(Index{1} << 42), ContainsSubstring("too little free memory"));
  auto density = uniform_field<float>(box.cells, 0);
  density(1, 2, 3) = std::nanf("");
  CHECK_THROWS_WITH(Snapshot(Cosmology{}, box, 8, density, gpu),
                    ContainsSubstring("NaN in cell (1, 2, 3)"));
  CHECK(simulate_coeval(Zreion{}, initial, {}, gpu).mean_x_hi > 0);
}

#include <fmt/format.h>

#include "cli/estimate_report.hpp"
#include "demo/demo.hpp"
#include "reion/ionization/radiative_transfer.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::demo {

void infer_gas(Workspace& workspace) {
  constexpr double redshift = 9.1;
  const InitialConditions<float> initial(Cosmology{}, Box::cube(128, 400), 2, workspace);
  const Coeval<float> box = simulate_coeval(
      RadiativeTransfer{.ionized_fraction = 0.6}, initial,
      {.redshift = redshift, .redshift_space = RedshiftSpace::cell_moving}, workspace);
  const PowerSpectrum spectrum = power_spectrum(
      box.brightness_mk, box.box, WavenumberBins::logarithmic(0.04, 0.8, 8), workspace);
  Observation observation{.redshift = redshift};
  for (std::size_t i = 0; i < spectrum.delta2.size(); ++i) {
    observation.bands.push_back({spectrum.edges_per_mpc[i], spectrum.edges_per_mpc[i + 1],
                                 spectrum.delta2[i], 0.1 * spectrum.delta2[i], false});
  }
  const Stopwatch clock;
  const SpectrumEmulator model{Emulator(cli::find_model("igm"))};
  const cli::Report report = cli::report_of(model, observation, model.infer(observation));
  fmt::print(
      "\nThe spectrum of a box with x_HII = {:.2f}, given 10% errors and inferred in {:.1f} "
      "s\n\n{}",
      1 - box.mean_x_hi, clock.seconds(), report.text);
}

}  // namespace reion::demo

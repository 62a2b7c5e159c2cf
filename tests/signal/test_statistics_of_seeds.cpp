#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Histories from our own seeds match 21cmFAST's", "[device][slow]") {
  const Oracle oracle = Oracle::bundled("21cmfast");
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["histories"]) {
    std::array<double, 4> mean{};
    for (const std::uint64_t seed : {1, 2, 3}) {
      const InitialConditions<float> initial(cosmology_of(entry), box_of(entry), seed, workspace);
      const Milestones found =
          simulate_lightcone(model_of<float>(entry), initial, {}, workspace).history.milestones();
      const std::array values{found.z25, found.z50, found.z75, found.delta_z()};
      for (std::size_t i = 0; i < 4; ++i) mean[i] += values[i].value_or(0) / 3;
    }
    CAPTURE(entry["name"]);
    CHECK_THAT(mean[0], WithinAbs(entry["z25"], 0.1));
    CHECK_THAT(mean[1], WithinAbs(entry["z50"], 0.1));
    CHECK_THAT(mean[2], WithinAbs(entry["z75"], 0.1));
    CHECK_THAT(mean[3], WithinAbs(entry["delta_z"], 0.1));
  }
}

TEST_CASE("Mean power spectra from our own seeds match 21cmFAST's", "[device][slow]") {
  const Oracle oracle = Oracle::bundled("21cmfast");
  constexpr int seeds = 24;
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["power_spectra"]) {
    const Box box = box_of(entry);
    const WavenumberBins bins{entry["k_edges_per_mpc"]};
    const bool of_density = entry["field"] == "density";
    const AnyModel<float> model =
        model_of<float>(of_density ? oracle.cases["power_spectra"][1] : entry);
    std::vector<double> mean(entry["power"].size());
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const InitialConditions<float> initial(cosmology_of(entry), box, seed, workspace);
      const auto coeval =
          simulate_coeval(model, initial, {.redshift = entry["redshift"]}, workspace);
      const auto spectrum =
          power_spectrum(of_density ? coeval.density : coeval.brightness_mk, box, bins, workspace);
      for (std::size_t bin = 0; bin < mean.size(); ++bin) mean[bin] += spectrum.power[bin] / seeds;
    }
    for (std::size_t bin = 0; bin < mean.size(); ++bin) {
      const double expected = entry["power"][bin];
      // One box's scatter, which three seeds can underestimate, is at least that of its modes.
      const double scatter = std::max(entry["power_seed_scatter"][bin].get<double>(),
                                      expected * std::sqrt(2 / entry["modes"][bin].get<double>()));
      CAPTURE(entry["name"], bin);
      CHECK_THAT(mean[bin], WithinAbs(expected, std::max(0.05 * expected, scatter)));
    }
  }
}

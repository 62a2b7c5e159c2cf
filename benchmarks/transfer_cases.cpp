#include <fftw3.h>

#include <cstdlib>

#include "cases.hpp"
#include "reion/density/velocity.hpp"
#include "reion/io/halo_table.hpp"
#include "reion/ionization/radiative_transfer.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::bench {
namespace {

/// The model whose sources ionize this share of the snapshot.
RadiativeTransfer tuned(double alpha, double ionized_fraction, Snapshot<float>& snapshot,
                        View<float> map) {
  PowerLawHalos law{.alpha = alpha};
  law.photons_per_s_at_1e10_msun *=
      find_amplitude({.sources = law, .tolerance = 1e-3}, ionized_fraction, snapshot, map);
  return {.sources = law};
}

/// From an N-body catalogue in memory to a half-ionized map of uniform gas.
Setup from_catalogue(Index cells) {
  return [=](Workspace& workspace) -> Work {
    const char* path = std::getenv("REION_BENCH_HALOS");  // NOLINT(concurrency-mt-unsafe)
    require(path != nullptr, "REION_BENCH_HALOS must name a catalogue: use ./run bench");
    const double h = 0.68;
    const Cosmology cosmology({.h = h, .omega_m = 0.31, .omega_b = 0.045});
    const Box box = Box::cube(cells, 100 / h);
    Field<float> density = make_field<float>(box.cells);
    density.fill(0);
    const auto snapshot_of =
        [=, &workspace, halos = io::read_halo_table(path, io::HaloUnits::parse("msun_h,mpc_h", h))](
            View<const float> field) {
          Snapshot<float> snapshot(cosmology, box, 7.715, field, workspace);
          snapshot.set_halos({box, halos});
          return snapshot;
        };
    Field<float> map = make_field<float>(box.cells);
    Snapshot<float> first = snapshot_of(density);
    const RadiativeTransfer model = tuned(1, 0.5, first, map);
    return [=]() mutable {
      Snapshot<float> snapshot = snapshot_of(density);
      model.ionize(snapshot, map);
    };
  };
}

/// The box of Choudhury et al. (2025).
struct LargeBox {
  Cosmology cosmology{{.h = 0.7, .omega_m = 0.27, .omega_b = 0.044, .sigma_8 = 0.8, .n_s = 0.96}};
  Box box;
  Field<float> density = make_field<float>(box.cells);
  Snapshot<float> snapshot;

  LargeBox(Index cells, Workspace& workspace)
      : box(Box::cube(cells, 500 / 0.7)), snapshot(evolved(workspace)) {}

 private:
  Snapshot<float> evolved(Workspace& workspace) {
    perturb(InitialConditions<float>(cosmology, box, 1, workspace), 9.1, density, workspace);
    return {cosmology, box, 9.1, density, workspace};
  }
};

/// Map, cell moving, power spectrum and 10⁶ rays, with the density, velocity and halos made.
Setup whole_model(Index cells, double alpha, double ionized_fraction) {
  return [=](Workspace& workspace) -> Work {
    const auto large = std::make_shared<LargeBox>(cells, workspace);
    Field<float> map = make_field<float>(large->box.cells);
    Field<float> velocity = make_field<float>(large->box.cells);
    velocity_mpc_per_s(large->snapshot, 2, velocity);
    const RadiativeTransfer model = tuned(alpha, ionized_fraction, large->snapshot, map);
    return [=, &workspace]() mutable {
      model.ionize(large->snapshot, map);
      const Region ionized(map, large->box, {.side = Side::at_or_below}, workspace);
      std::ignore = mean_free_path(ionized, {.rays = 1'000'000}, workspace);
      brightness_temperature(large->snapshot, map, {velocity}, map, RedshiftSpace::cell_moving);
      std::ignore =
          power_spectrum(map, large->box, WavenumberBins::logarithmic(large->box, 8), workspace);
    };
  };
}

/// A yardstick for the machine: FFTW's best real transform of 256³ cells.
Work fftw_transform(Workspace& /*workspace*/) {
  constexpr int side = 256;
  const auto in = std::make_shared<Field<float>>(make_field<float>({side, side, side}));
  const auto out = std::make_shared<Field<float>>(make_field<float>({side, side, side + 2}));
  const std::shared_ptr<fftwf_plan_s> plan(
      fftwf_plan_dft_r2c_3d(side, side, side, in->data(),
                            reinterpret_cast<fftwf_complex*>(out->data()), FFTW_MEASURE),
      fftwf_destroy_plan);
  in->fill(1);
  return [in, out, plan] { fftwf_execute(plan.get()); };
}

}  // namespace

void add_transfer_cases(Cases& all) {
  all.emplace_back("transfer", from_catalogue(128));
  all.emplace_back("transfer_256", from_catalogue(256));
  all.emplace_back("fftw_yardstick", fftw_transform);
  for (const Index cells : {160, 300}) {
    // Faint, even sources in a box that is nearly ionized send the most photons the farthest.
    all.emplace_back(join("transfer_model_", cells), whole_model(cells, -2, 0.9));
    all.emplace_back(join("transfer_model_early_", cells), whole_model(cells, 2, 0.2));
    all.emplace_back(join("halo_sampling_", cells), [=](Workspace& workspace) -> Work {
      return [large = std::make_shared<LargeBox>(cells, workspace)] {
        std::ignore = Halos(large->snapshot, {});
      };
    });
  }
}

}  // namespace reion::bench

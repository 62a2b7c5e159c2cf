/// Times the CUDA back end: `reion_bench_gpu [FILE]` prints JSON, and writes it to the file.

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "reion/core/atomic_file.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "timing.hpp"

namespace {

using namespace reion;
using namespace reion::bench;
using Json = nlohmann::ordered_json;

const ExcursionSet<> central_voxel;
const ExcursionSet<> full_sphere{.flagging = Flagging::full_sphere};

/// Medians, with the fields in the device's memory.
void time_boxes(Json& results) {
  Workspace workspace(Cuda{});
  const Box box = box_of(256);
  const ScratchField<float> density(box.cells, workspace);
  const ScratchField<float> x_hi(box.cells, workspace);
  const auto median_ms = [&](const auto& work) {
    std::vector<double> seconds = time_calls([&] { work(), workspace.synchronize(); }, 21, 0);
    std::ranges::sort(seconds);
    return 1e3 * seconds[seconds.size() / 2];
  };
  const auto ionize_ms = [&](const AnyModel<float>& model) {
    return median_ms([&, cosmology = Cosmology{}] {
      Snapshot snapshot(cosmology, box, redshift, density.view(), workspace);
      ionize(model, snapshot, x_hi.view());
    });
  };
  results["device"] = workspace.device_name();
  results["initial_conditions_256_ms"] =
      median_ms([&] { density_from_seed(box, density.view(), workspace); });
  results["ionize_256_ms"] = ionize_ms(central_voxel);
  results["ionize_full_sphere_256_ms"] = ionize_ms(full_sphere);
  results["ionize_constant_zeta_256_ms"] = ionize_ms(ExcursionSet<ConstantZeta>{});
  results["zreion_256_ms"] = ionize_ms(Zreion{});
  results["power_256_ms"] = median_ms([&] {
    std::ignore = power_spectrum(density.view(), box, WavenumberBins::logarithmic(box), workspace);
  });
  results["rays_256_ms"] = median_ms([&] {
    const Region overdense(density.view(), box, {.value = 0}, workspace);
    std::ignore = mean_free_path(overdense, {.rays = 10'000'000}, workspace);
  });
}

/// The mean over `draws` seeds in a new workspace, to slices in the host's memory. The first draw's
/// planning and allocation count.
double lightcone_seconds(const AnyModel<float>& model, Index cells, std::size_t draws) {
  Workspace workspace(Cuda{});
  std::uint64_t seed = 0;
  const auto draw = [&] {
    const InitialConditions<float> initial(Cosmology{}, box_of(cells), ++seed, workspace);
    std::ignore = simulate_lightcone(model, initial, {}, workspace);
  };
  const std::vector<double> seconds = time_calls(draw, draws, 0);
  return std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(draws);
}

/// One box from its seed to three fields in the host's memory.
void time_large_box(Json& results) {
  Workspace workspace(Cuda{});
  const auto run = [&] {
    const InitialConditions<float> initial(Cosmology{}, box_of(1024), 1, workspace);
    results["coeval_1024_mean_x_hi"] =
        simulate_coeval(central_voxel, initial, {}, workspace).mean_x_hi;
  };
  try {
    const double seconds = time_calls(run, 1, 0).front();
    results["coeval_1024_s"] = seconds;
  } catch (const std::invalid_argument& refusal) {
    results["coeval_1024_refused"] = refusal.what();
  }
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc <= 2, "usage: reion_bench_gpu [FILE]");
  if (argc == 2) require_writable(argv[1]);
  Json results;
  time_boxes(results);
  results["lightcone_256_s"] = lightcone_seconds(central_voxel, 256, 100);
  results["lightcone_full_sphere_256_s"] = lightcone_seconds(full_sphere, 256, 10);
  results["lightcone_top_hat_256_s"] =
      lightcone_seconds(ExcursionSet<>{.filter = Smoothing::top_hat}, 256, 5);
  results["lightcone_zreion_256_s"] = lightcone_seconds(Zreion{}, 256, 10);
  results["lightcone_160_s"] = lightcone_seconds(central_voxel, 160, 10);
  results["lightcone_64_s"] = lightcone_seconds(central_voxel, 64, 20);
  time_large_box(results);

  const std::string text = results.dump(2) + '\n';
  std::cout << text;
  if (argc == 2) {
    AtomicFile file(argv[1]);
    file.write(text);
    file.commit();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

/// The C++ and C columns of interfaces.py. It takes a feature and a configuration, and prints both
/// times in seconds, on one thread.

#include <iostream>
#include <map>

#include "reion/c/reion.h"
#include "reion/io/npy.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/pipeline/simulate.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "timing.hpp"

using namespace reion;

namespace {

double best_of(const std::function<void()>& work) {
  return std::ranges::min(bench::time_calls(work, /*calls=*/2, /*total_seconds=*/0.3));
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "usage: reion_bench_interfaces FEATURE CONFIGURATION");
  const Json json = read_json(argv[2]);
  const Configuration c(json);
  const Box& box = c.box;
  Field<float> density = io::read_npy_field<float>("density.npy");
  Field<float> x_hi = io::read_npy_field<float>("x_hi.npy");
  Field<float> out = density;
  Workspace workspace(1);
  const auto snapshot = [&] { return Snapshot(c.cosmology, box, c.redshift, density, workspace); };

  reion_context* context = nullptr;
  const auto check = [](reion_status status) { require(status == REION_OK, reion_last_error()); };
  check(reion_create(json.dump().c_str(), 1, &context));
  const auto field = [&](Field<float>& cells) {
    return reion_float_field(cells.data(), box.cells[0], box.cells[1], box.cells[2]);
  };
  const reion_field c_density = field(density);
  const reion_field c_x_hi = field(x_hi);
  const reion_field c_out = field(out);

  const std::map<std::string, std::array<std::function<void()>, 2>> features{
      {"simulate", {[&] { std::ignore = simulate<float>(c, workspace); }}},
      {"ionize",
       {[&] {
          Snapshot at = snapshot();
          ionize(c.model.in_precision<float>(), at, out);
        },
        [&] { check(reion_ionize(context, c.redshift, &c_density, &c_out, nullptr)); }}},
      {"brightness",
       {[&] {
          Snapshot at = snapshot();
          brightness_of_own_fraction(at, x_hi, out);
        },
        [&] { check(reion_brightness(context, c.redshift, &c_density, &c_x_hi, &c_out)); }}},
      {"power",
       {[&] {
          std::ignore = power_spectrum(density, box, WavenumberBins::logarithmic(box), workspace);
        },
        [&] {
          check(reion_power_spectrum(context, &c_density, 15, nullptr, nullptr, nullptr, nullptr));
        }}},
      {"bubbles",
       {[&] {
          const Region ionized(x_hi, box, {.side = Side::at_or_below}, workspace);
          std::ignore = mean_free_path(ionized, {}, workspace);
        },
        [&] {
          check(reion_bubble_sizes(context, &c_x_hi, 10'000'000, box.cells[0], nullptr, nullptr,
                                   nullptr));
        }}},
      {"observe", {[&] {
         copy<float>(density, out, workspace);
         observe_box(out, box, c.redshift, c.telescope.telescope, c.cosmology, {}, workspace);
       }}}};
  Json seconds;
  for (const auto& work : features.at(argv[1])) {
    seconds.push_back(work ? Json(best_of(work)) : Json());
    workspace.trim();
  }
  reion_destroy(context);
  std::cout << seconds << '\n';
}

/// Times one benchmark case, for bench.py: `reion_bench NAME --threads N`, or `reion_bench --list`.

#include <algorithm>

#include <fstream>
#include <functional>
#include <iostream>
#include <memory>

#include <string>
#include <utility>
#include <vector>

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "timing.hpp"

namespace {

using namespace reion;
using namespace reion::bench;
using Work = std::function<void()>;
/// Prepares a case's inputs, which is not timed, and returns its work.
using Setup = std::function<Work(Workspace&)>;

Field<float> new_density(const Box& box, Workspace& workspace) {
  Field<float> density = make_field<float>(box.cells);
  density_from_seed(box, density, workspace);
  return density;
}

Setup lightcone(const AnyModel<float>& model, Index cells) {
  return [=](Workspace& workspace) -> Work {
    return [=, &workspace] {
      const InitialConditions<float> initial(Cosmology{}, box_of(cells), 1, workspace);
      std::ignore = simulate_lightcone(model, initial, {}, workspace);
    };
  };
}

/// Times `work(snapshot, output)` on a given density, its Fourier transform included.
Setup on_density(const std::function<void(Snapshot<float>&, View<float>)>& work) {
  return [=](Workspace& workspace) -> Work {
    const Box box = box_of(256);
    return [=, &workspace, density = new_density(box, workspace),
            output = make_field<float>(box.cells)]() mutable {
      Snapshot snapshot(Cosmology{}, box, redshift, density, workspace);
      work(snapshot, output);
    };
  };
}

Work power(Workspace& workspace) {
  const Box box = box_of(256);
  return [=, &workspace, field = new_density(box, workspace)] {
    std::ignore = power_spectrum(field, box, WavenumberBins::logarithmic(box, 15), workspace);
  };
}

std::vector<std::pair<std::string, Setup>> cases() {
  const std::vector<std::pair<std::string, AnyModel<float>>> models{
      {"cv", ExcursionSet<>{}},
      {"mi", ExcursionSet<ConstantZeta>{}},
      {"fs", ExcursionSet<>{.flagging = Flagging::full_sphere}}};
  std::vector<std::pair<std::string, Setup>> all;
  for (const Index cells : {256, 160, 64}) {
    for (const auto& [name, model] : models) {
      all.emplace_back(join("lightcone_", name, cells == 256 ? "" : join("_", cells)),
                       lightcone(model, cells));
    }
  }
  all.emplace_back("lightcone_cv_top_hat",
                   lightcone(ExcursionSet<>{.filter = Smoothing::top_hat}, 256));
  all.emplace_back("lightcone_zreion", lightcone(Zreion{}, 256));
  for (const auto& [name, model] : models) {
    all.emplace_back("ionize_" + name, on_density([model](auto& snapshot, auto output) {
                       ionize(model, snapshot, output);
                     }));
  }
  all.emplace_back("initial_conditions", [](Workspace& workspace) -> Work {
    return [&] { new_density(box_of(256), workspace); };
  });
  all.emplace_back("zreion", on_density([](auto& snapshot, auto output) {
                     Zreion{}.reionization_redshift(snapshot, output);
                   }));
  all.emplace_back("power", power);
  return all;
}

/// Linux's record of the most memory that was resident since it was last cleared.
void clear_peak() { std::ofstream("/proc/self/clear_refs") << 5; }

Index peak_mb() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (Index kb = 0; word == "VmHWM:" && status >> kb) return kb / 1024;
  }
  return 0;
}

/// Repeats `work` at least twice and for about three seconds.
void report(const Work& work) {
  const std::vector<double> seconds = time_calls(work, 2, 3);
  std::cout << R"({"seconds": )" << std::ranges::min(seconds) << R"(, "first_seconds": )"
            << seconds.front() << R"(, "peak_mb": )" << peak_mb() << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"--list"}) {
    for (const auto& entry : cases()) std::cout << entry.first << '\n';
    return 0;
  }
  require(arguments.size() == 3 && arguments[1] == "--threads",
          "usage: reion_bench NAME --threads N, or reion_bench --list");
  for (const auto& [name, setup] : cases()) {
    if (name != arguments[0]) continue;
    Workspace workspace(std::stoi(arguments[2]));
    const Work work = setup(workspace);
    // So that the first call pays for its own scratch memory, as a user's does.
    workspace.trim();
    clear_peak();
    report(work);
    return 0;
  }
  fail("there is no case ", arguments[0]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

/// Times one benchmark case, for bench.py: `reion_bench NAME --threads N`, or `reion_bench --list`.
/// The list has a line for each case: its name, then any reason why it cannot run here.

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cases.hpp"

namespace {

using namespace reion;
using namespace reion::bench;

Cases cases() {
  Cases all;
  for (const auto add : {add_simulation_cases, add_transfer_cases, add_spectrum_cases,
                         add_bubble_cases, add_telescope_cases})
    add(all);
#if REION_WITH_HDF5
  add_dataset_cases(all);
#endif
#if REION_WITH_NN
  add_network_cases(all);
  add_chain_cases(all);
#endif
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

/// Repeats `work` at least twice.
void report(const Work& work) {
  const auto* own = std::get_if<SelfTimed>(&work);
  const std::vector<double> seconds =
      own != nullptr ? own->run() : time_calls(std::get<0>(work), 2, case_seconds);
  std::cout << R"({"seconds": )" << std::ranges::min(seconds) << R"(, "first_seconds": )"
            << seconds.front() << R"(, "peak_mb": )" << peak_mb() << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"--list"}) {
    for (const Case& entry : cases()) std::cout << entry.name << ' ' << entry.obstacle << '\n';
    return 0;
  }
  require(arguments.size() == 3 && arguments[1] == "--threads",
          "usage: reion_bench NAME --threads N, or reion_bench --list");
  for (const auto& [name, setup, obstacle] : cases()) {
    if (name != arguments[0]) continue;
    require(obstacle.empty(), "cannot run ", name, ": ", obstacle);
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

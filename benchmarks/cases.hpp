#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "timing.hpp"

namespace reion::bench {

/// A case repeats for about this long.
inline constexpr double case_seconds = 3;

/// Work that repeats itself, and returns the seconds of each repeat.
struct SelfTimed {
  std::function<std::vector<double>()> run;
};

using Work = std::variant<std::function<void()>, SelfTimed>;
/// Prepares a case's inputs, which is not timed, and returns its work.
using Setup = std::function<Work(Workspace&)>;

struct Case {
  std::string name;
  Setup setup;
  std::string obstacle;  ///< Why this machine cannot run it, if it cannot.
};

using Cases = std::vector<Case>;

void add_simulation_cases(Cases& all);
void add_transfer_cases(Cases& all);
void add_spectrum_cases(Cases& all);
void add_bubble_cases(Cases& all);
void add_telescope_cases(Cases& all);
void add_dataset_cases(Cases& all);
void add_network_cases(Cases& all);
void add_chain_cases(Cases& all);

inline Field<float> new_density(const Box& box, Workspace& workspace) {
  Field<float> density = make_field<float>(box.cells);
  density_from_seed(box, density, workspace);
  return density;
}

}  // namespace reion::bench

#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "timing.hpp"

namespace reion::bench {

using Work = std::function<void()>;
/// Prepares a case's inputs, which is not timed, and returns its work.
using Setup = std::function<Work(Workspace&)>;
using Cases = std::vector<std::pair<std::string, Setup>>;

void add_simulation_cases(Cases& all);
void add_transfer_cases(Cases& all);
void add_spectrum_cases(Cases& all);
void add_bubble_cases(Cases& all);
void add_telescope_cases(Cases& all);

inline Field<float> new_density(const Box& box, Workspace& workspace) {
  Field<float> density = make_field<float>(box.cells);
  density_from_seed(box, density, workspace);
  return density;
}

}  // namespace reion::bench

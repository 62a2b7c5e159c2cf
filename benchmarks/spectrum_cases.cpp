#include "cases.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::bench {
namespace {

Work power(Workspace& workspace) {
  const Box box = box_of(256);
  return [=, &workspace, field = new_density(box, workspace)] {
    std::ignore = power_spectrum(field, box, WavenumberBins::logarithmic(box, 15), workspace);
  };
}

}  // namespace

void add_spectrum_cases(Cases& all) { all.emplace_back("power", power); }

}  // namespace reion::bench

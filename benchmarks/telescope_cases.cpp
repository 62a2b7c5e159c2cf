#include <cmath>

#include "cases.hpp"
#include "reion/signal/lightcone_geometry.hpp"
#include "reion/telescope/mock.hpp"
#include "reion/telescope/sensitivity.hpp"

namespace reion::bench {
namespace {

/// From the station list to the errors: SKA1-Low tracking for 6 hours, under the moderate wedge.
Work sensitivity_curve(Workspace& workspace) {
  return [&workspace, cosmology = Cosmology{}] {
    const auto signal = [](double k_per_mpc) { return 20 * std::sqrt(k_per_mpc / 0.135); };
    std::ignore = sensitivity(Telescope{}, cosmology, 9.1, {.signal = signal}, workspace);
  };
}

/// Every step of a mock from z = 6 to 16. Each call observes the last one's result.
Work mock_lightcone(Workspace& workspace) {
  const Cosmology cosmology;
  Box box = box_of(256);
  const LightconeGeometry geometry(cosmology, box, 6, 16, 1.02);
  box.length_mpc[2] = box.cell_mpc(2) * static_cast<double>(geometry.slices());
  box.cells[2] = geometry.slices();
  Field<float> field = make_field<float>(box.cells);
  field.fill(20);
  return [=, &workspace, brightness_mk = std::move(field)]() mutable {
    observe_lightcone(brightness_mk, box, geometry.slice_redshift, Telescope{}, cosmology, {},
                      workspace);
  };
}

}  // namespace

void add_telescope_cases(Cases& all) {
  all.emplace_back("sensitivity", sensitivity_curve);
  all.emplace_back("mock_lightcone", mock_lightcone);
}

}  // namespace reion::bench

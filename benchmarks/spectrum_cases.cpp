#include "cases.hpp"
#include "reion/density/velocity.hpp"
#include "reion/signal/redshift_space.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"

namespace reion::bench {
namespace {

Work power(Workspace& workspace) {
  const Box box = box_of(256);
  return [=, &workspace, field = new_density(box, workspace)] {
    std::ignore = power_spectrum(field, box, WavenumberBins::logarithmic(box, 15), workspace);
  };
}

Work cylindrical(Workspace& workspace) {
  const Box box = box_of(256);
  return [=, &workspace, field = new_density(box, workspace)] {
    std::ignore =
        cylindrical_spectrum(field, box, CylindricalBins::logarithmic(box, 10), workspace);
  };
}

Work cell_moving(Workspace& workspace) {
  const Box box = box_of(256);
  const Cosmology cosmology;
  const Field<float> field = new_density(box, workspace);
  Field<float> velocity = make_field<float>(box.cells);
  Snapshot snapshot(cosmology, box, redshift, field, workspace);
  velocity_mpc_per_s(snapshot, 2, velocity);
  return [=, &workspace, moved = make_field<float>(box.cells)]() mutable {
    move_cells(RealSpace(field), {velocity}, box, cosmology, {&redshift, 1}, moved, workspace);
  };
}

}  // namespace

void add_spectrum_cases(Cases& all) {
  all.emplace_back("power", power);
  all.emplace_back("cylindrical", cylindrical);
  all.emplace_back("cell_moving", cell_moving);
}

}  // namespace reion::bench

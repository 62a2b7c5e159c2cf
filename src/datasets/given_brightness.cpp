#include "reion/datasets/given_brightness.hpp"

#include "reion/io/hdf5/read_field.hpp"

namespace reion {

GivenBrightness::GivenBrightness(const std::string& field, const Configuration& configuration,
                                 const Said& said)
    : read_(std::make_shared<Field<float>>(io::read_field<float>(field))) {
  brightness_mk = *read_;
  const io::Description about = io::describe(field);
  require(about.quantity == io::Quantity::brightness || about.quantity == io::Quantity::unknown,
          field, " holds the ", io::name_of(about.quantity), ", but the brightness is needed");
  place(about, configuration, said);
}

GivenBrightness::GivenBrightness(View<const float> field, const Configuration& configuration,
                                 const Said& said)
    : brightness_mk(field) {
  place({}, configuration, said);
}

void GivenBrightness::place(const io::Description& about, const Configuration& configuration,
                            const Said& said) {
  box.cells = brightness_mk.shape();
  for (int axis = 0; axis < 3; ++axis)
    box.length_mpc[axis] = configuration.box.cell_mpc(axis) * static_cast<double>(box.cells[axis]);
  box.length_mpc = said.length_mpc.value_or(about.length_mpc.value_or(box.length_mpc));
  box.validate();
  is_lightcone = !about.slice_redshifts.empty() || (!about.redshift && configuration.lightcone);
  if (!is_lightcone) {
    redshifts = {said.redshift.value_or(about.redshift.value_or(configuration.redshift))};
  } else if (about.slice_redshifts.empty() || said.redshift) {
    const double z_min = said.redshift ? *said.redshift : configuration.lightcone.value().z_min;
    redshifts = slice_redshifts(configuration.cosmology, z_min, box.cell_mpc(2), box.cells[2]);
  } else {
    redshifts = about.slice_redshifts;
  }
}

}  // namespace reion

#include "reion/io/hdf5/products.hpp"

#include <limits>

namespace reion::io {
namespace {

void add_common(Hdf5Writer& file, const char* product, const Box& box,
                const std::string& redshift_space) {
  if (!redshift_space.empty()) file.add_attribute("redshift_space", redshift_space);
  file.add_attribute("product", product);
  file.add_attribute("reion_version", std::string(version()));
  file.add_vector(length_dataset, box.length_mpc, {.units = "Mpc", .axes = "axis"});
}

}  // namespace

template <Real T>
void add_products(Hdf5Writer& file, const Coeval<T>& coeval) {
  add_common(file, "coeval", coeval.box, name_of(coeval.redshift_space));
  file.add_attribute("redshift", coeval.redshift);
  file.add_attribute("mean_x_hi", coeval.mean_x_hi);
  const Labels number{.axes = "x,y,z"};
  file.add_field(brightness_dataset, coeval.brightness_mk, {.units = "mK", .axes = number.axes});
  file.add_field(neutral_fraction_dataset, coeval.neutral_fraction, number);
  file.add_field("density", coeval.density, number);
  if (coeval.reionization_redshift)
    file.add_field("reionization_redshift", *coeval.reionization_redshift, number);
  if (coeval.gas_temperature_k) {
    file.add_field("gas_temperature", *coeval.gas_temperature_k,
                   {.units = "K", .axes = number.axes});
  }
  if (coeval.photons) {
    for (const auto& [name, value] : coeval.photons->named()) file.add_attribute(name, value);
  }
}

template <Real T>
void add_products(Hdf5Writer& file, const Lightcone<T>& lightcone) {
  add_common(file, "lightcone", lightcone.box, name_of(lightcone.redshift_space));
  for (const auto& [name, value] : lightcone.history.milestones().named()) {
    file.add_attribute(name, value.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  const Labels number{.axes = "x,y,slice"};
  file.add_field(brightness_dataset, lightcone.brightness_mk, {.units = "mK", .axes = number.axes});
  if (lightcone.neutral_fraction)
    file.add_field(neutral_fraction_dataset, *lightcone.neutral_fraction, number);
  if (lightcone.density) file.add_field("density", *lightcone.density, number);
  file.add_vector("slices/redshift", lightcone.geometry.slice_redshift, {.axes = "slice"});
  file.add_vector("slices/distance", lightcone.geometry.slice_distance_mpc,
                  {.units = "Mpc", .axes = "slice"});
  file.add_vector("history/redshift", lightcone.history.redshift, {.axes = "node"});
  file.add_vector("history/mean_x_hi", lightcone.history.mean_x_hi, {.axes = "node"});
}

template <Real T>
void add_products(Hdf5Writer& file, const Brightness<T>& field) {
  const bool is_box = field.redshifts.size() == 1;
  add_common(file, is_box ? "coeval" : "lightcone", field.box, field.redshift_space);
  file.add_field(brightness_dataset, field.brightness_mk,
                 {.units = "mK", .axes = is_box ? "x,y,z" : "x,y,slice"});
  if (field.observed) file.add_attribute("observed", "mock");
  if (is_box) {
    file.add_attribute("redshift", field.redshifts[0]);
  } else {
    file.add_vector("slices/redshift", field.redshifts, {.axes = "slice"});
  }
}

template void add_products(Hdf5Writer&, const Brightness<float>&);
template void add_products(Hdf5Writer&, const Brightness<double>&);
template void add_products(Hdf5Writer&, const Coeval<float>&);
template void add_products(Hdf5Writer&, const Coeval<double>&);
template void add_products(Hdf5Writer&, const Lightcone<float>&);
template void add_products(Hdf5Writer&, const Lightcone<double>&);

}  // namespace reion::io

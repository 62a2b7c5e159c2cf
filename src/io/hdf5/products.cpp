#include "reion/io/hdf5/products.hpp"

#include <limits>

namespace reion::io {
namespace {

constexpr const char* length_dataset = "box_length_mpc";

void add_common(Hdf5Writer& file, const char* product, const Box& box,
                RedshiftSpace redshift_space) {
  file.add_attribute("redshift_space", redshift_space_names[static_cast<int>(redshift_space)]);
  file.add_attribute("product", product);
  file.add_attribute("reion_version", std::string(version()));
  file.add_vector(length_dataset, box.length_mpc, {.units = "Mpc", .axes = "axis"});
}

}  // namespace

template <Real T>
void add_products(Hdf5Writer& file, const Coeval<T>& coeval) {
  add_common(file, "coeval", coeval.box, coeval.redshift_space);
  file.add_attribute("redshift", coeval.redshift);
  file.add_attribute("mean_x_hi", coeval.mean_x_hi);
  const Labels number{.axes = "x,y,z"};
  file.add_field(brightness_dataset, coeval.brightness_mk, {.units = "mK", .axes = number.axes});
  file.add_field(neutral_fraction_dataset, coeval.neutral_fraction, number);
  file.add_field("density", coeval.density, number);
  if (coeval.reionization_redshift)
    file.add_field("reionization_redshift", *coeval.reionization_redshift, number);
}

template <Real T>
void add_products(Hdf5Writer& file, const Lightcone<T>& lightcone) {
  add_common(file, "lightcone", lightcone.box, lightcone.redshift_space);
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

std::optional<std::array<double, 3>> stored_length_mpc(const Hdf5Reader& file) {
  if (file.text("format") != hdf5_format || !file.text("product")) return std::nullopt;
  const std::vector<double> lengths = file.vector(length_dataset);
  require(lengths.size() == 3, length_dataset, " has ", lengths.size(), " entries, but needs 3");
  return std::array{lengths[0], lengths[1], lengths[2]};
}

template void add_products(Hdf5Writer&, const Coeval<float>&);
template void add_products(Hdf5Writer&, const Coeval<double>&);
template void add_products(Hdf5Writer&, const Lightcone<float>&);
template void add_products(Hdf5Writer&, const Lightcone<double>&);

}  // namespace reion::io

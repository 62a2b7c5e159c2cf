#include "io/hdf5/layouts.hpp"

#include <algorithm>

#include "io/hdf5/py21cmfast.hpp"
#include "reion/io/hdf5/products.hpp"

namespace reion::io {
namespace {

std::optional<std::string> main_field(const Hdf5Reader& file) {
  if (auto named = file.text("main_dataset")) return named;
  if (py21cmfast::version(file)) {
    if (auto known = py21cmfast::main_field(file)) return known;
  }
  const std::vector<std::string> fields = file.fields();
  return fields.size() == 1 ? std::optional(fields[0]) : std::nullopt;
}

void describe_ours(const Hdf5Reader& file, Description& description) {
  description.format = hdf5_format;
  description.format_version = file.format_version();
  description.attributes = file.attributes();
  if (file.contains(length_dataset)) {
    const std::vector<double> lengths = file.vector(length_dataset);
    require(lengths.size() == 3, length_dataset, " has ", lengths.size(), " entries, but needs 3");
    description.length_mpc = {lengths[0], lengths[1], lengths[2]};
  }
  if (file.contains("slices/redshift")) {
    description.slice_redshifts = file.vector("slices/redshift");
  } else {
    description.redshift = file.number("redshift");
  }
  if (description.field == brightness_dataset) description.quantity = Quantity::brightness;
  if (description.field == neutral_fraction_dataset)
    description.quantity = Quantity::neutral_fraction;
  if (description.field == "density") description.quantity = Quantity::density;
}

}  // namespace

std::string choose_dataset(const Hdf5Reader& file, const std::string& name) {
  if (name.empty()) {
    if (const auto main = main_field(file)) return *main;
    file.refuse_unnamed();
  }
  if (file.contains(name))
    return name.substr(std::min(name.find_first_not_of('/'), name.size() - 1));
  std::vector<std::string> matches = file.fields();
  std::erase_if(matches, [&](const std::string& field) { return !field.ends_with('/' + name); });
  return matches.size() == 1 ? matches[0] : name;
}

Description describe_hdf5(const Hdf5Reader& file, const std::string& name) {
  Description description{.format = "HDF5", .fields = file.fields()};
  description.field = name.empty() ? main_field(file).value_or("") : choose_dataset(file, name);
  if (!description.field.empty()) description.array = file.header(description.field);
  if (file.format_version()) {
    describe_ours(file, description);
  } else if (const auto version = py21cmfast::version(file)) {
    description.format = join("21cmFAST ", *version);
    try {
      py21cmfast::describe_field(file, description);
    } catch (const std::invalid_argument& error) {
      fail("cannot use the parameters in ", file.name(), ": ", error.what());
    }
  }
  const std::vector<Index>& shape = description.array.shape;
  const Index redshifts = std::ssize(description.slice_redshifts);
  require(redshifts == 0 || shape.size() != 3 || shape[2] == redshifts, file.name(), ':',
          description.field, " has shape ", description.array.shape_text(), ", but the file lists ",
          redshifts, " slices");
  return description;
}

}  // namespace reion::io

#include "reion/io/hdf5/read_field.hpp"

#include <optional>

#include "reion/io/hdf5/reader.hpp"
#include "reion/io/input_file.hpp"
#include "reion/io/npy.hpp"

namespace reion::io {
namespace {

std::optional<FieldFormat> known_format(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return FieldFormat::npy;
  if (extension == ".h5" || extension == ".hdf5") return FieldFormat::hdf5;
  return std::nullopt;
}

}  // namespace

FieldFormat field_format(const std::filesystem::path& path) {
  if (const auto format = known_format(path)) return *format;
  fail("cannot tell the format of '", path.string(), "': its name must end in .npy, .h5 or .hdf5");
}

FieldLocation locate_field(std::string_view name) {
  // Folders and datasets may have colons of their own: ours is the one that follows an extension.
  std::size_t colon = name.find(':');
  while (colon != std::string_view::npos && !known_format(name.substr(0, colon))) {
    colon = name.find(':', colon + 1);
  }
  const std::filesystem::path path = name.substr(0, colon);
  FieldLocation location{.format = field_format(path), .path = path};
  if (colon != std::string_view::npos) location.dataset = name.substr(colon + 1);
  if (location.format == FieldFormat::npy) {
    require(location.dataset.empty(), name, " names a dataset, but a .npy file has only one array");
  } else if (location.dataset.empty()) {
    location.dataset = Hdf5Reader(path).main_dataset();
  }
  return location;
}

template <Real T>
Field<T> read_field(std::string_view name) {
  const auto [format, path, dataset] = locate_field(name);
  return format == FieldFormat::npy ? read_npy_field<T>(path) : Hdf5Reader(path).field<T>(dataset);
}

bool field_is_double(std::string_view name) {
  const auto [format, path, dataset] = locate_field(name);
  return format == FieldFormat::npy ? npy_is_double(path) : Hdf5Reader(path).is_double(dataset);
}

template Field<float> read_field(std::string_view);
template Field<double> read_field(std::string_view);

}  // namespace reion::io

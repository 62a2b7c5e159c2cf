#include "reion/io/hdf5/read_field.hpp"

#include <optional>

#include "io/binary_file.hpp"
#include "io/hdf5/layouts.hpp"
#include "io/hdf5/py21cmfast.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/hdf5/reader.hpp"
#include "reion/io/npy.hpp"

namespace reion::io {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::optional<FieldFormat> format_by_extension(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return FieldFormat::npy;
  if (extension == ".h5" || extension == ".hdf5") return FieldFormat::hdf5;
  return std::nullopt;
}

FieldFormat format_to_read(const std::filesystem::path& path) {
  if (const auto format = format_by_extension(path)) return *format;
  const std::string signature = BinaryFile(path).start(6);
  if (signature == "\x93NUMPY") return FieldFormat::npy;
  return signature == "\x89HDF\r\n" ? FieldFormat::hdf5 : FieldFormat::grid;
}

/// Folders and datasets may have colons of their own: ours is the first that follows a file's name.
std::size_t end_of_path(std::string_view name) {
  for (std::size_t colon = name.find(':'); colon != none; colon = name.find(':', colon + 1)) {
    const std::filesystem::path path = name.substr(0, colon);
    std::error_code absent;
    if (format_by_extension(path) || std::filesystem::is_regular_file(path, absent)) return colon;
  }
  return none;
}

/// Leaves the dataset as it was spelt.
FieldLocation split(std::string_view name) {
  std::optional<GridFormat> spelt;
  if (const std::size_t colon = name.find(':'); colon != none) {
    spelt = grid_format_named(name.substr(0, colon));
    if (spelt) name.remove_prefix(colon + 1);
  }
  const std::size_t colon = end_of_path(name);
  FieldLocation location{.path = name.substr(0, colon)};
  if (colon != none) location.dataset = name.substr(colon + 1);
  location.format = spelt ? FieldFormat::grid : format_to_read(location.path);
  if (location.format == FieldFormat::grid) {
    location.grid = spelt ? *spelt : grid_format(location.path);
  }
  require(location.format != FieldFormat::npy || location.dataset.empty(), name,
          " names a dataset, but a .npy file has only one array");
  return location;
}

}  // namespace

FieldFormat field_format(const std::filesystem::path& path) {
  if (const auto format = format_by_extension(path)) return *format;
  fail("cannot tell the format of '", path.string(), "': its name must end in .npy, .h5 or .hdf5");
}

FieldLocation locate_field(std::string_view name) {
  FieldLocation location = split(name);
  if (location.format == FieldFormat::hdf5) {
    const Hdf5Reader file(location.path);
    py21cmfast::require_finished(file);
    location.dataset = choose_dataset(file, location.dataset);
  }
  return location;
}

template <Real T>
Field<T> read_field(std::string_view name, Maps maps) {
  const auto [format, path, dataset, grid] = locate_field(name);
  if (format == FieldFormat::grid) return read_grid<T>(path, grid, dataset);
  const bool npy = format == FieldFormat::npy;
  Field<T> field = npy ? read_npy_field<T>(path, maps) : Hdf5Reader(path).field<T>(dataset, maps);
  check_cells(npy ? path.string() : join(path.string(), ':', dataset), field);
  return field;
}

bool field_is_double(std::string_view name) {
  const auto [format, path, dataset, grid] = locate_field(name);
  // A file's other metadata have no bearing on its cells, and so must not be able to refuse them.
  if (format == FieldFormat::hdf5) return Hdf5Reader(path).header(dataset).is_double();
  return describe(name).array.is_double();
}

Description describe(std::string_view name) {
  const auto [format, path, dataset, grid] = split(name);
  if (format == FieldFormat::npy) return {.format = "NumPy", .array = npy_header(path)};
  if (format == FieldFormat::grid) return describe_grid(path, grid, dataset);
  return describe_hdf5(Hdf5Reader(path), dataset);
}

template Field<float> read_field(std::string_view, Maps);
template Field<double> read_field(std::string_view, Maps);

}  // namespace reion::io

#include "reion/io/grid_file.hpp"

#include <algorithm>
#include <span>

#include "io/binary_file.hpp"
#include "io/grid_layout.hpp"
#include "io/text_cells.hpp"

namespace reion::io {
namespace {

constexpr std::array<std::string_view, 2> density_fields{"density", "mass"};
constexpr std::array<std::string_view, 3> momentum_fields{"momentum_x", "momentum_y", "momentum_z"};

struct Traits {
  std::string_view spelling;
  std::string_view title;
  Quantity quantity = Quantity::unknown;  ///< Of the first field.
  std::span<const std::string_view> fields;
  int components = 1;  ///< With more than one, each is a field and none is the main one.
};

/// In the order of `GridFormat`.
constexpr std::array<Traits, 5> all_traits{{
    {"cbin", "tools21cm cbin"},
    {"fortran", "binary grid in Fortran order"},
    {"c2ray", "C2-Ray ionization", Quantity::ionized_fraction},
    {"cubep3m_density", "CubeP3M density", Quantity::density, density_fields},
    {"cubep3m_momentum", "CubeP3M momentum", Quantity::unknown, momentum_fields, 3},
}};

const Traits& traits_of(GridFormat format) { return all_traits.at(static_cast<int>(format)); }

/// The place of the named or main field among the format's.
std::size_t field_index(const std::string& file, const Traits& traits, std::string_view field) {
  if (field.empty() && traits.components == 1) return 0;
  require(!traits.fields.empty(), file, ':', field, " names a field, but the file has only one");
  const auto found = std::ranges::find(traits.fields, field);
  if (found != traits.fields.end()) return found - traits.fields.begin();
  std::string choices;
  for (const std::string_view name : traits.fields) {
    choices += join(choices.empty() ? "" : ", ", file, ':', name);
  }
  fail(file, field.empty() ? " has several fields" : join(" has no field '", field, "'"),
       ". Choose one of ", choices);
}

/// The codes write it with three decimals: "8.064n_all.dat", "xfrac3D_8.064.bin".
std::optional<double> redshift_in_name(const std::filesystem::path& path) {
  constexpr const char* digits = "0123456789";
  const std::string stem = path.stem().string();
  const std::size_t point = stem.find('.');
  if (point == std::string::npos) return std::nullopt;
  const std::size_t end = std::min(stem.find_first_not_of(digits, point + 1), stem.size());
  const std::size_t first = stem.substr(0, point).find_last_not_of(digits) + 1;
  return end == point + 4 ? to_number(stem.substr(first, end - first)) : std::nullopt;
}

template <Real T>
void make_overdensity(const std::string& file, const FieldSummary& mass, Field<T>& field) {
  require(mass.mean > 0, file, " has a mean of ", mass.mean, ", so it does not hold masses");
  for (T& cell : std::span(field.data(), field.size())) cell = static_cast<T>(cell / mass.mean - 1);
}

}  // namespace

std::optional<GridFormat> grid_format_named(std::string_view name) {
  const auto* found = std::ranges::find(all_traits, name, &Traits::spelling);
  if (found == all_traits.end()) return std::nullopt;
  return static_cast<GridFormat>(found - all_traits.begin());
}

GridFormat grid_format(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".cbin") return GridFormat::cbin;
  if (extension == ".dat" || extension == ".bin") {
    const std::string stem = path.stem().string();
    if (stem.starts_with("xfrac")) return GridFormat::c2ray;
    if (stem.starts_with("Temper3D")) return GridFormat::fortran;
    // After the redshift, since "ion_all" and the like are other things.
    const std::string kind =
        stem.substr(std::min(stem.find_first_not_of("0123456789."), stem.size()));
    if (kind == "n_all" || kind == "ntot_all") return GridFormat::cubep3m_density;
    if (kind == "v_all") return GridFormat::cubep3m_momentum;
  }
  BinaryFile file(path);
  const std::string& name = file.name();
  const GridLayout layout(file);
  if (layout.has_markers) return GridFormat::fortran;
  if (layout.fits(3 * sizeof(float))) return GridFormat::cubep3m_momentum;
  require(layout.fits(sizeof(float)) || layout.fits(sizeof(double)), "cannot tell the format of ",
          name, ": it is not .npy, HDF5, or a whole grid of CubeP3M, C2-Ray or tools21cm");
  fail(name, " holds ", to_string(layout.shape),
       " cells, but does not say in which order. Write cbin:", name,
       " for C order or fortran:", name, " for Fortran order; c2ray:", name,
       " for an ionized fraction, or cubep3m_density:", name, " for masses");
}

template <Real T>
Field<T> read_grid(const std::filesystem::path& path, GridFormat format, std::string_view field) {
  const Traits& traits = traits_of(format);
  BinaryFile file(path);
  const GridLayout layout(file);
  const bool wide = layout.value_bytes(file.name(), traits.components) == sizeof(double);
  const std::size_t index = field_index(file.name(), traits, field);
  const std::size_t kept = traits.components > 1 ? index : 0;
  Field<T> cells =
      read_cells<T>(layout.shape, format != GridFormat::cbin, [&](std::span<T> values) {
        if (wide) return file.read_as<double>(values, layout.order, traits.components, kept);
        file.read_as<float>(values, layout.order, traits.components, kept);
      });
  const FieldSummary summary = check_cells(file.name(), cells);
  if (traits.quantity == Quantity::ionized_fraction) {
    // This also catches a file of doubles that was cut to just the length of one of floats.
    constexpr double slack = 1e-3;
    require(summary.min >= -slack && summary.max <= 1 + slack, file.name(), " has values from ",
            summary.min, " to ", summary.max, ", but an ionized fraction lies between 0 and 1");
  }
  if (traits.quantity == Quantity::density && index == 0) {
    make_overdensity(file.name(), summary, cells);
  }
  return cells;
}

Description describe_grid(const std::filesystem::path& path, GridFormat format,
                          std::string_view field) {
  const Traits& traits = traits_of(format);
  BinaryFile file(path);
  const GridLayout layout(file);
  const int bytes = layout.value_bytes(file.name(), traits.components);
  Description description{.format = std::string(traits.title),
                          .fields = {traits.fields.begin(), traits.fields.end()}};
  // In a name that the user chose, a number could be anything.
  if (format != GridFormat::cbin && format != GridFormat::fortran) {
    description.redshift = redshift_in_name(path);
  }
  if (field.empty() && traits.components > 1) return description;
  const std::size_t index = field_index(file.name(), traits, field);
  if (!traits.fields.empty()) description.field = traits.fields[index];
  if (index == 0) description.quantity = traits.quantity;
  description.array = {{layout.shape.begin(), layout.shape.end()}, join("float", 8 * bytes)};
  return description;
}

template Field<float> read_grid(const std::filesystem::path&, GridFormat, std::string_view);
template Field<double> read_grid(const std::filesystem::path&, GridFormat, std::string_view);

}  // namespace reion::io

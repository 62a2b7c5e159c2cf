#include "io/hdf5/py21cmfast.hpp"

#include <algorithm>
#include <utility>

#include "reion/cosmology/cosmology.hpp"

namespace reion::io::py21cmfast {
namespace {

/// Those that can be the main field come first, in order of preference.
constexpr std::array<std::pair<std::string_view, Quantity>, 6> quantities{{
    {"/brightness_temp", Quantity::brightness},
    {"/neutral_fraction", Quantity::neutral_fraction},
    {"/xH_box", Quantity::neutral_fraction},
    {"/density", Quantity::density},
    {"/brightness_temp_with_rsds", Quantity::brightness},
    {"/density_with_rsds", Quantity::density},
}};

/// Version 4 stores a parameter that was not given as an attribute with no value.
std::optional<double> parameter(const Hdf5Reader& file, const std::string& group,
                                const std::string& name) {
  if (!file.contains(group) || !file.attributes(group).contains(name)) return std::nullopt;
  return file.number(name, group);
}

/// The groups whose attributes describe a field.
struct Groups {
  std::string box;
  std::string cosmology;
  std::string redshift;
};

Groups groups_of(const Hdf5Reader& file, const std::string& field) {
  if (version(file) == 3) return {"user_params", "cosmo_params", "/"};
  const std::string top = field.substr(0, field.find('/'));
  const std::string inputs = top == "lightcones" ? "InputParameters/" : top + "/InputParameters/";
  return {inputs + "simulation_options", inputs + "cosmo_params", top};
}

std::optional<double> side_mpc(const Hdf5Reader& file, const std::string& group) {
  if (const auto side = parameter(file, group, "BOX_LEN")) return side;
  const auto cells = parameter(file, group, "HII_DIM");
  const auto cell_mpc = parameter(file, group, "LOWRES_CELL_SIZE_MPC");
  return cells && cell_mpc ? std::optional(*cells * *cell_mpc) : std::nullopt;
}

std::optional<Cosmology> cosmology_of(const Hdf5Reader& file, const std::string& group) {
  const auto h = parameter(file, group, "hlittle");
  const auto omega_m = parameter(file, group, "OMm");
  const auto omega_b = parameter(file, group, "OMb");
  if (!h || !omega_m || !omega_b) return std::nullopt;
  return Cosmology({.h = *h, .omega_m = *omega_m, .omega_b = *omega_b});
}

/// Up to 3.3, a file has only its lowest redshift, and the code spreads the slices from there over
/// the whole depth, with both ends included.
std::vector<double> slice_distances_mpc(const Hdf5Reader& file, const Cosmology& cosmology,
                                        Index slices, double depth_mpc) {
  for (const char* stored : {"lightcone_distances", "distances"}) {
    if (file.contains(stored)) return file.vector(stored);
  }
  const auto lowest = parameter(file, "/", "redshift");
  if (!lowest) return {};
  const double nearest_mpc = cosmology.comoving_distance_mpc(*lowest);
  const double step_mpc = depth_mpc / std::max(static_cast<double>(slices - 1), 1.0);
  std::vector<double> distances(slices);
  for (Index i = 0; i < slices; ++i) distances[i] = nearest_mpc + step_mpc * static_cast<double>(i);
  return distances;
}

}  // namespace

std::optional<int> version(const Hdf5Reader& file) {
  if (file.contains("user_params") && file.contains("cosmo_params")) return 3;
  const bool marked = file.attributes().contains("21cmFAST-version") ||
                      (file.contains("InputParameters") && file.contains("lightcones"));
  return marked ? std::optional(4) : std::nullopt;
}

std::optional<std::string> main_field(const Hdf5Reader& file) {
  const std::vector<std::string> fields = file.fields();
  for (const auto& known : quantities) {
    for (const std::string& field : fields) {
      if (field.ends_with(known.first)) return field;
    }
  }
  return std::nullopt;
}

void require_finished(const Hdf5Reader& file) {
  if (!file.contains("lightcone_distances")) return;
  const double missing = parameter(file, "/", "last_completed_lcidx").value_or(0);
  require(missing <= 0, file.name(),
          " is the checkpoint of an unfinished 21cmFAST lightcone: its first ", missing,
          " slices were never computed");
}

void describe_field(const Hdf5Reader& file, Description& description) {
  const std::string& field = description.field;
  for (const auto& [ending, quantity] : quantities) {
    if (field.ends_with(ending)) description.quantity = quantity;
  }
  const std::vector<Index>& shape = description.array.shape;
  if (shape.size() != 3 || std::ranges::count(shape, 0) > 0) return;
  const Groups groups = groups_of(file, field);
  const bool lightcone = field.starts_with("lightcones/");
  if (!lightcone) description.redshift = parameter(file, groups.redshift, "redshift");
  const auto side = side_mpc(file, groups.box);
  if (!side) return;
  const double depth_mpc = *side * static_cast<double>(shape[2]) / static_cast<double>(shape[0]);
  description.length_mpc = {*side, *side, depth_mpc};
  if (!lightcone) return;
  if (const auto cosmology = cosmology_of(file, groups.cosmology)) {
    for (const double distance : slice_distances_mpc(file, *cosmology, shape[2], depth_mpc)) {
      description.slice_redshifts.push_back(cosmology->redshift_at_distance(distance));
    }
  }
}

}  // namespace reion::io::py21cmfast

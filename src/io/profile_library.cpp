#include "reion/io/profile_library.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "reion/core/atomic_file.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {
namespace {

using nlohmann::json;

constexpr const char* format_name = "reion profile library";
constexpr int format_version = 1;

/// Calls `visit(name, member)` for all that a file holds of a record.
template <class Record, class Visit>
void each_member(Record& record, const Visit& visit) {
  using Plain = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Plain, CosmologyParameters>) {
    visit("h", record.h);
    visit("omega_m", record.omega_m);
    visit("omega_b", record.omega_b);
    visit("sigma_8", record.sigma_8);
    visit("n_s", record.n_s);
  } else if constexpr (std::is_same_v<Plain, ProfileLibraryOptions>) {
    visit("clumping", record.clumping);
    visit("recombinations", record.recombinations);
    visit("resolution", record.resolution);
    visit("min_heat_ev", record.min_heat_ev);
  } else if constexpr (std::is_same_v<Plain, SpectralLine>) {
    visit("energy_ev", record.energy_ev);
    visit("share_of_photons", record.share_of_photons);
  } else {
    visit("age_myr", record.age_myr);
    visit("redshift", record.redshift);
    visit("helium_per_hydrogen", record.helium_per_hydrogen);
    visit("outer_radius_mpc", record.outer_radius_mpc);
    visit("x_hii", record.x_hii);
    visit("x_heii", record.x_heii);
    visit("x_heiii", record.x_heiii);
    visit("temperature_k", record.temperature_k);
    visit("photons_emitted", record.budget.emitted);
    visit("photons_escaped", record.budget.escaped);
    visit("secondary_ionizations", record.budget.secondary_ionizations);
    visit("collisional_ionizations", record.budget.collisional_ionizations);
    visit("recombinations", record.budget.recombinations);
    visit("electrons_gained", record.budget.electrons_gained);
  }
}

template <class Record>
json to_object(const Record& record) {
  json object;
  each_member(record, [&](const char* name, const auto& member) { object[name] = member; });
  return object;
}

const json& entry(const json& object, const char* name) {
  require(object.is_object() && object.contains(name), '"', name, "\" is missing");
  return object[name];
}

const json& list(const json& object, const char* name) {
  const json& found = entry(object, name);
  require(found.is_array(), '"', name, "\" must be a list");
  return found;
}

template <class Record>
Record from_object(const json& object) {
  Record record{};
  each_member(record, [&](const char* name, auto& member) {
    try {
      entry(object, name).get_to(member);
    } catch (const json::type_error&) {
      fail('"', name, "\" has the wrong type");
    }
  });
  return record;
}

ProfileLibrary::Node node_of(const json& object) {
  const json& indices = list(object, "node");
  ProfileLibrary::Node node;
  require(indices.size() == node.size(), "a node has ", indices.size(), " indices, but needs 4");
  for (std::size_t axis = 0; axis < node.size(); ++axis) {
    require(indices[axis].is_number_integer(), "a node's indices must be whole numbers");
    require_between("a node's index", indices[axis].get<double>(), -1000, 1000);
    node[axis] = indices[axis].get<int>();
  }
  return node;
}

ProfileLibrary library_of(const json& file) {
  std::vector<SpectralLine> lines;
  for (const json& line : list(file, "spectrum")) lines.push_back(from_object<SpectralLine>(line));
  ProfileLibrary library(SourceSpectrum::from_lines(std::move(lines)),
                         Cosmology(from_object<CosmologyParameters>(entry(file, "cosmology"))),
                         from_object<ProfileLibraryOptions>(entry(file, "options")));
  for (const json& object : list(file, "profiles")) {
    library.restore(node_of(object), from_object<Profile>(object));
  }
  return library;
}

}  // namespace

void save_profile_library(const std::filesystem::path& path, const ProfileLibrary& library) {
  json file{{"format", format_name},
            {"format_version", format_version},
            {"cosmology", to_object(library.cosmology().parameters())},
            {"options", to_object(library.options())},
            {"profiles", json::array()}};
  for (const SpectralLine& line : library.spectrum().lines()) {
    file["spectrum"].push_back(to_object(line));
  }
  for (const ProfileLibrary::Node& node : library.solved_nodes()) {
    json object = to_object(library.profile(node));
    object["node"] = node;
    file["profiles"].push_back(std::move(object));
  }
  AtomicFile output(path);
  output.write(file.dump() + '\n');
  output.commit();
}

ProfileLibrary load_profile_library(const std::filesystem::path& path) {
  const json file = json::parse(read_file(path), nullptr, /*allow_exceptions=*/false);
  const std::string name = path.string();
  require(!file.is_discarded(), name, " is not valid JSON: it is damaged, or no profile library");
  require(file.is_object() && file.contains("format") && file["format"] == format_name, name,
          " is not a profile library");
  require(file.contains("format_version") && file["format_version"].is_number_integer(), name,
          " is damaged: it has no format_version");
  const auto version = file["format_version"].get<Index>();
  require(version == format_version, name, " has format_version ", version,
          ", but this reion reads only version ", format_version,
          version > format_version ? ": it was written by a newer one" : "");
  try {
    return library_of(file);
  } catch (const std::invalid_argument& error) {
    fail(name, " is damaged: ", error.what());
  }
}

}  // namespace reion::io

#include "reion/ionization/profile/library.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "reion/core/error.hpp"

namespace reion {
namespace {

using Node = ProfileLibrary::Node;
constexpr int axes = 4;
using Place = std::array<double, axes>;

/// A key in units of the lattice, brought inside it.
Place place_of(const ProfileKey& key) {
  require_positive("photons_per_s", key.photons_per_s);
  require_positive("density", key.density);
  require_redshift("redshift", key.redshift);
  require_positive("age_myr", key.age_myr);
  Place place{std::log10(key.photons_per_s) / 1.5, std::log2(key.density),
              3 * std::log2(1 + key.redshift), 3 * (std::log10(key.age_myr) - 2)};
  for (int axis = 0; axis < axes; ++axis) {
    double& at = place[axis];
    at = std::clamp<double>(at, ProfileLibrary::first_node[axis], ProfileLibrary::last_node[axis]);
    // Rounding must not make a key on a node need its neighbours too.
    if (std::abs(at - std::round(at)) < 1e-9) at = std::round(at);
  }
  return place;
}

/// The block of nodes that places between `low` and `high` are interpolated from.
std::vector<Node> nodes_around(const Place& low, const Place& high) {
  std::vector<Node> nodes(1);
  for (int axis = 0; axis < axes; ++axis) {
    const auto [from, to] = std::minmax(low[axis], high[axis]);
    std::vector<Node> longer;
    for (Node node : nodes) {
      for (node[axis] = static_cast<int>(std::floor(from)); node[axis] < to + 1; ++node[axis]) {
        longer.push_back(node);
      }
    }
    nodes = std::move(longer);
  }
  return nodes;
}

void require_on_lattice(const Node& node) {
  constexpr std::array names{"a node's luminosity index", "a node's density index",
                             "a node's redshift index", "a node's age index"};
  for (int axis = 0; axis < axes; ++axis) {
    require_between(names[axis], node[axis], ProfileLibrary::first_node[axis],
                    ProfileLibrary::last_node[axis]);
  }
}

}  // namespace

struct ProfileLibrary::Solution {
  Profile profile;
  ProfileSummary summary;
};

class ProfileLibrary::Store {
 public:
  /// Calls `solve` if the node is new. Only threads that want the same node wait for it.
  template <class Solve>
  const Solution& find_or(const Node& node, const Solve& solve) {
    require_on_lattice(node);
    Slot& slot = slot_of(node);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.solved) {
      Solution& solution = slot.solution;
      solution.profile = solve();
      solution.summary = summarize(solution.profile, unheated_temperature_k(key_of(node).redshift));
      slot.solved = true;
    }
    return slot.solution;
  }

  std::vector<Node> solved_nodes() {
    const std::scoped_lock lock(mutex_);
    std::vector<Node> nodes;
    for (const auto& [node, slot] : slots_) {
      if (slot.solved) nodes.push_back(node);
    }
    return nodes;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> solved = false;
    Solution solution;
  };

  Slot& slot_of(const Node& node) {
    const std::scoped_lock lock(mutex_);
    return slots_[node];
  }

  std::mutex mutex_;
  std::map<Node, Slot> slots_;
};

ProfileLibrary::ProfileLibrary(const SourceSpectrum& spectrum, const Cosmology& cosmology,
                               const ProfileLibraryOptions& options)
    : spectrum_(spectrum),
      cosmology_(cosmology),
      options_(options),
      store_(std::make_shared<Store>()) {
  require_between("min_heat_ev", options.min_heat_ev, 0, 8);
  problem(key_of(first_node)).validate();
}

ProfileKey ProfileLibrary::key_of(const Node& node) {
  require_on_lattice(node);
  return {.photons_per_s = std::pow(10, 1.5 * node[0]),
          .density = std::exp2(node[1]),
          .redshift = std::exp2(node[2] / 3.0) - 1,
          .age_myr = 100 * std::pow(10, node[3] / 3.0)};
}

Node ProfileLibrary::nearest_node(const ProfileKey& key) {
  Node node;
  std::ranges::transform(place_of(key), node.begin(),
                         [](double at) { return static_cast<int>(std::lround(at)); });
  return node;
}

ProfileProblem ProfileLibrary::problem(const ProfileKey& key) const {
  return {.spectrum = spectrum_,
          .photons_per_s = key.photons_per_s,
          .redshift = key.redshift,
          .hydrogen_per_cm3 = key.density * hydrogen_per_cm3(cosmology_, key.redshift),
          .temperature_k = unheated_temperature_k(key.redshift),
          .clumping = options_.clumping,
          .recombinations = options_.recombinations,
          .extra_heat_ev = std::max(0.0, options_.min_heat_ev + SourceSpectrum::min_energy_ev -
                                             spectrum_.mean_energy_ev()),
          .resolution = options_.resolution};
}

const ProfileLibrary::Solution& ProfileLibrary::solution(const Node& node) const {
  return store_->find_or(node, [&] {
    const ProfileKey key = key_of(node);
    return solve_profile(problem(key), key.age_myr);
  });
}

const Profile& ProfileLibrary::profile(const Node& node) const { return solution(node).profile; }

std::vector<Node> ProfileLibrary::solved_nodes() const { return store_->solved_nodes(); }

void ProfileLibrary::restore(const Node& node, Profile profile) {
  store_->find_or(node, [&] { return std::move(profile); });
}

void ProfileLibrary::fill(const ProfileKey& low, const ProfileKey& high,
                          const Workspace& workspace) const {
  const std::vector<Node> nodes = nodes_around(place_of(low), place_of(high));
  workspace.parallel_for(std::ssize(nodes),
                         [&](Index i, int) { static_cast<void>(solution(nodes[i])); });
}

/// The logarithm of Strömgren's radius at 10⁴ K, up to a constant. Fronts are interpolated relative
/// to it, which takes out most of their curvature.
double ProfileLibrary::log_sharp_front(const ProfileKey& key) const {
  double shining_myr = key.age_myr;
  if (options_.recombinations) {
    const double per_myr = options_.clumping * case_b_recombination_cm3_per_s(1e4) *
                           hydrogen_per_cm3(cosmology_, key.redshift) * seconds_per_myr *
                           key.density;
    const double recombinations = per_myr * key.age_myr;
    if (recombinations > 1e-12) shining_myr = -std::expm1(-recombinations) / per_myr;
  }
  return (std::log(key.photons_per_s) + std::log(shining_myr) - std::log(key.density)) / 3;
}

ProfileSummary ProfileLibrary::at(const ProfileKey& key) const {
  const Place place = place_of(key);
  ProfileSummary sum{.unheated_temperature_k = unheated_temperature_k(key.redshift)};
  double log_front = log_sharp_front(key);
  double log_temperature = 0;
  for (const Node& node : nodes_around(place, place)) {
    double weight = 1;
    for (int axis = 0; axis < axes; ++axis) weight *= 1 - std::abs(place[axis] - node[axis]);
    const ProfileSummary& part = solution(node).summary;
    log_front += weight * (std::log(part.front_mpc) - log_sharp_front(key_of(node)));
    log_temperature += weight * std::log(part.ionized_temperature_k);
    const auto add = [&](auto& to, const auto& from) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i] += weight * from[i];
    };
    add(sum.log_shares, part.log_shares);
    add(sum.log_heating, part.log_heating);
  }
  sum.front_mpc = std::exp(log_front);
  sum.ionized_temperature_k = std::exp(log_temperature);
  return sum;
}

}  // namespace reion

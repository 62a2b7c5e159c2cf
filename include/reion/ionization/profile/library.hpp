#pragma once

#include <array>
#include <memory>
#include <vector>

#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/ionization/profile/solver.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"
#include "reion/ionization/profile/summary.hpp"

namespace reion {

struct ProfileKey {
  double photons_per_s;
  /// 1 + δ.
  double density = 1;
  double redshift;
  double age_myr;
};

struct ProfileLibraryOptions {
  /// These three are as in `ProfileProblem`.
  double clumping = 1;
  bool recombinations = true;
  double resolution = 1;
  /// A spectrum whose mean energy is less than this above 13.6 eV is given the difference as heat.
  /// The default brings gas to 10⁴ K. With 0, a 13.6 eV line leaves it near 1 K, where it
  /// recombines hundreds of times faster.
  double min_heat_ev = 2.8;

  bool operator==(const ProfileLibraryOptions&) const = default;
};

/// Profiles of one spectrum, on a fixed lattice of keys. Each node is solved when first needed, and
/// does not depend on what was asked before. Copies share their nodes, and every call is
/// thread-safe.
///
/// The gas keeps the density and the CMB of the key's redshift throughout the source's life.
class ProfileLibrary {
 public:
  /// (i, j, k, l) stands for 10^(1.5 i) photons/s, a density of 2^j, 1 + z = 2^(k/3) and an age of
  /// 100 × 10^(l/3) Myr.
  using Node = std::array<int, 4>;
  /// 10⁴² to 10⁶⁶ photons/s, densities of 1/64 to 1024, z of 0 to 63, and 0.01 Myr to 10 Gyr.
  static constexpr Node first_node{28, -6, 0, -12};
  static constexpr Node last_node{44, 10, 18, 6};

  /// Solves nothing.
  ProfileLibrary(const SourceSpectrum& spectrum, const Cosmology& cosmology,
                 const ProfileLibraryOptions& options = {});

  /// Multilinear in the logarithms, between up to 16 nodes. A key beyond the lattice takes the
  /// tail and temperatures of the nearest edge, and its front scales as a sharp one would.
  [[nodiscard]] ProfileSummary at(const ProfileKey& key) const;

  /// Solves, in parallel, every node that keys between `low` and `high` need.
  void fill(const ProfileKey& low, const ProfileKey& high, const Workspace& workspace) const;

  /// What the library would solve for a node at `key`.
  [[nodiscard]] ProfileProblem problem(const ProfileKey& key) const;

  [[nodiscard]] static ProfileKey key_of(const Node& node);
  [[nodiscard]] static Node nearest_node(const ProfileKey& key);
  /// The reference lasts as long as any copy of the library.
  [[nodiscard]] const Profile& profile(const Node& node) const;
  /// In rising order.
  [[nodiscard]] std::vector<Node> solved_nodes() const;
  /// Takes a saved profile in place of solving. A node that is solved already stays as it is.
  void restore(const Node& node, Profile profile);

  [[nodiscard]] const SourceSpectrum& spectrum() const { return spectrum_; }
  [[nodiscard]] const Cosmology& cosmology() const { return cosmology_; }
  [[nodiscard]] const ProfileLibraryOptions& options() const { return options_; }

 private:
  struct Solution;
  class Store;
  [[nodiscard]] const Solution& solution(const Node& node) const;
  [[nodiscard]] double log_sharp_front(const ProfileKey& key) const;

  SourceSpectrum spectrum_;
  Cosmology cosmology_;
  ProfileLibraryOptions options_;
  std::shared_ptr<Store> store_;
};

}  // namespace reion

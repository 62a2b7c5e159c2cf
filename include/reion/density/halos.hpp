#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

template <Real T>
class Snapshot;

struct Halo {
  double mass_msun = 0;
  std::array<double, 3> position_mpc{};

  friend bool operator==(const Halo&, const Halo&) = default;
};

/// From rows of a mass and three positions.
[[nodiscard]] inline std::vector<Halo> halos_of(std::span<const double> rows) {
  std::vector<Halo> halos(rows.size() / 4);
  for (std::size_t n = 0; n < halos.size(); ++n)
    halos[n] = {rows[4 * n], {rows[4 * n + 1], rows[4 * n + 2], rows[4 * n + 3]}};
  return halos;
}

struct HaloSampling {
  /// Keep it from one redshift to the next, and the halos persist and grow.
  std::uint64_t seed = 1;
  /// Time and memory grow with the logarithm of the number of halos per cell.
  double min_mass_msun = 1e9;

  void validate() const;
};

/// Halos on a grid. It never changes, so threads can share it, and copies share their data.
class Halos {
 public:
  /// About how many fields' memory sampled halos take, with the sums over them.
  static constexpr double typical_fields = 3.5;

  /// Each halo goes to the cell that holds it, and one on a far face of the box wraps. The
  /// catalogue may be empty, and its order changes nothing. Masses and positions that suggest
  /// other units are refused.
  Halos(const Box& box, std::span<const Halo> catalogue);

  /// Poisson draws with the abundance and large-scale bias of `ShethTormen`, on the CPU. Rare heavy
  /// halos have their own masses; common ones are counted in narrow bins of mass.
  template <Real T>
  Halos(Snapshot<T>& snapshot, const HaloSampling& sampling);

  [[nodiscard]] const Box& box() const { return box_; }

  /// The number of halos of at least this mass. A bin that the mass cuts counts in part.
  [[nodiscard]] double count(double above_msun = 0) const;

  /// Writes, in each cell of a contiguous view, the sum of `per_halo(mass_msun)` over its halos of
  /// at least `min_mass_msun`. A halo in a bin gives the mean over the bin's mass function.
  /// `per_halo` runs on the calling thread, and must be finite and not negative.
  template <Real T>
  void sum(const std::function<double(double)>& per_halo, double min_mass_msun, View<T> out,
           Workspace& workspace) const;

  /// For the kernels.
  struct Data;

 private:
  Box box_;
  std::shared_ptr<const Data> data_;
};

}  // namespace reion

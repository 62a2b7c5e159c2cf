#pragma once

#include <cstdint>
#include <vector>

#include "reion/ionization/model.hpp"
#include "reion/sources/emitters.hpp"
#include "reion/sources/mass_dependent_zeta.hpp"
#include "reion/sources/population.hpp"

namespace reion {

/// Which cells are ionized when a sphere holds more photons than baryons.
enum class Flagging : std::uint8_t {
  /// The one at its centre.
  central_voxel,
  /// All of them. Bubbles are larger and rounder, and reionization comes sooner.
  full_sphere,
};

/// How the density is averaged over a sphere.
enum class Smoothing : std::uint8_t { sharp_k, top_hat };

/// The radii that the excursion set tries, largest first: the top one, steps of 10%, and one cell.
[[nodiscard]] std::vector<double> filter_radii_mpc(const Box& box, double max_radius_mpc);

namespace detail {

struct Rungs {
  Flagging flagging;
  Smoothing filter;
  double max_radius_mpc;

  template <Real T>
  [[nodiscard]] Filter<T> filter_at(const Box& box, double radius_mpc) const {
    return filter == Smoothing::sharp_k ? Filter<T>::sharp_k(radius_mpc)
                                        : Filter<T>::top_hat(box, radius_mpc);
  }
};

struct Ladder : Rungs {
  Population population;
};

template <Real T>
void ionize_with_halos(const Emitters& sources, double age_myr, const Rungs& rungs,
                       Snapshot<T>& snapshot, View<T> neutral_fraction);

template <Real T>
Calibration ionize_box(const Ladder& ladder, Snapshot<T>& snapshot, View<T> neutral_fraction);

template <Real T>
void ionize_planes(const Ladder& ladder, Snapshot<T>& snapshot, const Calibration& calibration,
                   Index first_plane, View<T> neutral_fraction);

}  // namespace detail

/// The excursion set of 21cmFAST 3 (Mesinger et al. 2011): a region is ionized if, at any radius,
/// it has made more ionizing photons than it has baryons. At each radius the collapsed fraction is
/// scaled to the global mean. Cells that stay neutral are partly ionized by their own sources.
/// If the snapshot has halos, they take the place of the collapsed fraction.
template <SourceModel Sources = MassDependentZeta>
struct ExcursionSet {
  Sources sources{};
  Flagging flagging = Flagging::central_voxel;
  Smoothing filter = Smoothing::sharp_k;
  /// The largest radius, which stands in for the photons' mean free path. The cost grows with its
  /// logarithm. A small box lowers it to 0.62 of its shortest side.
  double max_radius_mpc = 15;

  static constexpr bool runs_on_gpu = true;

  void validate() const {
    require_positive("model.max_radius_mpc", max_radius_mpc);
    validate_if_possible(sources);
  }

  [[nodiscard]] double photons_per_baryon(const Cosmology& cosmology, double z) const {
    return Population(sources, cosmology, z).photons_per_baryon();
  }

  /// Returns, for each radius, the logarithm of the box's mean collapsed fraction over the global.
  template <Real T>
  Calibration ionize(Snapshot<T>& snapshot, ViewOf<T> neutral_fraction) const {
    if (snapshot.has_halos()) {
      validate();
      detail::ionize_with_halos(AnySources(sources), 0, {flagging, filter, max_radius_mpc},
                                snapshot, neutral_fraction);
      return {};
    }
    return detail::ionize_box(ladder(snapshot), snapshot, neutral_fraction);
  }

  template <Real T>
  void ionize_planes(Snapshot<T>& snapshot, const Calibration& calibration, Index first_plane,
                     ViewOf<T> neutral_fraction) const {
    detail::ionize_planes(ladder(snapshot), snapshot, calibration, first_plane, neutral_fraction);
  }

 private:
  template <Real T>
  [[nodiscard]] detail::Ladder ladder(const Snapshot<T>& snapshot) const {
    validate();
    return {{flagging, filter, max_radius_mpc},
            {sources, snapshot.cosmology(), snapshot.redshift()}};
  }
};

/// The excursion set with the photons that a halo law emits in `age_myr`, and no recombinations.
struct HaloExcursionSet {
  AnyHaloLaw sources = PowerLawHalos{};
  double age_myr = 100;
  Flagging flagging = Flagging::central_voxel;
  /// A sharp cut in k rings around a bright halo.
  Smoothing filter = Smoothing::top_hat;
  double max_radius_mpc = 15;

  void validate() const {
    require_age(age_myr);
    require_positive("model.max_radius_mpc", max_radius_mpc);
  }
  [[nodiscard]] static double extra_fields() { return Halos::typical_fields; }

  template <Real T>
  void ionize(Snapshot<T>& snapshot, ViewOf<T> neutral_fraction) const {
    validate();
    detail::ionize_with_halos(sources, age_myr, {flagging, filter, max_radius_mpc}, snapshot,
                              neutral_fraction);
  }
};

}  // namespace reion

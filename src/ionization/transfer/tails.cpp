#include "ionization/transfer/tails.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ionization/transfer/cell_kernels.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "reion/ionization/emission.hpp"
#include "reion/ionization/profile/gas.hpp"

namespace reion {
namespace {

constexpr double negligible_share = 1e-4;
/// Fainter sources have the tails of one that ionizes this share of a cell.
constexpr double least_photons = 1e-3;
constexpr double ln_photons_step = 1;

/// Spreads photons from a point as `profile` spreads them beyond `nearest_mpc` from its front.
template <Real T>
Filter<T> spreading(const ProfileSummary& profile, double nearest_mpc, const Box& box) {
  // Shells, as differences of uniform balls: a radius, and the photons of its ball.
  constexpr double step = 1.2;
  const double all = profile.share_beyond(nearest_mpc);
  const double farthest = 4 * std::ranges::max(box.length_mpc);
  std::vector<std::pair<double, double>> balls{{nearest_mpc, 0}};
  double beyond = 1;
  while (beyond > 1e-6 && balls.back().first < farthest) {
    const double outer = step * balls.back().first;
    const double shell = beyond - (all > 0 ? profile.share_beyond(outer) / all : 0);
    beyond -= shell;
    balls.back().second -= shell / (step * step * step - 1);
    balls.emplace_back(outer, shell / (1 - 1 / (step * step * step)));
  }
  // What goes farther is spread evenly.
  Filter<T> filter{.radial = {box, [&](double k) {
                                double sum = k == 0 ? beyond : 0;
                                for (const auto& [radius, photons] : balls) {
                                  sum += photons * top_hat_window(k * radius);
                                }
                                return sum;
                              }}};
  // The mean over neighbouring cells vanishes at the Nyquist frequency, so the tails do not ring.
  for (int axis = 0; axis < 3; ++axis) {
    filter.multiply_along(box, axis, [&](Index i) {
      return std::pow(std::cos(box.wavenumber_per_mpc(axis, i) * box.cell_mpc(axis) / 2), 2);
    });
  }
  return filter;
}

}  // namespace

Tails::Tails(ProfileLibrary library, const Box& box, double redshift, double age_myr,
             double most_photons)
    : library_(std::move(library)),
      box_(box),
      redshift_(redshift),
      age_myr_(age_myr),
      most_photons_(most_photons),
      front_mpc_(std::cbrt(box.cell_volume_mpc3()) / 2) {
  const double column_per_cm2 =
      hydrogen_per_cm3(library_.cosmology(), redshift) * front_mpc_ * cm_per_mpc / (1 + redshift);
  if (most_photons == 0 ||
      penetrating_share(library_.spectrum(), column_per_cm2) < negligible_share) {
    return;
  }
  while (shares_.size() < 2 || emitted_at(shares_.size() - 1) > least_photons) {
    shares_.push_back(profile(emitted_at(shares_.size())).share_beyond(front_mpc_));
  }
}

double Tails::emitted_at(std::size_t node) const {
  return most_photons_ * std::exp(-ln_photons_step * static_cast<double>(node));
}

ProfileSummary Tails::profile(double emitted) const {
  const double age_myr = std::max(age_myr_, 1e-3);
  return library_.at({.photons_per_s = emitted * atoms_per_cell(library_.cosmology(), box_) /
                                       (age_myr * seconds_per_myr),
                      .redshift = redshift_,
                      .age_myr = age_myr});
}

double Tails::hard_photons(double emitted) const {
  const double at = std::clamp(std::log(most_photons_ / emitted) / ln_photons_step, 0.0,
                               static_cast<double>(shares_.size() - 1));
  const std::size_t left = std::min(static_cast<std::size_t>(at), shares_.size() - 2);
  return emitted * std::lerp(shares_[left], shares_[left + 1], at - static_cast<double>(left));
}

template <Real T>
void Tails::absorb(const Budget<T>& budget, Workspace& workspace) {
  const auto cells = static_cast<double>(box_.size());
  const double emitted =
      budget.amplitude * cells * summarise("the photons", budget.photons, workspace).mean;
  const double mean_arrivals = summarise<T>("the hard photons", budget.arrivals, workspace).mean;
  const double hard = emitted - demand_met<T>(budget.demand, budget.unmet, workspace);
  if (mean_arrivals == 0) return;
  const auto nearest = std::ranges::min_element(
      shares_, {}, [&](double share) { return std::abs(share - hard / emitted); });
  typical_photons_ = emitted_at(nearest - shares_.begin());

  Filter<T> filter = spreading<T>(profile(typical_photons_), front_mpc_, box_);
  filter.scale = 1 / mean_arrivals;
  T* exposure = budget.arrivals.data();
  inverse_transform(forward_transform<T>(budget.arrivals, box_, workspace), filter, budget.arrivals,
                    workspace);
  // A trace reaches every cell, for the photons that the gas near the fronts cannot take.
  for_all_cells(box_.cells, workspace,
                [&](Index i) { exposure[i] = std::max(exposure[i], T{1e-9F}); });

  // Photons that fall in other bubbles travel on, so the strength is found by Newton's method. The
  // absorption is concave in it, and so is approached from below.
  const ScratchField<T> after(box_.cells, workspace);
  double strength = 0;
  for (int round = 0; round < 200; ++round) {
    const Absorption absorbed =
        expose<T>(budget.demand, budget.unmet, budget.arrivals, strength, after.view(), workspace);
    const double missing = hard - absorbed.photons;
    if (std::abs(missing) < 1e-8 * emitted || absorbed.slope == 0) break;
    const double next = std::clamp(strength + missing / absorbed.slope, 0.0, 1e30);
    if (static_cast<T>(next) == static_cast<T>(strength)) break;
    strength = next;
  }
  copy<T>(after.view(), budget.unmet, workspace);
  for_all_cells(box_.cells, workspace, [&, factor = static_cast<T>(strength)](Index i) {
    exposure[i] = -std::expm1(-factor * exposure[i]);
  });
}

template <Real T>
void Tails::write_temperature(const Budget<T>& budget, View<T> temperature_k,
                              const Workspace& workspace) const {
  const ProfileSummary typical = profile(typical_photons_);
  const double unheated_k = unheated_temperature_k(redshift_);
  for_all_cells(box_.cells, workspace, [&](Index i) {
    const bool neutral = budget.unmet.data()[i] > 0;
    temperature_k.data()[i] =
        static_cast<T>(!neutral   ? typical.ionized_temperature_k
                       : matter() ? typical.temperature_k(budget.arrivals.data()[i])
                                  : unheated_k);
  });
}

#define REION_INSTANTIATE(T)                                 \
  template void Tails::absorb(const Budget<T>&, Workspace&); \
  template void Tails::write_temperature(const Budget<T>&, View<T>, const Workspace&) const;
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

#include "reion/ionization/excursion_set.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "ionization/collapse_fit.hpp"
#include "ionization/paint_spheres.hpp"

namespace reion {
namespace {

/// The radius of the sphere of unit volume.
constexpr double unit_sphere_radius = 0.620350491;
/// What recombination leaves ionized.
constexpr double relic_ionized_fraction = 2e-4;
/// Keeps the mean fix finite in a box that has no halos at all.
constexpr double least_relative_mean = 1e-9;

/// The ladder's radii that can hold a halo.
std::vector<double> usable_radii(const detail::Ladder& ladder, const Cosmology& cosmology,
                                 const Box& box) {
  if (ladder.population.photons_per_baryon() < negligible_photons_per_baryon) return {};
  std::vector<double> radii = filter_radii_mpc(box, ladder.max_radius_mpc);
  std::erase_if(radii, [&](double radius) {
    return cosmology.mass_within_msun(radius) <= ladder.population.min_mass_msun();
  });
  return radii;
}

/// The excursion set on some planes of a snapshot.
template <Real T>
class Descent {
 public:
  /// Prepares to fill `wanted`. Spheres reach in from the planes around it.
  Descent(const detail::Ladder& ladder, Snapshot<T>& snapshot, Planes wanted)
      : ladder_(ladder),
        snapshot_(snapshot),
        workspace_(snapshot.workspace()),
        box_(snapshot.box()),
        radii_(usable_radii(ladder, snapshot.cosmology(), box_)),
        wanted_(wanted),
        planes_(with_margins(wanted)),
        roots_(shape(), workspace_),
        marks_(shape(), workspace_) {}

  [[nodiscard]] std::size_t rungs() const { return radii_.size(); }

  /// With no `known` calibration the planes must be the whole box, which is then measured.
  Calibration run(const Calibration* known, View<T> neutral_fraction) {
    const Population& population = ladder_.population;
    Calibration calibration;
    Verdict<T> verdict{.threshold = std::numeric_limits<T>::infinity(), .mark = 0};
    fill(marks_.view(), 0, workspace_);
    for (std::size_t rung = 0; rung < radii_.size(); ++rung) {
      const double mean = evaluate(radii_[rung], verdict);
      calibration.push_back(known ? (*known)[rung] : std::log(std::max(mean, least_relative_mean)));
      const double threshold = std::exp(calibration.back()) / population.photons_per_baryon();
      verdict = {.threshold = static_cast<T>(collapse_root(threshold)),
                 .mark = static_cast<Mark>(radii_.size() - rung)};
    }
    for_each_run(shape(), workspace_, [&](Index plane, Index count) {
      for_cells_fast(
          ApplyVerdict<T>{verdict, roots_.view().plane(plane), marks_.view().plane(plane)}, count,
          workspace_);
    });
    if (ladder_.flagging == Flagging::full_sphere && !radii_.empty()) {
      paint_spheres(marks_.view(), {box_, radii_}, workspace_);
    }
    write_contiguous(neutral_fraction, workspace_, [&](View<T> out) { finish(calibration, out); });
    return calibration;
  }

 private:
  [[nodiscard]] Planes with_margins(Planes wanted) const {
    const bool spheres = ladder_.flagging == Flagging::full_sphere && !radii_.empty();
    const Index margin = spheres ? Spheres(box_, radii_).axes[0].reach : 0;
    if (wanted.count + 2 * margin >= box_.cells[0]) return {.first = 0, .count = box_.cells[0]};
    return {.first = wanted.first - margin, .count = wanted.count + 2 * margin};
  }

  [[nodiscard]] Shape shape() const { return {planes_.count, box_.cells[1], box_.cells[2]}; }
  [[nodiscard]] Index plane_size() const { return box_.cells[1] * box_.cells[2]; }

  /// Replaces the roots by those of `radius`, and returns the mean of f/f̄.
  double evaluate(double radius, Verdict<T> previous) {
    const CollapseFit<T> fit = fit_collapse<T>(ladder_.population, radius);
    // A cache line apart, since threads add to them all the time.
    constexpr Index spacing = 16;
    std::vector<double> sums(planes_.count * spacing);
    const auto take = [&](const CellRun<T>& run) {
      sums[run.plane * spacing] += sum_next_radius<T>(
          {previous, fit, run.values, roots_.view().plane(run.plane) + run.offset,
           marks_.view().plane(run.plane) + run.offset},
          run.count, workspace_);
    };
    if (radius > filter_radii_mpc(box_, 0).back()) {
      if (!filtered_) filtered_.emplace(snapshot_.spectrum(), planes_);
      filtered_->stream(filter(radius), workspace_, take);
    } else {
      find_cell_density(radius);
      for_each_run(box_.cells, planes_, workspace_, [&](Index plane, Index count) {
        take({.plane = plane, .offset = 0, .count = count, .values = cell_density(plane)});
      });
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0) /
           static_cast<double>(planes_.count * plane_size());
  }

  [[nodiscard]] Filter<T> filter(double radius) const { return ladder_.filter_at<T>(box_, radius); }

  /// The last rung takes the cells as they are, unless they are smaller than its `radius`.
  void find_cell_density(double radius) {
    if (radius > box_.cell_radius_mpc()) {
      smoothed_.emplace(shape(), workspace_);
      inverse_transform(snapshot_.spectrum(), filter(radius), smoothed_->view(), workspace_,
                        planes_.first);
    }
    reached_cells_ = true;
  }

  [[nodiscard]] const T* cell_density(Index plane) const {
    return smoothed_ ? smoothed_->view().plane(plane)
                     : snapshot_.density().plane(wrap(planes_.first + plane, box_.cells[0]));
  }

  void finish(const Calibration& calibration, View<T> neutral_fraction) const {
    const Population& population = ladder_.population;
    const bool begun = population.photons_per_baryon() >= negligible_photons_per_baryon;
    const double cell_mass =
        snapshot_.cosmology().mean_density_msun_per_mpc3() * box_.cell_volume_mpc3();
    for_each_run(box_.cells, wanted_, workspace_, [&](Index n, Index count) {
      const Index plane = wrap(wanted_.first + n - planes_.first, box_.cells[0]);
      const Mark* marks = marks_.view().plane(plane);
      if (reached_cells_) {
        const PartialIonization<T> partial{
            .zeta = static_cast<T>(population.zeta()),
            .mean_fix =
                static_cast<T>(population.mean_collapsed_fraction() / std::exp(calibration.back())),
            .least_mass = static_cast<T>(population.min_mass_msun() / 5 / cell_mass)};
        for_cells_fast(Settle<T>{partial, roots_.view().plane(plane), cell_density(plane), marks,
                                 neutral_fraction.plane(n)},
                       count, workspace_);
      } else {
        // No single cell can hold a halo, so none is partly ionized.
        const auto neutral = static_cast<T>(begun ? 1 : 1 - relic_ionized_fraction);
        for_cells(SettleUniformly<T>{neutral, marks, neutral_fraction.plane(n)}, count, workspace_);
      }
    });
  }

  const detail::Ladder& ladder_;
  Snapshot<T>& snapshot_;
  Workspace& workspace_;
  Box box_;
  std::vector<double> radii_;
  Planes wanted_;
  Planes planes_;
  ScratchField<T> roots_;
  ScratchField<Mark> marks_;
  std::optional<FilterSeries<T>> filtered_;
  bool reached_cells_ = false;
  /// The density of the last rung, if it is filtered.
  std::optional<ScratchField<T>> smoothed_;
};

}  // namespace

std::vector<double> filter_radii_mpc(const Box& box, double max_radius_mpc) {
  constexpr double step = 1.1;
  const double top =
      std::min(max_radius_mpc, unit_sphere_radius * std::ranges::min(box.length_mpc));
  const double bottom = std::max(box.cell_radius_mpc(), unit_sphere_radius);
  std::vector<double> radii{bottom};
  // Like 21cmFAST 3, this skips the first step above one cell.
  for (int n = 2; bottom * std::pow(step, n) < top; ++n)
    radii.push_back(bottom * std::pow(step, n));
  if (top > bottom * step) radii.push_back(top);
  std::ranges::reverse(radii);
  return radii;
}

namespace detail {

template <Real T>
Calibration ionize_box(const Ladder& ladder, Snapshot<T>& snapshot, View<T> neutral_fraction) {
  const Shape& cells = snapshot.box().cells;
  require_shape("the neutral fraction", neutral_fraction.shape(), cells);
  return Descent<T>(ladder, snapshot, {0, cells[0]}).run(nullptr, neutral_fraction);
}

template <Real T>
void ionize_planes(const Ladder& ladder, Snapshot<T>& snapshot, const Calibration& calibration,
                   Index first_plane, View<T> neutral_fraction) {
  const Shape& cells = snapshot.box().cells;
  const Index count = neutral_fraction.shape()[0];
  require_shape("the neutral fraction", neutral_fraction.shape(), {count, cells[1], cells[2]});
  if (Descent<T> slab(ladder, snapshot, {first_plane, count}); slab.rungs() == calibration.size()) {
    slab.run(&calibration, neutral_fraction);
    return;
  }
  // The calibration is for another ladder of radii, so this one is measured.
  const ScratchField<T> whole(cells, snapshot.workspace());
  ionize_box(ladder, snapshot, whole.view());
  copy_planes<T>(whole.view(), first_plane, neutral_fraction, snapshot.workspace());
}

#define REION_INSTANTIATE(T)                                             \
  template Calibration ionize_box(const Ladder&, Snapshot<T>&, View<T>); \
  template void ionize_planes(const Ladder&, Snapshot<T>&, const Calibration&, Index, View<T>);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace detail
}  // namespace reion

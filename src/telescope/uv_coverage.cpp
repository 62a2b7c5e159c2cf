#include "reion/telescope/uv_coverage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/thread_scratch.hpp"
#include "reion/core/error.hpp"
#include "telescope/pointing.hpp"

namespace reion {
namespace {

/// Baselines that round to the same multiples of this are redundant: a tenth of a wavelength at
/// 150 MHz.
constexpr double redundancy_m = 0.2;
/// Keeps the number of a cell within 32 bits.
constexpr double max_radius = 2e4;

/// Some consecutive samples in one cell.
struct Visit {
  int cell;
  Index samples;
};

/// Follows baselines across the grid during one field.
class Tracks {
 public:
  Tracks(const Telescope& telescope, double redshift, Index radius)
      : pointing_(telescope), cell_m_(telescope.station_diameter_m), radius_(radius) {
    const double hours = telescope.field_hours(redshift);
    require(pointing_.is_above_horizon(1800 * hours), "a field at declination ",
            telescope.declination_deg.value_or(telescope.latitude_deg),
            " degrees is not above the horizon for ", hours, " hours at latitude ",
            telescope.latitude_deg);
    for (Index i = 0, count = samples_per_field(telescope, redshift); i < count; ++i) {
      const double time_s = static_cast<double>(i) * telescope.integration_s - 1800 * hours;
      sines_.push_back(std::sin(Pointing::hour_angle_rad_per_s * time_s));
      cosines_.push_back(std::cos(Pointing::hour_angle_rad_per_s * time_s));
    }
  }

  [[nodiscard]] Index samples() const { return std::ssize(sines_); }

  /// Appends the visits of one baseline. `cells` has room for its samples.
  void follow(const Station& baseline, int* cells, std::vector<Visit>& visits) const {
    const Pointing& p = pointing_;
    const double east = baseline.east_m / cell_m_;
    const double meridian =
        (baseline.up_m * p.cos_latitude - baseline.north_m * p.sin_latitude) / cell_m_;
    const double polar =
        (baseline.north_m * p.cos_latitude + baseline.up_m * p.sin_latitude) / cell_m_;
    // The offsets make coordinates positive, so that truncation finds the nearest cell.
    const double u_offset = static_cast<double>(radius_) + 0.5;
    const double v_offset = u_offset + polar * p.cos_declination;
    const auto side = static_cast<int>(2 * radius_ + 1);
    const Index count = samples();
    for (Index i = 0; i < count; ++i) {
      const double u = meridian * sines_[i] + east * cosines_[i];
      const double v = (east * sines_[i] - meridian * cosines_[i]) * p.sin_declination;
      cells[i] = static_cast<int>(u + u_offset) * side + static_cast<int>(v + v_offset);
    }
    for (Index first = 0, next = 0; first < count; first = next) {
      while (next < count && cells[next] == cells[first]) ++next;
      visits.push_back({cells[first], next - first});
    }
  }

 private:
  Pointing pointing_;
  double cell_m_;
  Index radius_;
  std::vector<double> sines_;
  std::vector<double> cosines_;
};

/// Every baseline once, in sets: of redundant ones if asked, or else of a handy size.
std::vector<std::vector<Station>> baseline_sets(std::span<const Station> stations, bool redundant) {
  std::vector<std::vector<Station>> sets;
  std::map<std::array<long, 3>, std::size_t> set_of;
  const auto rounded = [](const Station& b) {
    return std::array{std::lround(b.east_m / redundancy_m), std::lround(b.north_m / redundancy_m),
                      std::lround(b.up_m / redundancy_m)};
  };
  for_each_baseline(stations, [&](Station baseline) {
    std::size_t set = sets.size();
    if (redundant) {
      const Station reversed{-baseline.east_m, -baseline.north_m, -baseline.up_m};
      if (rounded(baseline) < rounded(reversed)) baseline = reversed;
      set = set_of.try_emplace(rounded(baseline), set).first->second;
    } else if (set > 0 && sets.back().size() < 64) {
      --set;
    }
    if (set == sets.size()) sets.emplace_back();
    sets[set].push_back(baseline);
  });
  return sets;
}

/// Adds the square of the visits' total in each cell.
void add_squares(std::vector<Visit>& visits, Index* sums) {
  std::ranges::sort(visits, {}, &Visit::cell);
  for (auto visit = visits.begin(); visit != visits.end();) {
    const int cell = visit->cell;
    Index samples = 0;
    for (; visit != visits.end() && visit->cell == cell; ++visit) samples += visit->samples;
    sums[cell] += samples * samples;
  }
}

}  // namespace

Index samples_per_field(const Telescope& telescope, double redshift) {
  const double integrations = 3600 * telescope.field_hours(redshift) / telescope.integration_s;
  return static_cast<Index>(std::ceil(integrations * (1 - 1e-12)));
}

UvCoverage uv_coverage(const Telescope& telescope, double redshift, Workspace& workspace) {
  workspace.require_cpu("uv coverage");
  telescope.validate();
  const double longest = telescope.longest_baseline_m() / telescope.station_diameter_m;
  require_between("the longest baseline, in station diameters,", longest, 0, max_radius);
  // The margin covers rounding in the tracks.
  UvCoverage coverage{.radius = std::lround(longest + 1e-6),
                      .seconds_per_sample = telescope.integration_s * telescope.days};
  const Index cells = coverage.side() * coverage.side();
  // Sums of whole numbers do not depend on how they are shared out, so large grids use few parts.
  const Index parts = std::clamp<Index>((Index{1} << 24) / cells, 1, workspace.threads());
  workspace.require_memory(join("a uv grid of ", coverage.side(), " cells a side"),
                           8.0 * static_cast<double>(cells * (parts + 1)));

  const Tracks tracks(telescope, redshift, coverage.radius);
  const bool incoherent = telescope.wedge == Wedge::pessimistic;
  const auto sets = baseline_sets(telescope.stations, incoherent);
  std::vector<Index> sums(parts * cells);
  ThreadScratch<int> track(tracks.samples(), workspace);
  workspace.parallel_for(parts, [&](Index part, int thread) {
    Index* part_sums = &sums[part * cells];
    std::vector<Visit> visits;
    for (Index set = part; set < std::ssize(sets); set += parts) {
      visits.clear();
      for (const Station& baseline : sets[set]) tracks.follow(baseline, track[thread], visits);
      if (incoherent) {
        add_squares(visits, part_sums);
      } else {
        for (const Visit& visit : visits) part_sums[visit.cell] += visit.samples;
      }
    }
  });

  coverage.samples.resize(cells);
  for (Index cell = 0; cell < cells; ++cell) {
    Index both_signs = 0;
    for (Index part = 0; part < parts; ++part) {
      both_signs += sums[part * cells + cell] + sums[(part + 1) * cells - 1 - cell];
    }
    const auto sum = static_cast<double>(both_signs);
    coverage.samples[cell] = incoherent ? std::sqrt(sum) : sum;
  }
  coverage.samples[cells / 2] = 0;
  return coverage;
}

}  // namespace reion

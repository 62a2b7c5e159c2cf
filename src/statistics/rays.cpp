/// Rays advance together, a vector at a time, from a pool that stays in the L1 cache. Each pass
/// takes one step and packs the survivors, so lanes stay full however the lengths differ.

#include "statistics/rays.hpp"

#include <numeric>

#include "core/dispatch.hpp"
#include "core/gpu.hpp"
#include "core/thread_scratch.hpp"
#include "statistics/corner_grid.hpp"
#include "statistics/ray_rules.hpp"
#include "statistics/region_cursor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/rays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "statistics/ray_walkers.hpp"

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
using namespace rays;

constexpr Index rays_per_task = Index{1} << 15;

/// The starting cells and random bits of some consecutive rays.
struct Launch {
  alignas(64) std::array<std::array<float, rays_per_launch>, 3> cells{};
  alignas(64) std::array<std::array<std::uint32_t, rays_per_launch>, 4> random{};

  void draw(const Region& region, const MeanFreePathOptions& options, Index first, int count,
            RegionCursor& cursor) {
    const auto number = static_cast<std::uint32_t>(first / rays_per_launch);
    const std::uint64_t seed = options.seed;
    for (std::uint32_t ray = 0; ray < rays_per_launch; ++ray) {
      const RandomBlock block = ray_bits(number, ray, seed);
      for (int word = 0; word < 4; ++word) random[word][ray] = block[word];
    }
    const RayStarts starts(region, options.rays);
    for (int ray = 0; ray < count; ++ray) {
      const Shape cell = cursor.at(starts.rank(first + ray, random[3][ray]));
      for (int axis = 0; axis < 3; ++axis) cells[axis][ray] = static_cast<float>(cell[axis]);
    }
  }
};

/// The rays in flight, and the lengths of those that have ended since the last `tally`.
template <class Walker>
class RayPool {
 public:
  explicit RayPool(const Walker& walker) : walker_(walker) {}

  [[nodiscard]] int flying() const { return flying_; }

  /// Fewer than `rays_per_launch` are in flight.
  void add(const Launch& launch, int count) {
    for (int first = 0; first < count; first += lanes) {
      Triple cell;
      std::array<Words, 3> random;
      for (int axis = 0; axis < 3; ++axis) {
        cell[axis] = hn::Load(floats, &launch.cells[axis][first]);
        random[axis] = hn::Load(words, &launch.random[axis][first]);
      }
      const Ray ray = walker_.start(cell, random);
      for (int part = 0; part < parts; ++part) {
        hn::StoreU(ray[part], floats, &rays_[side_][part][flying_ + first]);
      }
    }
    flying_ += count;
  }

  /// Steps every ray once.
  void advance() {
    const Rays& from = rays_[side_];
    Rays& to = rays_[side_ ^= 1];
    const int count = flying_;
    int kept = 0;
    int ended = ended_;
    for (int first = 0; first < count; first += lanes) {
      const Mask real = hn::FirstN(floats, count - first);
      Ray ray;
      for (int part = 0; part < parts; ++part) ray[part] = hn::Load(floats, &from[part][first]);
      const Step step = walker_.step(ray);
      const Mask keep = hn::And(real, step.goes_on);
      const Mask end = hn::AndNot(step.goes_on, real);
#pragma GCC unroll 9
      for (int part = 0; part < parts; ++part) {
        hn::StoreU(hn::Compress(ray[part], keep), floats, &to[part][kept]);
      }
      hn::StoreU(hn::Compress(step.length, end), floats, &lengths_[ended]);
      kept += static_cast<int>(hn::CountTrue(floats, keep));
      ended += static_cast<int>(hn::CountTrue(floats, end));
    }
    flying_ = kept;
    ended_ = ended;
  }

  /// Adds the rays that have ended to `counts`, and returns their total length.
  double tally(Index* counts) {
    const RayGeometry geometry = walker_.geometry();
    double total = 0;
    for (int ray = 0; ray < ended_; ++ray) {
      const float length = lengths_[ray];
      ++counts[geometry.bin_of(length)];
      total += length < geometry.cap ? length : geometry.length_if_capped;
    }
    ended_ = 0;
    return total;
  }

 private:
  using Ray = Walker::Ray;
  static constexpr int lanes = hn::MaxLanes(floats);
  static constexpr int parts = std::tuple_size_v<Ray>;
  using Column = std::array<float, 2 * rays_per_launch + max_lanes>;
  using Rays = std::array<Column, parts>;

  alignas(64) std::array<Rays, 2> rays_{};
  Column lengths_{};
  const Walker& walker_;
  int side_ = 0;
  int flying_ = 0;
  int ended_ = 0;
};

/// Casts the rays of one task, adds them to `counts`, and returns their total length.
template <class Walker>
double cast_task(const Walker& walker, const Region& region, const MeanFreePathOptions& options,
                 Index task, Index* counts) {
  RayPool<Walker> pool(walker);
  RegionCursor cursor(region);
  Launch launch;
  double total = 0;
  const Index end = std::min((task + 1) * rays_per_task, options.rays);
  for (Index next = task * rays_per_task; next < end;) {
    const auto count = static_cast<int>(std::min<Index>(rays_per_launch, end - next));
    launch.draw(region, options, next, count, cursor);
    pool.add(launch, count);
    next += count;
    while (pool.flying() >= (next < end ? rays_per_launch : 1)) pool.advance();
    total += pool.tally(counts);
  }
  return total;
}

template <class Walker>
RayTally cast_with(const Walker& walker, const Region& region, const RayBins& bins,
                   const MeanFreePathOptions& options, Workspace& workspace) {
  ThreadScratch<Index> counts(bins.count + 1, workspace);
  std::vector<double> lengths((options.rays + rays_per_task - 1) / rays_per_task);
  workspace.parallel_for(std::ssize(lengths), [&](Index task, int thread) HWY_ATTR {
    lengths[task] = cast_task(walker, region, options, task, counts[thread]);
  });
  RayTally tally{.counts = std::vector<Index>(bins.count + 1),
                 .total_length = std::accumulate(lengths.begin(), lengths.end(), 0.0)};
  for (int thread = 0; thread < workspace.threads(); ++thread) {
    const Index* own = counts[thread];
    for (Index bin = 0; bin <= bins.count; ++bin) tally.counts[bin] += own[bin];
  }
  return tally;
}

RayTally cast(const Region& region, const RayBins& bins, const MeanFreePathOptions& options,
              Workspace& workspace) {
  const RayGeometry geometry(region.box(), bins, options.estimator);
  if (options.estimator == RayEstimator::tools21cm) {
    const CornerGrid corners(region, workspace);
    return cast_with(SteppingWalker(region.box(), corners, geometry), region, bins, options,
                     workspace);
  }
  return options.periodic
             ? cast_with(ExactWalker<true>(region, geometry), region, bins, options, workspace)
             : cast_with(ExactWalker<false>(region, geometry), region, bins, options, workspace);
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

RayTally cast_rays(const Region& region, const RayBins& bins, const MeanFreePathOptions& options,
                   Workspace& workspace) {
  // Vectors look words up by a 32-bit index.
  const Box& box = region.box();
  const bool exact = options.estimator == RayEstimator::exact;
  const Index row_words = exact ? region.words_per_row() : CornerGrid::words_per_row(box);
  require(box.cells[0] * box.cells[1] * row_words <= Index{1} << 31, "the grid has ",
          to_string(box.cells), " cells, but this estimator's rays can cross at most ",
          exact ? 4096 : 2048, " cubed");
  REION_RETURN_ON_GPU(workspace, cast_rays(region, bins, options, workspace));
  REION_DISPATCH(cast, region, bins, options, workspace);
}

}  // namespace reion
#endif

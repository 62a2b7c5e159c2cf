/// Rays advance together, a vector at a time, from a pool that stays in the L1 cache. Each pass
/// takes one step and packs the survivors, so lanes stay full however the lengths differ. A walker
/// says how one estimator's rays start and step.

#include "statistics/rays.hpp"

#include <limits>
#include <numbers>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/random.hpp"
#include "statistics/corner_grid.hpp"
#include "statistics/region_cursor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/rays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int max_lanes = 16;
constexpr int rays_per_launch = 256;
constexpr Index rays_per_task = Index{1} << 15;

constexpr hn::CappedTag<float, max_lanes> floats;
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
using Floats = hn::Vec<decltype(floats)>;
using Integers = hn::Vec<decltype(integers)>;
using Words = hn::Vec<decltype(words)>;
using Mask = hn::Mask<decltype(floats)>;
using Triple = std::array<Floats, 3>;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }

/// The middle of the part of (0, 1) that `count` bits of `random` choose, from bit `first` on.
template <int first, int count>
HWY_INLINE Floats uniform(Words random) {
  const Words bits = hn::ShiftRight<first>(random) & hn::Set(words, (1U << count) - 1);
  return (hn::ConvertTo(floats, hn::BitCast(integers, bits)) + all(0.5F)) * all(1.F / (1 << count));
}

/// Looks up cells in a grid that gives each 2^`log_bits` bits, in rows of whole words.
template <int log_bits>
class PackedGrid {
 public:
  PackedGrid(const std::uint32_t* data, const Shape& cells, Index words_per_row)
      : data_(data),
        rows_(static_cast<int>(cells[1])),
        row_words_(static_cast<int>(words_per_row)) {}

  /// The cell's bits, at the bottom of a word; zero in the lanes that are not `wanted`.
  [[nodiscard]] HWY_INLINE Words at(const Triple& cell, Mask wanted) const {
    const Integers i = hn::ConvertInRangeTo(integers, hn::IfThenElseZero(wanted, cell[0]));
    const Integers j = hn::ConvertInRangeTo(integers, hn::IfThenElseZero(wanted, cell[1]));
    const Integers k = hn::ConvertInRangeTo(integers, hn::IfThenElseZero(wanted, cell[2]));
    const Integers row = i * hn::Set(integers, rows_) + j;
    const Integers word = row * hn::Set(integers, row_words_) + hn::ShiftRight<5 - log_bits>(k);
    const Words shift = hn::BitCast(words, hn::ShiftLeft<log_bits>(k)) & hn::Set(words, 31);
    return hn::IfThenElseZero(hn::RebindMask(words, wanted),
                              hn::GatherIndex(words, data_, word) >> shift);
  }

 private:
  const std::uint32_t* data_;
  int rows_;
  int row_words_;
};

HWY_INLINE Mask has_bit(Words bits, unsigned bit) {
  return hn::RebindMask(floats, hn::TestBit(bits, hn::Set(words, 1U << bit)));
}

/// The box, in the precision of the rays.
struct Geometry {
  std::array<float, 3> last_cell{};
  std::array<float, 3> cell_sides{};

  Geometry(const Box& box, const RayBins& bins) {
    for (int axis = 0; axis < 3; ++axis) {
      last_cell[axis] = static_cast<float>(box.cells[axis] - 1);
      cell_sides[axis] = static_cast<float>(bins.cell_sides[axis]);
    }
  }

  [[nodiscard]] HWY_INLINE Mask holds(const Triple& at) const {
    const auto beyond = [&](int axis) HWY_ATTR { return at[axis] - all(last_cell[axis]); };
    return hn::And(hn::Min(hn::Min(at[0], at[1]), at[2]) >= all(0),
                   hn::Max(hn::Max(beyond(0), beyond(1)), beyond(2)) <= all(0));
  }
};

struct Step {
  Mask goes_on;
  Floats length;
};

/// Goes from one cell face to the next (Amanatides & Woo 1987).
template <bool periodic>
class ExactWalker {
 public:
  /// Along each axis: the cell, how many cells the next face is from the start, and the length of
  /// ray per cell, with the direction's sign.
  using Ray = std::array<Floats, 9>;

  ExactWalker(const Region& region, const RayBins& bins)
      : geometry_(region.box(), bins),
        mask_(region.row(0, 0), region.box().cells, region.words_per_row()),
        cap_(static_cast<float>(bins.cap)) {}

  /// The length from which a ray is capped.
  [[nodiscard]] float cap() const { return cap_; }
  [[nodiscard]] float length_if_capped() const { return cap_; }

  [[nodiscard]] HWY_INLINE Ray start(const Triple& cell, const std::array<Words, 3>& random) const {
    const Floats along = all(2) * uniform<0, 23>(random[0]) - all(1);
    const Floats across = hn::Sqrt((all(1) - along) * (all(1) + along));
    Floats sine;
    Floats cosine;
    hn::SinCos(floats, uniform<0, 16>(random[1]) * all(2 * std::numbers::pi_v<float>), sine,
               cosine);
    return {cell[0],
            cell[1],
            cell[2],
            uniform<16, 16>(random[1]),
            uniform<0, 16>(random[2]),
            uniform<16, 16>(random[2]),
            all(geometry_.cell_sides[0]) / (across * cosine),
            all(geometry_.cell_sides[1]) / (across * sine),
            all(geometry_.cell_sides[2]) / along};
  }

  HWY_INLINE Step step(Ray& ray) const {
    Triple to_face;
    for (int axis = 0; axis < 3; ++axis) to_face[axis] = ray[3 + axis] * hn::Abs(ray[6 + axis]);
    const Floats length = hn::Min(hn::Min(to_face[0], to_face[1]), to_face[2]);
    Triple cell;
    for (int axis = 0; axis < 3; ++axis) {
      const Floats crossed = hn::IfThenElseZero(to_face[axis] == length, all(1));
      ray[3 + axis] += crossed;
      Floats at = ray[axis] + hn::CopySignToAbs(crossed, ray[6 + axis]);
      if constexpr (periodic) {
        const Floats last = all(geometry_.last_cell[axis]);
        at = hn::IfThenElse(at < all(0), last, hn::IfThenZeroElse(at > last, at));
      }
      ray[axis] = cell[axis] = at;
    }
    Mask wanted = length < all(cap_);
    if constexpr (!periodic) wanted = hn::And(wanted, geometry_.holds(cell));
    return {has_bit(mask_.at(cell, wanted), 0), length};
  }

 private:
  Geometry geometry_;
  PackedGrid<0> mask_;
  float cap_;
};

/// Takes steps of one bin through the interpolated mask, as tools21cm does.
class SteppingWalker {
 public:
  /// The start, the step in cells, and how many steps the ray has survived.
  using Ray = std::array<Floats, 7>;

  SteppingWalker(const Box& box, const CornerGrid& corners, const RayBins& bins)
      : geometry_(box, bins),
        corners_(corners.words(), box.cells, CornerGrid::words_per_row(box)),
        cap_(static_cast<float>(bins.count)) {
    for (int degrees = 0; degrees < 360; ++degrees) {
      sines_[degrees] = static_cast<float>(std::sin(degrees * std::numbers::pi / 180));
      cosines_[degrees] = static_cast<float>(std::cos(degrees * std::numbers::pi / 180));
    }
  }

  [[nodiscard]] float cap() const { return cap_; }
  [[nodiscard]] static float length_if_capped() { return 0; }

  [[nodiscard]] HWY_INLINE Ray start(const Triple& cell, const std::array<Words, 3>& random) const {
    const Integers theta = degrees(random[0]);
    const Integers phi = degrees(random[1]);
    const Floats across = hn::GatherIndex(floats, sines_.data(), theta);
    return {cell[0],
            cell[1],
            cell[2],
            across * hn::GatherIndex(floats, cosines_.data(), phi) / all(geometry_.cell_sides[0]),
            across * hn::GatherIndex(floats, sines_.data(), phi) / all(geometry_.cell_sides[1]),
            hn::GatherIndex(floats, cosines_.data(), theta) / all(geometry_.cell_sides[2]),
            all(0)};
  }

  HWY_INLINE Step step(Ray& ray) const {
    const Floats length = ray[6];
    ray[6] += all(1);
    Triple at;
    Triple part;
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = hn::MulAdd(ray[6], ray[3 + axis], ray[axis]);
      part[axis] = at[axis] - hn::Floor(at[axis]);
    }
    const Words bits = corners_.at(at, hn::And(length < all(cap_), geometry_.holds(at)));
    const auto edge = [&](unsigned first) HWY_ATTR {
      return hn::IfThenElseZero(has_bit(bits, first), all(1) - part[0]) +
             hn::IfThenElseZero(has_bit(bits, first + 1), part[0]);
    };
    const auto between = [&](int axis, Floats low, Floats high)
                             HWY_ATTR { return hn::MulAdd(part[axis], high - low, low); };
    const Floats value = between(2, between(1, edge(0), edge(2)), between(1, edge(4), edge(6)));
    return {value > all(0.5F), length};
  }

 private:
  static HWY_INLINE Integers degrees(Words random) {
    return hn::BitCast(integers,
                       hn::ShiftRight<23>(hn::ShiftRight<9>(random) * hn::Set(words, 360)));
  }

  Geometry geometry_;
  PackedGrid<3> corners_;
  float cap_;
  std::array<float, 360> sines_{};
  std::array<float, 360> cosines_{};
};

/// The starting cells and random bits of some consecutive rays.
struct Launch {
  alignas(64) std::array<std::array<float, rays_per_launch>, 3> cells{};
  alignas(64) std::array<std::array<std::uint32_t, rays_per_launch>, 4> random{};

  /// Ray n of N starts anywhere in the n-th of N equal parts of the region. So every cell is as
  /// likely as any other, and rays that follow each other share their cache lines.
  void draw(const Region& region, const MeanFreePathOptions& options, Index first, int count,
            RegionCursor& cursor) {
    const auto number = static_cast<std::uint32_t>(first / rays_per_launch);
    const std::uint64_t seed = options.seed;
    for (std::uint32_t ray = 0; ray < rays_per_launch; ++ray) {
      const RandomBlock block = philox({ray, number, 0, 0}, seed);
      for (int word = 0; word < 4; ++word) random[word][ray] = block[word];
    }
    const Index last = region.cells() - 1;
    const double cells_per_ray = static_cast<double>(last + 1) / static_cast<double>(options.rays);
    for (int ray = 0; ray < count; ++ray) {
      const double place = static_cast<double>(first + ray) + random[3][ray] * 0x1p-32;
      const Shape cell = cursor.at(std::min(static_cast<Index>(place * cells_per_ray), last));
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
  double tally(Index* counts, Index bins) {
    const float cap = walker_.cap();
    double total = 0;
    for (int ray = 0; ray < ended_; ++ray) {
      const float length = lengths_[ray];
      ++counts[length < cap ? static_cast<Index>(length) : bins];
      total += length < cap ? length : walker_.length_if_capped();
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
                 Index task, Index* counts, Index bins) {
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
    total += pool.tally(counts, bins);
  }
  return total;
}

template <class Walker>
RayTally cast_with(const Walker& walker, const Region& region, const RayBins& bins,
                   const MeanFreePathOptions& options, Workspace& workspace) {
  ThreadScratch<Index> counts(bins.count + 1, workspace);
  std::vector<double> lengths((options.rays + rays_per_task - 1) / rays_per_task);
  workspace.parallel_for(std::ssize(lengths), [&](Index task, int thread) HWY_ATTR {
    lengths[task] = cast_task(walker, region, options, task, counts[thread], bins.count);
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
  if (options.estimator == RayEstimator::tools21cm) {
    const CornerGrid corners(region, workspace);
    return cast_with(SteppingWalker(region.box(), corners, bins), region, bins, options, workspace);
  }
  return options.periodic
             ? cast_with(ExactWalker<true>(region, bins), region, bins, options, workspace)
             : cast_with(ExactWalker<false>(region, bins), region, bins, options, workspace);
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
  REION_DISPATCH(cast, region, bins, options, workspace);
}

}  // namespace reion
#endif

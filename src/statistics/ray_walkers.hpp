/// A walker says how a vector of one estimator's rays starts and steps. Highway includes this once
/// for each instruction set, which is why its guard toggles.

#if defined(REION_RAY_WALKERS) == defined(HWY_TARGET_TOGGLE)
#ifdef REION_RAY_WALKERS
#undef REION_RAY_WALKERS
#else
#define REION_RAY_WALKERS
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>
#include <numbers>

#include "statistics/corner_grid.hpp"
#include "statistics/ray_rules.hpp"

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE::rays {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int max_lanes = 16;

inline constexpr hn::CappedTag<float, max_lanes> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> integers;
inline constexpr hn::RebindToUnsigned<decltype(floats)> words;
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

HWY_INLINE Mask in_box(const Triple& at, const RayGeometry& geometry) {
  const auto beyond = [&](int axis) HWY_ATTR { return at[axis] - all(geometry.last_cell[axis]); };
  return hn::And(hn::Min(hn::Min(at[0], at[1]), at[2]) >= all(0),
                 hn::Max(hn::Max(beyond(0), beyond(1)), beyond(2)) <= all(0));
}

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

  ExactWalker(const Region& region, const RayGeometry& geometry)
      : geometry_(geometry), mask_(region.row(0, 0), region.box().cells, region.words_per_row()) {}

  [[nodiscard]] const RayGeometry& geometry() const { return geometry_; }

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
    Mask wanted = length < all(geometry_.cap);
    if constexpr (!periodic) wanted = hn::And(wanted, in_box(cell, geometry_));
    return {has_bit(mask_.at(cell, wanted), 0), length};
  }

 private:
  RayGeometry geometry_;
  PackedGrid<0> mask_;
};

/// Takes steps of one bin through the interpolated mask, as tools21cm does.
class SteppingWalker {
 public:
  /// The start, the step in cells, and how many steps the ray has survived.
  using Ray = std::array<Floats, 7>;

  SteppingWalker(const Box& box, const CornerGrid& corners, const RayGeometry& geometry)
      : geometry_(geometry), corners_(corners.words(), box.cells, CornerGrid::words_per_row(box)) {}

  [[nodiscard]] const RayGeometry& geometry() const { return geometry_; }

  [[nodiscard]] HWY_INLINE Ray start(const Triple& cell, const std::array<Words, 3>& random) const {
    const Integers theta = degrees(random[0]);
    const Integers phi = degrees(random[1]);
    const Floats across = hn::GatherIndex(floats, table_.sines.data(), theta);
    return {
        cell[0],
        cell[1],
        cell[2],
        across * hn::GatherIndex(floats, table_.cosines.data(), phi) / all(geometry_.cell_sides[0]),
        across * hn::GatherIndex(floats, table_.sines.data(), phi) / all(geometry_.cell_sides[1]),
        hn::GatherIndex(floats, table_.cosines.data(), theta) / all(geometry_.cell_sides[2]),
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
    const Words bits = corners_.at(at, hn::And(length < all(geometry_.cap), in_box(at, geometry_)));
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

  RayGeometry geometry_;
  PackedGrid<3> corners_;
  DegreeTable table_;
};

}  // namespace reion::HWY_NAMESPACE::rays
HWY_AFTER_NAMESPACE();

#endif

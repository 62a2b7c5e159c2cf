#include <cmath>
#include <vector>

#include "core/dispatch.hpp"
#include "ionization/transfer/tiled_gas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ionization/transfer/grow_bubbles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A source's last photons are shared evenly over a shell no thicker than this.
constexpr float front_thickness = 0.4F;

/// The open tiles that one sphere touches.
template <Real T>
class Surroundings {
 public:
  explicit Surroundings(const TiledGas<T>& gas) : gas_(gas) {
    for (int axis = 0; axis < 3; ++axis) {
      layers_[axis].resize(gas.tiles[axis]);
      period_[axis] = static_cast<float>(gas.cells[axis]) * gas.spacing[axis];
    }
    for (Index lane = 0; lane < face; ++lane) {
      const Index j = lane / side;
      lane_offset_[0][lane] = static_cast<T>(j) * gas.spacing[1];
      lane_offset_[1][lane] = static_cast<T>(lane % side) * gas.spacing[2];
    }
  }

  /// Returns whether there are any.
  bool gather(const std::array<float, 3>& centre, float radius) {
    const std::array<Index, 3> counts{find_layers(0, centre[0], radius),
                                      find_layers(1, centre[1], radius),
                                      find_layers(2, centre[2], radius)};
    if (const Index most = counts[0] * counts[1] * counts[2]; most > std::ssize(near_)) {
      near_.resize(most);
    }
    const std::uint8_t* open = gas_.open.get();
    Near* next = near_.data();
    for (const Layer& x : std::span(layers_[0].data(), counts[0])) {
      for (const Layer& y : std::span(layers_[1].data(), counts[1])) {
        const float room = radius * radius - x.gap_squared - y.gap_squared;
        const Index row = (x.tile * gas_.tiles[1] + y.tile) * gas_.tiles[2];
        for (const Layer& z : std::span(layers_[2].data(), counts[2])) {
          *next = {row + z.tile, {x.offset, y.offset, z.offset}};
          next += open[row + z.tile] & int{z.gap_squared <= room};
        }
      }
    }
    found_ = {near_.data(), next};
    return !found_.empty();
  }

  [[nodiscard]] double need_within(float radius) const {
    const hn::Repartition<double, Tag> wide;
    const T* need = gas_.need.get();
    const auto limit = hn::Set(d, radius * radius);
    auto total = hn::Zero(wide);
    for (const Near& tile : found_) {
      auto sum = hn::Zero(d);
      for_each_vector(tile, [&](Index at, Vector squared) HWY_ATTR {
        sum = sum + hn::IfThenElseZero(hn::Le(squared, limit), hn::Load(d, need + at));
      });
      if constexpr (std::same_as<T, double>) {
        total = total + sum;
      } else {
        total = total + (hn::PromoteLowerTo(wide, sum) + hn::PromoteUpperTo(wide, sum));
      }
    }
    return hn::ReduceSum(wide, total);
  }

  /// Meets all need within `inner`, which is negative for none, and `share` of that from there to
  /// `outer`. In that shell, `hard` photons arrive for each one needed.
  void ionize(float inner, float outer, double share, double hard) const {
    T* need = gas_.need.get();
    T* arrivals = gas_.arrivals.get();
    const auto inner_limit = hn::Set(d, inner * std::abs(inner));
    const auto outer_limit = hn::Set(d, outer * outer);
    for (const Near& tile : found_) {
      auto most = hn::Zero(d);
      for_each_vector(tile, [&](Index at, Vector squared) HWY_ATTR {
        const auto beyond =
            hn::IfThenZeroElse(hn::Le(squared, inner_limit), hn::Load(d, need + at));
        const auto shell = hn::IfThenElseZero(hn::Le(squared, outer_limit), beyond);
        const auto left = hn::NegMulAdd(shell, hn::Set(d, static_cast<T>(share)), beyond);
        hn::Store(left, d, need + at);
        most = hn::Max(most, left);
        if (hard > 0) {
          hn::Store(hn::MulAdd(shell, hn::Set(d, static_cast<T>(hard)), hn::Load(d, arrivals + at)),
                    d, arrivals + at);
        }
      });
      gas_.open[tile.index] = !hn::AllTrue(d, hn::Eq(most, hn::Zero(d)));
    }
  }

 private:
  static constexpr Index side = TiledGas<T>::side;
  static constexpr Index face = side * side;
  using Tag = hn::CappedTag<T, face>;
  using Vector = hn::Vec<Tag>;
  static constexpr Tag d{};

  /// The tiles at one place along an axis: how far their first cells lie from the centre, and the
  /// square of the least distance of any.
  struct Layer {
    Index tile;
    float offset;
    float gap_squared;
  };
  struct Near {
    Index index;
    std::array<float, 3> offset;
  };

  [[nodiscard]] float nearest_image(int axis, float offset) const {
    return std::min(std::abs(offset), period_[axis] - std::abs(offset));
  }

  HWY_INLINE Index find_layers(int axis, float centre, float radius) {
    const Index cells = gas_.cells[axis];
    const Index tiles = gas_.tiles[axis];
    const float spacing = gas_.spacing[axis];
    const float reach = std::min(radius / spacing, static_cast<float>(cells) / 2);
    const auto low = static_cast<Index>(std::ceil(centre - reach));
    const Index first = low < 0 ? low + cells : low;
    const Index last = first + (static_cast<Index>(centre + reach) - low);
    const Index last_tile = last < cells ? last / side : tiles + (last - cells) / side;
    const Index count = std::min(last_tile - first / side + 1, tiles);
    const float half_tile = spacing * (side - 1) / 2;
    for (Index n = 0, tile = first / side; n < count; ++n, ++tile) {
      if (tile == tiles) tile = 0;
      const float offset = (static_cast<float>(tile * side) - centre) * spacing;
      const float gap = std::max(nearest_image(axis, offset + half_tile) - half_tile, 0.0F);
      layers_[axis][n] = {tile, offset, gap * gap};
    }
    return count;
  }

  /// Calls `visit(place, squared distances)` for the vectors of a tile.
  template <class Visit>
  HWY_INLINE void for_each_vector(const Near& tile, const Visit& visit) const {
    const auto squared = [&](int axis, Vector within_tile) HWY_ATTR {
      const auto direct = hn::Abs(hn::Set(d, tile.offset[axis]) + within_tile);
      const auto nearest = hn::Min(direct, hn::Set(d, period_[axis]) - direct);
      return nearest * nearest;
    };
    for (Index lane = 0; lane < face; lane += hn::MaxLanes(d)) {
      const auto across = squared(1, hn::LoadU(d, &lane_offset_[0][lane])) +
                          squared(2, hn::LoadU(d, &lane_offset_[1][lane]));
      for (Index i = 0; i < side; ++i) {
        visit(tile.index * TiledGas<T>::tile_size + i * face + lane,
              across + squared(0, hn::Set(d, static_cast<T>(i) * gas_.spacing[0])));
      }
    }
  }

  const TiledGas<T>& gas_;
  std::array<float, 3> period_{};
  std::array<std::array<T, face>, 2> lane_offset_{};
  std::array<std::vector<Layer>, 3> layers_;
  std::vector<Near> near_;
  std::span<const Near> found_;
};

template <Real T>
void grow(const TiledGas<T>& gas, std::span<Source> sources, float least_radius, float radius) {
  Surroundings<T> around(gas);
  for (Source& source : sources) {
    if (source.left == 0 || !around.gather(source.centre, radius)) continue;
    double to_outer = around.need_within(radius);
    if (to_outer == 0) continue;
    const double hard =
        gas.hard_photons ? std::min(gas.hard_photons(source.emitted), source.left) : 0;
    const double soft = source.left - hard;
    if (to_outer <= soft) {
      around.ionize(radius, radius, 0, 0);
      source.left -= to_outer;
      continue;
    }
    // The front lies within the radius, and bisection finds it.
    float inner = -1;
    float outer = radius;
    double to_inner = 0;
    while (outer - std::max(inner, least_radius) > front_thickness) {
      const float middle = (std::max(inner, least_radius) + outer) / 2;
      const double to_middle = around.need_within(middle);
      (to_middle <= soft ? inner : outer) = middle;
      (to_middle <= soft ? to_inner : to_outer) = to_middle;
    }
    const double shell = to_outer - to_inner;
    around.ionize(inner, outer, (soft - to_inner) / shell, hard / shell);
    source.left = 0;
  }
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void grow_bubbles(const TiledGas<T>& gas, std::span<Source> sources, float least_radius,
                  float radius) {
  REION_DISPATCH(grow<T>, gas, sources, least_radius, radius);
}

template void grow_bubbles(const TiledGas<float>&, std::span<Source>, float, float);
template void grow_bubbles(const TiledGas<double>&, std::span<Source>, float, float);

}  // namespace reion
#endif

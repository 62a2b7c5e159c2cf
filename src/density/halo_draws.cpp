#include "density/halo_draws.hpp"

#include <algorithm>

#include "core/dispatch.hpp"
#include "density/halo_weights.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "density/halo_draws.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;

/// Above this mean, the expansion about a Gaussian is within about 0.01 of the exact quantile.
constexpr float largest_summed_mean = 8;

template <Real T>
void find_levels(const T* HWY_RESTRICT density, Index size, std::int32_t* HWY_RESTRICT levels) {
  for (Index i = 0; i < size; ++i) levels[i] = DensityLevel::of(density[i]);
  std::fill(levels + size, levels + halo_chunk_cells, 0);
}

void draw_words(std::uint64_t seed, Index first, int block, std::uint32_t* HWY_RESTRICT words) {
  for (Index i = 0; i < halo_chunk_cells; ++i) {
    const RandomBlock bits = halo_words(seed, first + i, block);
    words[i] = bits[0];
    words[i + halo_chunk_cells] = bits[1];
    words[i + 2 * halo_chunk_cells] = bits[2];
    words[i + 3 * halo_chunk_cells] = bits[3];
  }
}

/// The Poisson quantile, by adding up the distribution's terms.
HWY_INLINE Vector summed_quantile(Vector mean, Vector u) {
  const Floats d;
  const Vector one = hn::Set(d, 1);
  Vector term = hn::Exp(d, hn::Neg(mean));
  // Rounding could leave the sum of all terms below the largest u.
  Vector rest = u * hn::Set(d, 1 - 0x1p-19F) - term;
  Vector count = hn::Zero(d);
#pragma GCC unroll 32
  for (int k = 1; k <= 32; ++k) {
    const auto more = rest > hn::Zero(d);
    // Leaving at fewer points makes the branch easier to predict.
    if (k % 4 == 0 && hn::AllFalse(d, more)) break;
    count = hn::MaskedAddOr(count, more, count, one);
    term = term * (mean * hn::Set(d, 1 / static_cast<float>(k)));
    rest = rest - term;
  }
  return count;
}

/// The same from its Cornish-Fisher expansion (Giles 2016), with the Gaussian quantile w of
/// Abramowitz & Stegun (26.2.23).
HWY_INLINE Vector expanded_quantile(Vector mean, Vector u) {
  const Floats d;
  const auto c = [&](float value) { return hn::Set(d, value); };
  const Vector t = hn::Sqrt(c(-2) * hn::Log(d, hn::Min(u, c(1) - u)));
  const Vector size = t - (c(2.515517F) + t * (c(0.802853F) + t * c(0.010328F))) /
                              (c(1) + t * (c(1.432788F) + t * (c(0.189269F) + t * c(0.001308F))));
  const Vector w = hn::CopySign(size, u - c(0.5F));
  const Vector root = hn::Sqrt(mean);
  const Vector skew = (c(2) + w * w) * (c(1.0F / 6) - w / (c(72) * root));
  return hn::Floor(hn::Max(mean + root * w + skew, hn::Zero(d)));
}

template <class Count>
double draw_poisson(const std::int32_t* levels, const std::uint32_t* words, const float* expected,
                    Index size, Count* HWY_RESTRICT counts) {
  const Floats d;
  const hn::RebindToSigned<Floats> signed_tag;
  const hn::RebindToUnsigned<Floats> unsigned_tag;
  const Vector limit = hn::Set(d, largest_summed_mean);
  alignas(64) std::array<float, halo_chunk_cells> drawn;
  // A loop of its own keeps the lookups clear of the next one's unpredictable branches.
  for (Index i = 0; i < round_up(size, 16); ++i) drawn[i] = expected[levels[i]];
  for (Index i = 0; i < size; i += static_cast<Index>(hn::Lanes(d))) {
    const Vector mean = hn::Load(d, &drawn[i]);
    const auto bits = hn::BitCast(signed_tag, hn::ShiftRight<9>(hn::Load(unsigned_tag, words + i)));
    const Vector u = (hn::ConvertTo(d, bits) + hn::Set(d, 0.5F)) * hn::Set(d, 0x1p-23F);
    const auto large = mean > limit;
    Vector count = summed_quantile(hn::IfThenZeroElse(large, mean), u);
    if (!hn::AllFalse(d, large)) {
      count = hn::IfThenElse(large, expanded_quantile(hn::Max(mean, limit), u), count);
    }
    hn::Store(count, d, &drawn[i]);
  }
  std::conditional_t<std::integral<Count>, std::int32_t, double> total = 0;
  for (Index i = 0; i < size; ++i) {
    const auto count = static_cast<decltype(total)>(drawn[i]);
    counts[i] = static_cast<Count>(count);
    total += count;
  }
  return total;
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
ChunkDraws::ChunkDraws(std::uint64_t seed, const T* density, Index first, Index size)
    : seed_(seed), first_(first), size_(size) {
  [&] { REION_DISPATCH(find_levels<T>, density + first, size, levels_.data()); }();
}

const std::uint32_t* ChunkDraws::words(int stream) {
  if (block_ != stream / 4) {
    block_ = stream / 4;
    [&] { REION_DISPATCH(draw_words, seed_, first_, block_, words_.data()); }();
  }
  return &words_[stream % 4 * halo_chunk_cells];
}

template <class Count>
double ChunkDraws::poisson(int stream, const float* expected, Count* counts) {
  REION_DISPATCH(draw_poisson<Count>, levels_.data(), words(stream), expected, size_, counts);
}

template ChunkDraws::ChunkDraws(std::uint64_t, const float*, Index, Index);
template ChunkDraws::ChunkDraws(std::uint64_t, const double*, Index, Index);
template double ChunkDraws::poisson(int, const float*, std::uint8_t*);
template double ChunkDraws::poisson(int, const float*, std::uint16_t*);
template double ChunkDraws::poisson(int, const float*, float*);

}  // namespace reion
#endif

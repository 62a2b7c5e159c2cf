/// Halos are drawn by rank, the mean number per cell that are heavier, and the mass function turns
/// a rank into a mass. The random numbers belong to cells and ranks, so at a later time a halo
/// keeps nearly the same rank, and has a larger mass.

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "density/halo_data.hpp"
#include "density/halo_draws.hpp"
#include "density/halo_weights.hpp"
#include "reion/density/snapshot.hpp"

namespace reion {
namespace {

/// Halos up to this rank have their own masses. From there on, each doubling of rank is a bin.
constexpr double last_single_rank = 1.0 / 32;

/// The halos between two ranks.
struct Band {
  double from = 0;
  double to = 0;
  /// By `DensityLevel`.
  std::vector<float> expected;
};

/// The mass function and the bands of one sample.
class Ranks {
 public:
  template <Real T>
  Ranks(Snapshot<T>& snapshot, double min_mass_msun)
      : abundance_(snapshot.cosmology(), snapshot.redshift()),
        cell_mpc3_(snapshot.box().cell_volume_mpc3()),
        min_mass_msun_(min_mass_msun),
        last_(abundance_.above_per_mpc3(min_mass_msun) * cell_mpc3_) {
    // The first band holds less than one halo in a hundred boxes.
    double to = last_single_rank;
    while (to * static_cast<double>(snapshot.box().size()) > 0.01) to /= 2;
    double from = 0;
    while (from < last_) {
      bands_.push_back({.from = from, .to = to});
      if (to <= last_single_rank) ++single_bands_;
      from = std::exchange(to, 2 * to);
    }
    const HaloWeights weights(snapshot.cosmology(), snapshot.redshift(), snapshot.density(),
                              snapshot.workspace());
    snapshot.workspace().parallel_for(std::ssize(bands_), [&](Index number, int) {
      Band& band = bands_[number];
      // The weights are the whole band's, so that the least mass moves no heavier halo.
      const double middle_msun = abundance_.mass_msun((band.from + band.to) / 2 / cell_mpc3_);
      band.to = std::min(band.to, last_);
      band.expected = weights.expected(middle_msun, band.to - band.from);
    });
  }

  [[nodiscard]] const HaloAbundance& abundance() const { return abundance_; }
  [[nodiscard]] std::span<const Band> singles() const {
    return std::span(bands_).first(single_bands_);
  }
  [[nodiscard]] std::span<const Band> bins() const {
    return std::span(bands_).subspan(single_bands_);
  }
  [[nodiscard]] double mass_msun(double rank) const {
    return rank >= last_ ? min_mass_msun_
                         : std::max(abundance_.mass_msun(rank / cell_mpc3_), min_mass_msun_);
  }

 private:
  HaloAbundance abundance_;
  double cell_mpc3_;
  double min_mass_msun_;
  double last_;
  std::vector<Band> bands_;
  std::size_t single_bands_ = 0;
};

/// A cell's single halos are the arrivals of a unit Poisson process in the number that the cell
/// expects above a mass. Stream 0 gives the first, which in most cells comes too late for any halo.
class SingleSampler {
 public:
  SingleSampler(const Ranks& ranks, std::uint64_t seed)
      : ranks_(&ranks), seed_(seed), totals_(DensityLevel::count), last_word_(totals_.size()) {
    for (const Band& band : ranks.singles()) {
      for (int level = 0; level < DensityLevel::count; ++level) {
        totals_[level] += band.expected[level];
      }
    }
    for (int level = 0; level < DensityLevel::count; ++level) {
      const double chance = -std::expm1(-totals_[level]);
      last_word_[level] = static_cast<std::uint32_t>(std::min(chance * 0x1p32, 0x1p32 - 1));
    }
  }

  void draw(ChunkDraws& draws, Index first, Index size, std::vector<SingleHalo>& halos) const {
    const std::uint32_t* words = draws.words(0);
    for (Index at = 0; at < size; ++at) {
      const int level = draws.level(at);
      if (words[at] <= last_word_[level]) draw_cell(first + at, level, words[at], halos);
    }
  }

 private:
  void draw_cell(Index cell, int level, std::uint32_t word, std::vector<SingleHalo>& halos) const {
    double arrival = 0;
    for (std::uint32_t draw = 1;; ++draw) {
      // A word decides the next arrival. Another refines this one, for the rarest halos.
      const RandomBlock bits = halo_words(seed_, cell, 0, draw);
      arrival -= std::log1p(-(word + (bits[0] >> 16U) * 0x1p-16 + 0x1p-17) * 0x1p-32);
      if (arrival >= totals_[level]) return;
      halos.push_back({cell, ranks_->mass_msun(rank_of(arrival, level))});
      word = bits[1];
      if (word > last_word_[level]) return;
    }
  }

  /// Searches from the light end, where most halos are.
  [[nodiscard]] double rank_of(double arrival, int level) const {
    const std::span<const Band> bands = ranks_->singles();
    double before = totals_[level];
    for (const Band& band : std::views::reverse(bands)) {
      before -= band.expected[level];
      if (arrival >= before && band.expected[level] > 0) {
        return band.from + (band.to - band.from) * (arrival - before) / band.expected[level];
      }
    }
    return bands.front().to;
  }

  const Ranks* ranks_;
  std::uint64_t seed_;
  /// By `DensityLevel`: the single halos expected, and the largest word that can give one.
  std::vector<double> totals_;
  std::vector<std::uint32_t> last_word_;
};

/// Bins whose counts are not yet drawn.
std::vector<HaloBin> make_bins(const Ranks& ranks, Index cells, const Workspace& workspace) {
  std::vector<HaloBin> bins;
  double bytes_per_cell = last_single_rank * 2 * sizeof(SingleHalo);
  for (const Band& band : ranks.bins()) {
    HaloBin& bin = bins.emplace_back(HaloBin{.lightest_msun = ranks.mass_msun(band.to),
                                             .heaviest_msun = ranks.mass_msun(band.from)});
    const double ceiling = poisson_ceiling(std::ranges::max(band.expected));
    if (ceiling > std::numeric_limits<std::uint8_t>::max()) bin.counts = Scratch<std::uint16_t>();
    if (ceiling > std::numeric_limits<std::uint16_t>::max()) bin.counts = Scratch<float>();
    std::visit([&](const auto& counts) { bytes_per_cell += sizeof(counts[0]); }, bin.counts);
  }
  workspace.require_memory("sampling halos", bytes_per_cell * static_cast<double>(cells));
  for (HaloBin& bin : bins) {
    std::visit(
        [&](auto& counts) {
          counts = workspace.borrow<std::remove_reference_t<decltype(counts[0])>>(cells);
        },
        bin.counts);
  }
  return bins;
}

}  // namespace

void HaloSampling::validate() const {
  require_between("the halos' min_mass_msun", min_mass_msun, Cosmology::min_mass_msun,
                  HaloAbundance::max_mass_msun);
}

template <Real T>
Halos::Halos(Snapshot<T>& snapshot, const HaloSampling& sampling) : box_(snapshot.box()) {
  sampling.validate();
  Workspace& workspace = snapshot.workspace();
  workspace.require_cpu("sampling halos");
  const Ranks ranks(snapshot, sampling.min_mass_msun);
  const SingleSampler sampler(ranks, sampling.seed);
  Data data{.bins = make_bins(ranks, box_.size(), workspace), .abundance = ranks.abundance()};

  struct Chunk {
    std::vector<SingleHalo> singles;
    std::vector<double> bin_totals;
  };
  std::vector<Chunk> chunks(halo_chunks(box_));
  workspace.parallel_for(std::ssize(chunks), [&](Index number, int) {
    const Index first = number * halo_chunk_cells;
    const Index size = std::min(halo_chunk_cells, box_.size() - first);
    ChunkDraws draws(sampling.seed, snapshot.density().data(), first, size);
    Chunk chunk;
    sampler.draw(draws, first, size, chunk.singles);
    for (int bin = 0; bin < std::ssize(data.bins); ++bin) {
      chunk.bin_totals.push_back(std::visit(
          [&](const auto& counts) {
            return draws.poisson(1 + bin, ranks.bins()[bin].expected.data(), counts.get() + first);
          },
          data.bins[bin].counts));
    }
    chunks[number] = std::move(chunk);
  });

  std::size_t singles = 0;
  for (const Chunk& chunk : chunks) singles += chunk.singles.size();
  data.singles.reserve(singles);
  for (const Chunk& chunk : chunks) {
    data.singles.insert(data.singles.end(), chunk.singles.begin(), chunk.singles.end());
    for (std::size_t bin = 0; bin < data.bins.size(); ++bin) {
      data.bins[bin].total += chunk.bin_totals[bin];
    }
  }
  data_ = std::make_shared<const Data>(std::move(data));
}

template Halos::Halos(Snapshot<float>&, const HaloSampling&);
template Halos::Halos(Snapshot<double>&, const HaloSampling&);

}  // namespace reion

/// Counts and sums over halos.

#include "reion/density/halos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dispatch.hpp"
#include "density/halo_data.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "density/halos.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

template <class Count>
void add_counts(const Count* HWY_RESTRICT counts, double value, Index size,
                double* HWY_RESTRICT sums) {
  for (Index i = 0; i < size; ++i) sums[i] += value * counts[i];
}

/// A halo is worth `per_bin` or `per_single`, at its index in `halos`.
template <Real T>
void sum_chunk(const Halos::Data& halos, const double* per_bin, const double* per_single,
               Index first, Index size, T* out) {
  alignas(64) std::array<double, halo_chunk_cells> sums{};
  for (std::size_t bin = 0; bin < halos.bins.size(); ++bin) {
    if (per_bin[bin] == 0) continue;
    std::visit(
        [&](const auto& counts) {
          add_counts(counts.get() + first, per_bin[bin], size, sums.data());
        },
        halos.bins[bin].counts);
  }
  const auto& singles = halos.singles;
  for (auto at = std::ranges::lower_bound(singles, first, {}, &SingleHalo::cell) - singles.begin();
       at < std::ssize(singles) && singles[at].cell < first + size; ++at) {
    sums[singles[at].cell - first] += per_single[at];
  }
  for (Index i = 0; i < size; ++i) out[first + i] = static_cast<T>(sums[i]);
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

/// The mean of `law` over the halos of `bin`, where those below `min_mass_msun` give nothing.
template <class Law>
double bin_mean(const HaloAbundance& abundance, const HaloBin& bin, double min_mass_msun,
                const Law& law) {
  // Enough for 0.1% on M² and M⁻².
  constexpr int slices = 16;
  const double lightest = std::max(bin.lightest_msun, min_mass_msun);
  if (lightest >= bin.heaviest_msun) return 0;
  const auto mass_at = [&](double slice) {
    return lightest * std::pow(bin.heaviest_msun / lightest, slice / slices);
  };
  double sum = 0;
  double halos = 0;
  for (int slice = 0; slice < slices; ++slice) {
    const double within = std::max(0.0, abundance.above_per_mpc3(mass_at(slice)) -
                                            abundance.above_per_mpc3(mass_at(slice + 1)));
    sum += within * law(mass_at(slice + 0.5));
    halos += within;
  }
  halos += abundance.above_per_mpc3(bin.lightest_msun) - abundance.above_per_mpc3(lightest);
  return halos > 0 ? sum / halos : 0;
}

void require_mass_limit(double mass_msun) {
  require(mass_msun >= 0, "the least halo mass is ", mass_msun, " Msun, but must be 0 or more");
}

}  // namespace

double Halos::count(double above_msun) const {
  require_mass_limit(above_msun);
  auto total = static_cast<double>(std::ranges::count_if(
      data_->singles, [&](const SingleHalo& halo) { return halo.mass_msun >= above_msun; }));
  for (const HaloBin& bin : data_->bins) {
    total += bin.total * bin_mean(*data_->abundance, bin, above_msun, [](double) { return 1.0; });
  }
  return total;
}

template <Real T>
void Halos::sum(const std::function<double(double)>& per_halo, double min_mass_msun, View<T> out,
                Workspace& workspace) const {
  workspace.require_cpu("summing over halos");
  require_mass_limit(min_mass_msun);
  require_shape("the sum over halos", out.shape(), box_.cells);
  require(out.is_contiguous(), "the sum over halos needs a contiguous field in C order");
  const auto law = [&](double mass_msun) {
    const double value = per_halo(mass_msun);
    require(value >= 0 && std::isfinite(value), "a halo of ", mass_msun, " Msun gives ", value,
            ", but must give a value that is finite and not negative");
    return value;
  };

  double total = 0;
  std::vector<double> per_bin;
  for (const HaloBin& bin : data_->bins) {
    per_bin.push_back(bin_mean(*data_->abundance, bin, min_mass_msun, law));
    total += per_bin.back() * bin.total;
  }
  const auto& singles = data_->singles;
  // Whole chunks, so that the workspace can lend the same block for a similar number of halos.
  const auto per_single =
      workspace.borrow<double>(round_up(std::ssize(singles) + 1, halo_chunk_cells));
  for (Index at = 0; at < std::ssize(singles); ++at) {
    per_single[at] = singles[at].mass_msun >= min_mass_msun ? law(singles[at].mass_msun) : 0;
    total += per_single[at];
  }
  require(total <= std::numeric_limits<T>::max(), "the sum over all halos is ", total,
          ", but must be at most ", std::numeric_limits<T>::max(), ": use a larger unit");

  workspace.parallel_for(halo_chunks(box_), [&](Index chunk, int) {
    const Index first = chunk * halo_chunk_cells;
    REION_DISPATCH(sum_chunk<T>, *data_, per_bin.data(), per_single.get(), first,
                   std::min(halo_chunk_cells, box_.size() - first), out.data());
  });
}

template void Halos::sum(const std::function<double(double)>&, double, View<float>,
                         Workspace&) const;
template void Halos::sum(const std::function<double(double)>&, double, View<double>,
                         Workspace&) const;

}  // namespace reion
#endif

#include "reion/telescope/mock.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "reion/core/random.hpp"
#include "reion/telescope/channel.hpp"
#include "reion/telescope/uv_coverage.hpp"
#include "telescope/wedge.hpp"

namespace reion {
namespace {

/// A complex Gaussian of unit mean square, for one mode of one slice.
template <Real T>
std::complex<T> draw_noise(std::uint64_t seed, const std::array<Index, 2>& frequency, Index slice) {
  // Keeps these counters apart from those of the initial conditions.
  constexpr std::uint32_t purpose = 0x6E6F6973;
  const RandomBlock bits =
      philox({static_cast<std::uint32_t>(frequency[0]), static_cast<std::uint32_t>(frequency[1]),
              static_cast<std::uint32_t>(slice), purpose},
             seed);
  const auto uniform = [&](int word) { return static_cast<T>((bits[word] + 0.5) * 0x1p-32); };
  return std::polar(std::sqrt(-std::log(uniform(0))), 2 * std::numbers::pi_v<T> * uniform(1));
}

/// What the telescope does to the modes of each slice.
class Response {
 public:
  Response(const Box& box, std::span<const double> redshifts, std::span<const Channel> channels,
           const Telescope& telescope, const MockOptions& options, Workspace& workspace)
      : box_(box), options_(options) {
    const double baseline_m = options.beam_baseline_m.value_or(telescope.longest_baseline_m());
    const double sigma_per_fwhm = 1 / std::sqrt(8 * std::numbers::ln2);
    // Turns a power into the mean square of a slice's unnormalised mode.
    const double per_mpc3 =
        static_cast<double>(box.cells[0] * box.cells[1]) / box.cell_volume_mpc3();
    for (std::size_t i = 0; i < channels.size(); ++i) {
      const Channel& channel = channels[i];
      const double fwhm_mpc = channel.distance_mpc * line_wavelength_m(redshifts[i]) / baseline_m;
      // Drifts of equally many samples start within half a sample of each other, and share a grid.
      UvCoverage& coverage = coverages_[samples_per_field(telescope, redshifts[i])];
      if (coverage.samples.empty() && (options.uv_sampling || options.noise)) {
        coverage = uv_coverage(telescope, redshifts[i], workspace);
      }
      slices_.push_back({.coverage = &coverage,
                         .uv_cells_mpc = 1 / channel.uv_cell_per_mpc,
                         .noise_in_1_s = channel.noise_power_mk2_mpc3(1) * per_mpc3,
                         .beam_sigma_mpc = fwhm_mpc * sigma_per_fwhm});
      reach_per_mpc_ = std::max(reach_per_mpc_,
                                static_cast<double>(coverage.radius + 2) * channel.uv_cell_per_mpc);
    }
  }

  /// No mode with a larger |k| across the line of sight survives.
  [[nodiscard]] double reach_per_mpc() const {
    return options_.uv_sampling ? reach_per_mpc_ : std::numeric_limits<double>::infinity();
  }

  template <Real T>
  void apply(const typename SliceModes<T>::Mode& mode, std::complex<T>* line) const {
    const double east = box_.fundamental_per_mpc(0) * static_cast<double>(mode.frequency[0]);
    const double north = box_.fundamental_per_mpc(1) * static_cast<double>(mode.frequency[1]);
    const double across = across_per_mpc(box_, mode);
    // A real mode keeps half of a complex draw.
    const double share = mode.is_real ? 2 : 1;
    for (Index s = 0; s < box_.cells[2]; ++s) {
      const Slice& slice = slices_[s];
      const double seconds = slice.seconds(east, north);
      if (seconds == 0 && options_.uv_sampling) {
        line[s] = 0;
        continue;
      }
      if (seconds > 0 && options_.noise) {
        line[s] += static_cast<T>(std::sqrt(share * slice.noise_in_1_s / seconds)) *
                   draw_noise<T>(options_.seed, mode.frequency, s);
      }
      if (options_.beam) {
        // The cut is far below rounding, and keeps slow subnormal numbers out of the transforms.
        const auto x = static_cast<T>(across * slice.beam_sigma_mpc);
        line[s] *= x < 10 ? std::exp(-x * x / 2) : 0;
      }
    }
  }

 private:
  struct Slice {
    const UvCoverage* coverage;
    /// uv cells per unit of k.
    double uv_cells_mpc;
    double noise_in_1_s;
    double beam_sigma_mpc;

    [[nodiscard]] double seconds(double east_per_mpc, double north_per_mpc) const {
      const auto cell = [&](double k) {
        return static_cast<Index>(k * uv_cells_mpc + std::copysign(0.5, k));
      };
      return coverage->samples.empty() ? 0
                                       : coverage->seconds(cell(east_per_mpc), cell(north_per_mpc));
    }
  };

  Box box_;
  MockOptions options_;
  /// By their number of samples.
  std::map<Index, UvCoverage> coverages_;
  std::vector<Slice> slices_;
  double reach_per_mpc_ = 0;
};

}  // namespace

void MockOptions::validate() const {
  if (beam_baseline_m)
    require_between("telescope.mock.beam_baseline_m", *beam_baseline_m, 0.1, 1e8);
  require_between("telescope.mock.wedge_depth_mpc", wedge_depth_mpc, 1, 1e6);
}

template <Real T>
void detail::observe(View<T> brightness_mk, const Box& box, std::span<const double> redshifts,
                     Depth depth, const Telescope& telescope, const Cosmology& cosmology,
                     const MockOptions& options, Workspace& workspace) {
  workspace.require_cpu("a mock observation");
  box.validate();
  telescope.validate();
  options.validate();
  require_shape("the brightness", brightness_mk.shape(), box.cells);
  std::vector<double> slice_redshift(redshifts.begin(), redshifts.end());
  if (depth == Depth::periodic) slice_redshift.assign(box.cells[2], redshifts.front());
  require(std::ssize(slice_redshift) == box.cells[2], "the lightcone has ", box.cells[2],
          " slices, but ", slice_redshift.size(), " redshifts");
  std::vector<Channel> channels;
  channels.reserve(slice_redshift.size());
  for (const double z : slice_redshift) channels.emplace_back(telescope, cosmology, z);
  summarise<T>("the brightness", brightness_mk, workspace);

  const bool has_wedge = options.remove_wedge && telescope.wedge != Wedge::foreground_free;
  if (!options.uv_sampling && !options.noise && !options.beam && !has_wedge) return;
  workspace.require_memory("a mock observation", 3 * box.field_bytes<T>());
  const Response response(box, slice_redshift, channels, telescope, options, workspace);
  SliceModes<T> sky(brightness_mk, box, response.reach_per_mpc(), workspace);
  workspace.parallel_for(std::ssize(sky.modes()), [&](Index mode, int /*thread*/) {
    response.apply<T>(sky.modes()[mode], sky.line(mode));
  });
  if (has_wedge && depth == Depth::periodic) {
    remove_periodic_wedge(sky, box, channels.front(), workspace);
  } else if (has_wedge) {
    remove_evolving_wedge(sky, box, channels, options.wedge_depth_mpc, workspace);
  }
  sky.inverse_transform(brightness_mk, workspace);
}

#define REION_INSTANTIATE(T)                                                            \
  template void detail::observe(View<T>, const Box&, std::span<const double>, Depth,    \
                                const Telescope&, const Cosmology&, const MockOptions&, \
                                Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

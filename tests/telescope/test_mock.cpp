#include <numbers>

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "reion/telescope/channel.hpp"
#include "reion/telescope/mock.hpp"
#include "reion/telescope/sensitivity.hpp"
#include "reion/telescope/uv_coverage.hpp"
#include "support/fields.hpp"

namespace reion::test {
namespace {

using std::numbers::pi;

constexpr MockOptions only_sampling{.noise = false, .beam = false, .remove_wedge = false};
constexpr MockOptions only_noise{.uv_sampling = false, .beam = false, .remove_wedge = false};
constexpr MockOptions only_beam{.uv_sampling = false, .noise = false, .remove_wedge = false};
constexpr MockOptions only_wedge{.uv_sampling = false, .noise = false, .beam = false};

/// The innermost stations of SKA1-Low, whose uv plane fits a small grid.
Telescope small_array() {
  Telescope telescope;
  std::erase_if(telescope.stations,
                [](const Station& s) { return std::hypot(s.east_m, s.north_m) > 150; });
  return telescope;
}

/// A box with one mode in each uv cell, as deep as the default band.
Box field_of_view(const Channel& channel, const Shape& cells) {
  const double side_mpc = 2 * pi / channel.uv_cell_per_mpc;
  return {cells, {side_mpc, side_mpc, 8 * channel.depth_mpc_per_mhz}};
}

std::vector<double> redshifts_from(double z_min, const Box& box, const Cosmology& cosmology) {
  std::vector<double> redshifts(box.cells[2]);
  for (Index s = 0; s < box.cells[2]; ++s) {
    redshifts[s] = cosmology.redshift_at_distance(cosmology.comoving_distance_mpc(z_min) +
                                                  static_cast<double>(s) * box.cell_mpc(2));
  }
  return redshifts;
}

/// Visits the Fourier indices and the power of each stored mode.
template <class Visit>
void for_each_power(View<const double> field, const Box& box, Workspace& workspace,
                    const Visit& visit) {
  const Spectrum<double> spectrum = forward_transform(field, box, workspace);
  const double scale = box.cell_volume_mpc3() / static_cast<double>(box.size());
  for_each_cell({box.cells[0], box.cells[1], spectrum.sheets()}, [&](Index i, Index j, Index k) {
    visit(i, j, k, scale * std::norm(spectrum.line(j, k)[i]));
  });
}

/// The time in the uv cell of a mode.
double seconds_at(Index i, Index j, const Box& box, const Channel& channel,
                  const UvCoverage& coverage) {
  return coverage.seconds(std::lround(box.wavenumber_per_mpc(0, i) / channel.uv_cell_per_mpc),
                          std::lround(box.wavenumber_per_mpc(1, j) / channel.uv_cell_per_mpc));
}

}  // namespace

TEMPLATE_TEST_CASE("a mock without noise multiplies each mode by its response", "", float, double) {
  using T = TestType;
  const Shape cells = GENERATE(Shape{16, 16, 16}, Shape{9, 14, 35}, Shape{13, 7, 1}, Shape{1, 2, 6},
                               Shape{6, 1, 17}, Shape{40, 45, 18});
  const Box box{cells, {11.0 * cells[0], 12.0 * cells[1], 7.0 * cells[2]}};
  const Cosmology cosmology;
  Telescope telescope = small_array();
  telescope.wedge = GENERATE(Wedge::moderate, Wedge::optimistic);
  const MockOptions options = GENERATE(only_beam, only_wedge, MockOptions{.noise = false});
  CAPTURE(cells, options.beam, options.remove_wedge);
  Workspace workspace;
  const Channel channel(telescope, cosmology, 9);
  const UvCoverage coverage = uv_coverage(telescope, 9, workspace);
  const double fwhm_mpc =
      channel.distance_mpc * line_wavelength_m(9) / telescope.longest_baseline_m();

  Field<T> field = white_noise<T>(cells, 1);
  Spectrum<T> spectrum = forward_transform<T>(field, box, workspace);
  for_each_cell({cells[0], cells[1], spectrum.sheets()}, [&](Index i, Index j, Index k) {
    const double across = std::hypot(box.wavenumber_per_mpc(0, i), box.wavenumber_per_mpc(1, j));
    const bool lost =
        (options.uv_sampling && seconds_at(i, j, box, channel, coverage) == 0) ||
        (options.remove_wedge && box.wavenumber_per_mpc(2, k) < channel.wedge_edge_per_mpc(across));
    const double beam =
        options.beam ? std::exp(-std::pow(across * fwhm_mpc, 2) / (16 * std::log(2))) : 1;
    spectrum.line(j, k)[i] *= static_cast<T>(lost ? 0 : beam);
  });
  Field<T> expected = make_field<T>(cells);
  inverse_transform(spectrum, {}, expected, workspace);

  observe_box(field, box, 9, telescope, cosmology, options, workspace);
  CHECK(difference(field, expected).max < tolerance<T>(3e-6, 1e-13));
}

TEST_CASE("the noise power of a mock is X² Y Ω′ T² / 2t in each uv cell") {
  const Cosmology cosmology;
  const Telescope telescope;
  Workspace workspace;
  const Channel channel(telescope, cosmology, 9.1);
  const UvCoverage coverage = uv_coverage(telescope, 9.1, workspace);
  // The smaller grid ends inside the uv plane, so that it has noise in its real modes too.
  const Index side = GENERATE(49, 2);
  const Index slices = 1024;
  const Box box = field_of_view(channel, {side, side, slices});
  Field<double> noise = uniform_field<double>(box.cells, 0);
  observe_box(noise, box, 9.1, telescope, cosmology, only_noise, workspace);

  // A cell and its opposite hold the two signs of k along the line of sight.
  std::vector<double> sums(side * side);
  for_each_power(noise, box, workspace, [&](Index i, Index j, Index k, double power) {
    sums[i * side + j] += power;
    if (k > 0 && 2 * k < slices) sums[wrap(-i, side) * side + wrap(-j, side)] += power;
  });
  const double in_one_second =
      std::pow(channel.distance_mpc * channel.system_temperature_k * 1e3, 2) *
      channel.depth_mpc_per_mhz / 1e6 * channel.solid_angle_sr / 2;
  double ratios = 0;
  double visited = 0;
  for_each_cell({side, side, 1}, [&](Index i, Index j, Index) {
    CAPTURE(side, i, j);
    const double power = sums[i * side + j] / slices;
    const double seconds = seconds_at(i, j, box, channel, coverage);
    if (seconds == 0) {
      CHECK(power < 1e-15);
    } else {
      CHECK_THAT(power * seconds / in_one_second, WithinAbs(1, 4.5 / std::sqrt(slices)));
      ratios += power * seconds / in_one_second;
      ++visited;
    }
  });
  CHECK_THAT(ratios / visited, WithinAbs(1, 4 * std::sqrt(2 / (visited * slices))));
}

TEST_CASE("the scatter of the weighted estimate over 200 mocks is the predicted error", "[slow]") {
  const Cosmology cosmology;
  const Telescope telescope;
  Workspace workspace;
  const Channel channel(telescope, cosmology, 9.1);
  const UvCoverage coverage = uv_coverage(telescope, 9.1, workspace);
  const Box box = field_of_view(channel, {48, 48, 40});
  const std::vector<double> edges{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
  const Sensitivity predicted =
      sensitivity(telescope, cosmology, 9.1, {.edges_per_mpc = edges}, workspace);

  const int mocks = 200;
  const std::size_t bins = edges.size() - 1;
  std::vector<double> sums(bins);
  std::vector<double> squares(bins);
  for (std::uint64_t seed = 0; seed < mocks; ++seed) {
    Field<double> mock = uniform_field<double>(box.cells, 0);
    observe_box(mock, box, 9.1, telescope, cosmology, {.beam = false, .seed = seed}, workspace);
    std::vector<double> weighted(bins);
    std::vector<double> weights(bins);
    for_each_power(mock, box, workspace, [&](Index i, Index j, Index l, double power) {
      const double across = std::hypot(box.wavenumber_per_mpc(0, i), box.wavenumber_per_mpc(1, j));
      const double along = box.wavenumber_per_mpc(2, l);
      if (along < channel.wedge_edge_per_mpc(across)) return;
      const double k = std::hypot(across, along);
      const double seconds = seconds_at(i, j, box, channel, coverage);
      if (seconds == 0 || k < edges.front() || k >= edges.back()) return;
      const double to_delta2 = k * k * k / (2 * pi * pi);
      const double noise = to_delta2 * channel.noise_power_mk2_mpc3(seconds);
      const auto bin = std::ranges::upper_bound(edges, k) - edges.begin() - 1;
      weighted[bin] += (to_delta2 * power - noise) / (noise * noise);
      weights[bin] += 1 / (noise * noise);
    });
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const double in_sigmas = weighted[bin] / weights[bin] / predicted.thermal_mk2[bin];
      sums[bin] += in_sigmas;
      squares[bin] += in_sigmas * in_sigmas;
    }
  }
  double pooled = 0;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    CAPTURE(bin);
    CHECK_THAT(sums[bin] / mocks, WithinAbs(0, 3.5 / std::sqrt(mocks)));
    CHECK_THAT(std::sqrt(squares[bin] / mocks), WithinAbs(1, 3.5 / std::sqrt(2 * mocks)));
    pooled += squares[bin] / mocks / bins;
  }
  CHECK_THAT(std::sqrt(pooled), WithinAbs(1, 3 / std::sqrt(2.0 * mocks * bins)));
}

TEST_CASE("each slice of a lightcone has the cells, noise and beam of its own redshift") {
  const Cosmology cosmology;
  Telescope telescope = small_array();
  telescope.scan = GENERATE(Scan::tracking, Scan::drifting);
  Workspace workspace;
  const Box box{{20, 18, 5}, {400, 380, 2000}};
  const std::vector<double> redshifts = redshifts_from(6, box, cosmology);
  const Field<double> sky = white_noise<double>(box.cells, 1);
  Field<double> cone = sky;
  observe_lightcone(cone, box, redshifts, telescope, cosmology, {.remove_wedge = false}, workspace);
  for (Index s = 0; s < box.cells[2]; ++s) {
    Field<double> coeval = sky;
    observe_box(coeval, box, redshifts[s], telescope, cosmology, {.remove_wedge = false},
                workspace);
    const auto slice = View<const double>(cone).sliced(2, s, 1);
    CHECK(difference(slice, View<const double>(coeval).sliced(2, s, 1)).max <
          1e-10 * size_of(slice).rms);
  }
}

TEST_CASE("the wedge of a lightcone follows its redshift") {
  const Cosmology cosmology;
  const Telescope telescope;
  Workspace workspace;
  const Box box{{4, 2, 551}, {2 * pi / 0.1, 10, 551 * 3.9}};
  const std::vector<double> redshifts = redshifts_from(6, box, cosmology);
  const auto edge = [&](Index slice) {
    return Channel(telescope, cosmology, redshifts[slice]).wedge_edge_per_mpc(0.1);
  };
  // The share of a wave that is left, in the nearest and in the farthest fifth.
  const auto kept = [&](double along_per_mpc) {
    const Field<double> wave = field_of<double>(box.cells, [&](Index i, Index, Index s) {
      return std::cos(pi / 2 * static_cast<double>(i) +
                      along_per_mpc * 3.9 * static_cast<double>(s));
    });
    Field<double> seen = wave;
    observe_lightcone(seen, box, redshifts, telescope, cosmology, only_wedge, workspace);
    const auto share = [&](Index first) {
      return size_of(View<const double>(seen).sliced(2, first, 110)).rms / size_of(wave).rms;
    };
    return std::pair{share(0), share(441)};
  };
  const auto [near_below, far_below] = kept(0.02);
  CHECK(std::max(near_below, far_below) < 0.02);
  const auto [near_between, far_between] = kept(edge(275));
  CHECK(near_between > 0.97);
  CHECK(far_between < 0.15);
  const auto [near_above, far_above] = kept(1.3 * edge(550));
  CHECK_THAT(near_above, WithinAbs(1, 0.02));
  CHECK_THAT(far_above, WithinAbs(1, 0.02));
}

TEST_CASE("the pieces of a lightcone sum to the whole where there is no wedge") {
  const Cosmology cosmology;
  Workspace workspace;
  const Box box = coarse_box({1, 1, GENERATE(1, 7, 128, 301)});
  const Field<double> sky = white_noise<double>(box.cells, 1);
  Field<double> seen = sky;
  observe_lightcone(seen, box, redshifts_from(6, box, cosmology), {.wedge = Wedge::optimistic},
                    cosmology, only_wedge, workspace);
  CHECK(difference(seen, sky).max < 1e-13);
}

TEMPLATE_TEST_CASE("a mock depends on its seed, but not on threads or strides", "", float, double) {
  using T = TestType;
  const Cosmology cosmology;
  const Box box = coarse_box({33, 40, 150});
  const std::vector<double> redshifts = redshifts_from(7, box, cosmology);
  const Field<T> sky = white_noise<T>(box.cells, 1, 10);
  const bool lightcone = GENERATE(false, true);
  const auto observe = [&](View<T> field, std::uint64_t seed, int threads) {
    Workspace workspace(threads);
    copy<T>(sky, field, workspace);
    if (lightcone) {
      observe_lightcone(field, box, redshifts, small_array(), cosmology, {.seed = seed}, workspace);
    } else {
      observe_box(field, box, 7, small_array(), cosmology, {.seed = seed}, workspace);
    }
  };
  Field<T> first = make_field<T>(box.cells);
  Field<T> second = make_field<T>(box.cells);
  const auto fortran = View<T>::fortran(second.data(), box.cells);
  observe(first, 1, 1);
  observe(fortran, 1, 3);
  CHECK(difference(first, fortran).max == 0);
  observe(second, 2, 1);
  CHECK(difference(first, second).rms > 0.1 * size_of(first).rms);
}

TEST_CASE("a uniform sky is kept by a mock with no steps, and lost to uv sampling") {
  Workspace workspace;
  const Box box = coarse_box({8, 8, 8});
  Field<double> field = uniform_field<double>(box.cells, 20);
  observe_box(field, box, 8, {.wedge = Wedge::foreground_free}, Cosmology{}, only_wedge, workspace);
  CHECK(difference(field, uniform_field<double>(box.cells, 20)).max == 0);
  observe_box(field, box, 8, small_array(), Cosmology{}, only_sampling, workspace);
  CHECK(size_of(field).max < 1e-13);
}

TEST_CASE("bad input to a mock is refused before the field changes") {
  const Cosmology cosmology;
  const Telescope telescope = small_array();
  Workspace workspace;
  const Box box = coarse_box({4, 4, 3});
  Field<float> field = uniform_field<float>(box.cells, 1);
  const auto refuses = [&](const Box& grid, const std::vector<double>& redshifts,
                           const MockOptions& options, const char* cause) {
    CHECK_THROWS_WITH(
        observe_lightcone(field, grid, redshifts, telescope, cosmology, options, workspace),
        ContainsSubstring(cause));
    CHECK(field(0, 0, 0) == 1);
  };
  refuses(coarse_box({4, 3, 3}), {7, 8, 9}, {}, "4x4x3 cells, but 4x3x3");
  refuses(box, {7, 8}, {}, "3 slices, but 2 redshifts");
  refuses(box, {7, 8, NAN}, {}, "redshift is nan");
  refuses(box, {7, 8, 9}, {.beam_baseline_m = 0}, "beam_baseline_m is 0");
  refuses(box, {7, 8, 9}, {.wedge_depth_mpc = -1}, "wedge_depth_mpc is -1");
  field(1, 2, 0) = NAN;
  refuses(box, {7, 8, 9}, {}, "the brightness");
}

}  // namespace reion::test

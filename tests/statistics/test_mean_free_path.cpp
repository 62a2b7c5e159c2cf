#include <hwy/targets.h>

#include <numeric>

#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "statistics/regions.hpp"
#include "support/device.hpp"

namespace reion::test {
namespace {

double sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

/// Two Monte Carlo histograms of shares agree: no bin is 5σ off, and χ² is under its mean + 5σ.
/// `inverse_rays` is the sum of 1 / rays over both.
void check_within_noise(const std::vector<double>& found, const std::vector<double>& expected,
                        double inverse_rays) {
  REQUIRE(found.size() == expected.size());
  double chi2 = 0;
  double bins = 0;
  for (std::size_t bin = 0; bin < found.size(); ++bin) {
    const double variance = std::max(found[bin], expected[bin]) * inverse_rays;
    if (variance == 0) continue;
    const double z = (found[bin] - expected[bin]) / std::sqrt(variance);
    CAPTURE(bin, found[bin], expected[bin]);
    CHECK(std::abs(z) < 5);
    chi2 += z * z;
    ++bins;
  }
  CHECK(chi2 < bins + 5 * std::sqrt(2 * bins));
}

/// The shares of every bin, and then of the capped rays.
std::vector<double> all_shares(const BubbleSizes& sizes) {
  std::vector<double> shares = sizes.fraction;
  shares.push_back(sizes.capped_fraction);
  return shares;
}

/// One exact ray, by the plainest means, in Mpc. Infinite if it is capped.
double plain_ray(const Region& region, bool periodic, RandomStream& random) {
  const Box& box = region.box();
  Shape cell{};
  do {
    for (int axis = 0; axis < 3; ++axis) cell[axis] = random.below(box.cells[axis]);
  } while (!region.contains(cell[0], cell[1], cell[2]));
  std::array<double, 3> start{};
  std::array<double, 3> direction{};
  for (int axis = 0; axis < 3; ++axis) {
    start[axis] = (static_cast<double>(cell[axis]) + random.uniform()) * box.cell_mpc(axis);
    direction[axis] = random.normal();
  }
  const double norm = std::hypot(direction[0], direction[1], direction[2]);
  while (true) {
    std::array<double, 3> to_face{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto face = static_cast<double>(cell[axis] + (direction[axis] > 0 ? 1 : 0));
      to_face[axis] = (face * box.cell_mpc(axis) - start[axis]) * norm / direction[axis];
    }
    const auto axis = std::ranges::min_element(to_face) - to_face.begin();
    if (to_face[axis] >= std::ranges::max(box.length_mpc)) return HUGE_VAL;
    cell[axis] += direction[axis] > 0 ? 1 : -1;
    const Shape wrapped{wrap(cell[0], box.cells[0]), wrap(cell[1], box.cells[1]),
                        wrap(cell[2], box.cells[2])};
    if ((!periodic && wrapped != cell) || !region.contains(wrapped[0], wrapped[1], wrapped[2])) {
      return to_face[axis];
    }
  }
}

Region sphere(const Box& box, double radius_mpc) {
  return region_where(box, [&](Index i, Index j, Index k) {
    const auto from_centre = [&](int axis, Index at) {
      return (static_cast<double>(at) + 0.5) * box.cell_mpc(axis) - box.length_mpc[axis] / 2;
    };
    return std::hypot(from_centre(0, i), from_centre(1, j), from_centre(2, k)) <= radius_mpc;
  });
}

}  // namespace

TEST_CASE("both estimators match their oracles", "[bubbles][oracle][device]") {
  const Oracle oracle = Oracle::each("statistics");
  Workspace workspace = device_workspace();
  for (const Json& entry : cases_of(oracle, "mfp")) {
    CAPTURE(entry["name"]);
    const Field<float> field = oracle.field<float>(entry["field"]);
    const double cell_mpc = entry["cell_mpc"];
    const Side side =
        entry["region"] == "value >= threshold" ? Side::at_or_above : Side::at_or_below;
    const Region region(field, box_with_cells(View<const float>(field).shape(), cell_mpc),
                        {.value = entry["threshold"], .side = side}, workspace);
    CHECK(region.cells() == entry["region_cells"]);
    const double inverse_rays = 1e-6 + 1 / entry["rays"].get<double>();

    const BubbleSizes exact = mean_free_path(region, {.rays = 1'000'000}, workspace);
    const auto exact_table = oracle.table(entry["exact_periodic"]);
    std::vector<double> shares(exact_table.begin(), exact_table.end());
    shares.push_back(entry["exact_fraction_beyond_last_bin"]);
    check_within_noise(all_shares(exact), shares, inverse_rays);
    CHECK_THAT(exact.mean_r_mpc / cell_mpc,
               WithinRel(entry["exact_mean_r_cells_capped_at_last_edge"].get<double>(), 0.005));

    const BubbleSizes peer = mean_free_path(
        region, {.estimator = RayEstimator::tools21cm, .rays = 1'000'000}, workspace);
    const auto table = oracle.table(entry["output"]);
    REQUIRE(peer.r_mpc.size() == table.shape()[0]);
    std::vector<double> found;
    std::vector<double> expected;
    for (std::size_t j = 1; j < peer.r_mpc.size(); ++j) {
      CHECK_THAT(peer.r_mpc[j], WithinRel(table(j, 0), 1e-12));
      found.push_back(peer.r_dp_dr[j] / static_cast<double>(j));
      expected.push_back(table(j, 1) / static_cast<double>(j));
    }
    check_within_noise(found, expected, inverse_rays);
    CHECK_THAT(peer.mean_r_mpc / cell_mpc, WithinRel(entry["mean_r_cells"].get<double>(), 0.005));
    CHECK_THAT(peer.mean_r_mpc, WithinRel(cell_mpc * sum(peer.r_dp_dr), 1e-12));
  }
}

TEST_CASE("one sphere gives the analytic distribution, whatever the cells' shape",
          "[bubbles][device]") {
  Workspace workspace = device_workspace();
  constexpr double a = 60;
  const Box box{.cells = GENERATE(Shape{128, 128, 128}, Shape{160, 100, 131}),
                .length_mpc = {128, 128, 128}};
  const Region region = sphere(box, a);
  const BubbleSizes sizes = mean_free_path(region, {.rays = 400'000}, workspace);
  CHECK_THAT(sizes.mean_r_mpc, WithinRel(0.75 * a, 0.01));
  double shorter = 0;
  for (std::size_t bin = 0; bin < sizes.r_mpc.size(); ++bin) {
    shorter += sizes.fraction[bin];
    const double x = std::min((sizes.r_mpc[bin] + sizes.bin_width_mpc / 2) / (2 * a), 1.0);
    CHECK_THAT(shorter, WithinAbs(x * (3 - x * x) / 2, 0.01));
  }
  const auto peak = static_cast<std::size_t>(2 * a / std::sqrt(3) / sizes.bin_width_mpc);
  CHECK_THAT(sizes.r_dp_dr[peak], WithinRel(1 / std::sqrt(3), 0.05));

  const MeanFreePathOptions stepping{.estimator = RayEstimator::tools21cm, .rays = 100'000};
  CHECK_THAT(mean_free_path(region, stepping, workspace).mean_r_mpc,
             WithinRel(0.75 * a - sizes.bin_width_mpc / 2, 0.01));
}

TEST_CASE("exact rays agree with a plain walk on awkward grids", "[bubbles][device]") {
  Workspace workspace = device_workspace();
  const Box box = GENERATE(Box{.cells = {7, 5, 37}, .length_mpc = {21, 5.5, 50}},
                           Box{.cells = {1, 13, 2}, .length_mpc = {3, 13, 4}});
  const bool periodic = GENERATE(true, false);
  const Region region = random_region(box, 0.9, 5);
  const BubbleSizes sizes =
      mean_free_path(region, {.rays = 200'001, .periodic = periodic}, workspace);
  CHECK(sizes.periodic == periodic);
  CHECK_THAT(sum(all_shares(sizes)), WithinAbs(1, 1e-12));

  constexpr int rays = 100'000;
  RandomStream random(6);
  std::vector<double> shares(sizes.fraction.size() + 1);
  for (int ray = 0; ray < rays; ++ray) {
    const double bins = plain_ray(region, periodic, random) / sizes.bin_width_mpc;
    (std::isinf(bins) ? shares.back() : shares.at(static_cast<std::size_t>(bins))) += 1.0 / rays;
  }
  check_within_noise(all_shares(sizes), shares, 1.5 / rays);
}

TEST_CASE("a few rays still start all over the region", "[bubbles]") {
  // Half of the region is lone cells, whose rays all end in the first two bins, and half is a slab.
  Workspace workspace(1);
  const Region region = region_where(box_with_cells({90, 40, 40}), [](Index i, Index j, Index k) {
    return i < 80 ? i % 2 == 1 && j % 2 == 0 && k % 2 == 0 : i > 80;
  });
  const BubbleSizes many = mean_free_path(region, {.rays = 200'000}, workspace);
  double mean_mpc = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    mean_mpc += mean_free_path(region, {.rays = 37, .seed = seed}, workspace).mean_r_mpc / 1000;
  }
  CHECK_THAT(mean_mpc, WithinRel(many.mean_r_mpc, 0.05));
}

TEST_CASE("sizes depend on the seed, and not on the threads", "[bubbles]") {
  const Region region = random_region(box_with_cells({19, 23, 45}), 0.8, 1);
  MeanFreePathOptions options{.estimator = GENERATE(RayEstimator::exact, RayEstimator::tools21cm),
                              .rays = 150'003};
  Workspace one(1);
  Workspace three(3);
  const BubbleSizes first = mean_free_path(region, options, one);
  const BubbleSizes second = mean_free_path(region, options, three);
  CHECK(first.r_dp_dr == second.r_dp_dr);
  CHECK(first.mean_r_mpc == second.mean_r_mpc);
  options.seed = 2;
  CHECK(first.r_dp_dr != mean_free_path(region, options, one).r_dp_dr);
}

TEST_CASE("every build of the kernels gives the same bubbles, to rounding", "[bubbles]") {
  const MeanFreePathOptions options{
      .estimator = GENERATE(RayEstimator::exact, RayEstimator::tools21cm),
      .rays = 50'001,
      .periodic = GENERATE(true, false)};
  const auto run_without = [&](std::int64_t targets) {
    hwy::DisableTargets(targets);
    Workspace workspace(1);
    const Region region = random_region(box_with_cells({19, 23, 45}), 0.8, 1);
    std::pair results{mean_free_path(region, options, workspace).mean_r_mpc,
                      friends_of_friends(region, {}, workspace).cells};
    hwy::DisableTargets(0);
    return results;
  };
  const auto best = run_without(0);
  // Better targets have lower bits.
  for (const std::int64_t worst_disabled : {HWY_AVX3, HWY_AVX2}) {
    const auto [mean_r_mpc, groups] = run_without(2 * worst_disabled - 1);
    CHECK_THAT(mean_r_mpc, WithinRel(best.first, 1e-3));
    CHECK(groups == best.second);
  }
}

TEST_CASE("empty and full regions have plain answers", "[bubbles][device]") {
  Workspace workspace = device_workspace();
  const Box box{.cells = {6, 7, 3}, .length_mpc = {0.6, 0.7, 0.3}};
  const BubbleSizes empty = mean_free_path(random_region(box, 0, 1), {}, workspace);
  CHECK(empty.r_dp_dr == std::vector<double>(7));
  CHECK(empty.rays == 0);
  CHECK(empty.mean_r_mpc == 0);
  CHECK(!fit_lognormal(empty).converged);

  const Region everything = random_region(box, 1, 1);
  const BubbleSizes full = mean_free_path(everything, {.rays = 1000}, workspace);
  CHECK(full.capped_fraction == 1);
  CHECK_THAT(full.mean_r_mpc, WithinRel(0.7, 1e-6));
  CHECK(std::isnan(fit_lognormal(full).curve.mu));

  CHECK_THROWS_WITH(mean_free_path(everything, {.rays = 0}, workspace),
                    ContainsSubstring("rays is 0"));
  const Box needle{.cells = {2, 2, 2}, .length_mpc = {1e-3, 1, 1e6}};
  CHECK_THROWS_WITH(mean_free_path(random_region(needle, 1, 1), {}, workspace),
                    ContainsSubstring("longest side is 2e+09 times"));
}

TEST_CASE("the fit recovers a log-normal, or says that it has not", "[bubbles]") {
  const LogNormal truth{.a = 1.008, .mu = 3.935, .sigma = 0.493};
  CHECK_THAT(truth(50), WithinAbs(0.016296, 1e-6));
  CHECK_THAT(truth.peak(), WithinAbs(40.1, 0.05));
  std::vector<double> r(GENERATE(60, 300));
  std::iota(r.begin(), r.end(), 0);
  std::vector<double> values(r.size());
  std::ranges::transform(r, values.begin(), truth);
  const LogNormalFit fit = fit_lognormal(r, values);
  CHECK(fit.converged);
  CHECK_THAT(fit.curve.a, WithinRel(truth.a, 1e-8));
  CHECK_THAT(fit.curve.mu, WithinRel(truth.mu, 1e-8));
  CHECK_THAT(fit.curve.sigma, WithinRel(truth.sigma, 1e-8));
  CHECK(fit.rms_residual < 1e-10);

  CHECK(!fit_lognormal(r, r).converged);
  CHECK(!fit_lognormal(std::span(r).first(3), std::span(values).first(3)).converged);
  CHECK_THROWS_WITH(fit_lognormal(r, std::span(values).first(3)), ContainsSubstring("3 values"));
  values[7] = std::nan("");
  CHECK_THROWS_WITH(fit_lognormal(r, values), ContainsSubstring("point 7"));
}

TEST_CASE("wider or narrower bins count the same rays", "[bubbles][device]") {
  const Region region = random_region(box_with_cells({12, 9, 24}, 2), 0.9, 5);
  Workspace workspace = device_workspace();
  const BubbleSizes usual = mean_free_path(region, {.rays = 20'000}, workspace);
  const Index bins = GENERATE(1, 6, 24, 96);
  const BubbleSizes sizes = mean_free_path(region, {.rays = 20'000, .bins = bins}, workspace);
  REQUIRE(std::ssize(sizes.fraction) == bins);
  CHECK(sizes.bin_width_mpc * static_cast<double>(bins) == 48);
  CHECK_THAT(sizes.mean_r_mpc, WithinRel(usual.mean_r_mpc, 1e-4));
  const Index groups = std::min<Index>(bins, 24);
  const auto share = [&](const std::vector<double>& shares, Index group) {
    const Index width = std::ssize(shares) / groups;
    return std::reduce(shares.begin() + group * width, shares.begin() + (group + 1) * width);
  };
  // Rounding may move a ray or two across an edge.
  for (Index group = 0; group < groups; ++group)
    CHECK_THAT(share(sizes.fraction, group), WithinAbs(share(usual.fraction, group), 1.1e-4));
  CHECK_THROWS_WITH(mean_free_path(region, {.bins = -1}, workspace),
                    ContainsSubstring("bins is -1"));
  CHECK_THROWS_WITH(
      mean_free_path(region, {.estimator = RayEstimator::tools21cm, .bins = 4}, workspace),
      ContainsSubstring("exact estimator"));
}

TEST_CASE("the fit to a curve of tools21cm has its known parameters", "[bubbles][oracle]") {
  const bool late = GENERATE(true, false);
  const Oracle oracle = late ? Oracle::bundled("statistics") : Oracle::reference("statistics");
  const auto table = oracle.table(late ? "mfp_late.npy" : "mfp_mid.npy");
  BubbleSizes sizes{.bin_width_mpc = 3};
  for (std::size_t j = 0; j < table.shape()[0]; ++j) {
    sizes.r_mpc.push_back(table(j, 0));
    sizes.r_dp_dr.push_back(table(j, 1));
  }
  const LogNormalFit fit = fit_lognormal(sizes);
  CHECK(fit.converged);
  CHECK_THAT(fit.curve.a, WithinAbs(late ? 1.089 : 1.075, 1e-3));
  CHECK_THAT(fit.curve.mu, WithinAbs(late ? 4.023 : 3.103, 1e-3));
  CHECK_THAT(fit.curve.sigma, WithinAbs(late ? 0.822 : 0.843, 1e-3));
}

}  // namespace reion::test

/// A GPU must choose the same cells as the CPU, and cast the same rays.

#include <limits>

#include "reion/core/grid.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/spherical_average.hpp"
#include "statistics/regions.hpp"
#include "statistics/single_ray.hpp"
#include "support/device.hpp"

namespace reion::test {
namespace {

MeanFreePathOptions each_kind_of_ray(Index rays) {
  const int kind = GENERATE(0, 1, 2);
  return {.estimator = kind == 2 ? RayEstimator::tools21cm : RayEstimator::exact,
          .rays = rays,
          .seed = 0x123456789,
          .periodic = kind == 0};
}

/// The sum over bins of the differences' sizes.
template <class T>
double distance(const std::vector<T>& a, const std::vector<T>& b) {
  REQUIRE(a.size() == b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(static_cast<double>(a[i] - b[i]));
  return sum;
}

}  // namespace

TEST_CASE("single rays end where the vectors' do", "[bubbles]") {
  const Box box = box_with_cells(GENERATE(Shape{19, 23, 45}, Shape{1, 13, 2}, Shape{6, 5, 64}));
  const Region region = random_region(box, GENERATE(0.3, 0.97, 1.0), 5);
  const MeanFreePathOptions options = each_kind_of_ray(20'001);
  const RayBins bins{.count = 30, .cap = 29.5, .cell_sides = {1.5, 1, 1.125}};
  CAPTURE(box.cells, region.cells(), options.estimator, options.periodic);

  const auto in_place = [](const auto* table, Index) { return table; };
  const RayTally found = cast_singly(region, bins, options, in_place, [&](const auto& single_ray) {
    std::vector<RayCounter> counters(bins.count + 2);
    for (Index ray = 0; ray < options.rays; ++ray) {
      const RayEnd end = single_ray(ray);
      ++counters.at(end.bin);
      counters.back() += end.excess;
    }
    return counters;
  });
  Workspace workspace(1);
  const RayTally expected = cast_rays(region, bins, options, workspace);
  // Other random numbers would move hundreds of rays.
  CHECK(distance(found.counts, expected.counts) <= 10);
  CHECK_THAT(found.total_length, WithinRel(expected.total_length, 2e-4));
}

TEMPLATE_TEST_CASE("a GPU chooses the same cells, from either memory", "[gpu][bubbles]", float,
                   double) {
  Workspace gpu = gpu_workspace();
  Workspace cpu;
  const Box box = box_with_cells(GENERATE(Shape{19, 23, 71}, Shape{3, 2, 64}, Shape{9, 4, 1}));
  const Threshold threshold{.value = 0.25, .side = GENERATE(Side::at_or_above, Side::at_or_below)};
  Field<TestType> field = white_noise<TestType>(box.cells, 3);
  const ScratchField<TestType> on_device(box.cells, gpu);
  copy<TestType>(field, on_device.view(), gpu);

  const Region expected(field, box, threshold, cpu);
  const Index words = box.cells[0] * box.cells[1] * expected.words_per_row();
  for (const Region& found :
       {Region(field, box, threshold, gpu), Region(on_device.view(), box, threshold, gpu)}) {
    CHECK(std::equal(found.row(0, 0), found.row(0, 0) + words, expected.row(0, 0)));
    CHECK(std::ranges::equal(found.cells_before_rows(), expected.cells_before_rows()));
  }

  field(2, 1, box.cells[2] - 1) = std::numeric_limits<TestType>::quiet_NaN();
  CHECK_THROWS_WITH(Region(field, box, threshold, gpu), ContainsSubstring("NaN in cell (2, 1, "));
}

TEST_CASE("a GPU casts the same rays, and repeats to the bit", "[gpu][bubbles]") {
  Workspace gpu = gpu_workspace();
  Workspace cpu;
  // The second box has more bins than a block counts for itself.
  const bool thin = GENERATE(false, true);
  const Box box = thin ? Box{.cells = {5, 7, 9}, .length_mpc = {0.05, 14, 18}}
                       : Box{.cells = {19, 23, 45}, .length_mpc = {28.5, 23, 50}};
  const Region region = random_region(box, 0.97, 5);
  const MeanFreePathOptions options = each_kind_of_ray(thin ? 100'001 : 5'000'001);
  CAPTURE(thin, options.estimator, options.periodic);

  const BubbleSizes expected = mean_free_path(region, options, cpu);
  const BubbleSizes found = mean_free_path(region, options, gpu);
  // Other random numbers would differ by over ten times this.
  CHECK(distance(found.fraction, expected.fraction) < (thin ? 2e-3 : 1e-4));
  CHECK_THAT(found.capped_fraction, WithinAbs(expected.capped_fraction, 1e-4));
  CHECK_THAT(found.mean_r_mpc, WithinRel(expected.mean_r_mpc, thin ? 1e-3 : 2e-5));

  const BubbleSizes again = mean_free_path(region, options, gpu);
  CHECK(again.fraction == found.fraction);
  CHECK(again.mean_r_mpc == found.mean_r_mpc);
}

TEST_CASE("the other bubble sizes refuse a GPU", "[gpu][bubbles]") {
  Workspace gpu = gpu_workspace();
  const Region region = random_region(box_with_cells({8, 8, 8}), 0.5, 1);
  CHECK_THROWS_WITH(friends_of_friends(region, {}, gpu), ContainsSubstring("only on the CPU"));
  CHECK_THROWS_WITH(spherical_average(region, {}, gpu), ContainsSubstring("only on the CPU"));
}

}  // namespace reion::test

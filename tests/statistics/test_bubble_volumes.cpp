#include <set>

#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/spherical_average.hpp"
#include "statistics/regions.hpp"

namespace reion::test {
namespace {

std::vector<Index> flood_fill(const Region& region, bool periodic) {
  const Shape& shape = region.box().cells;
  std::set<Shape> left;
  for_each_cell(shape, [&](Index i, Index j, Index k) {
    if (region.contains(i, j, k)) left.insert({i, j, k});
  });
  std::vector<Index> sizes;
  while (!left.empty()) {
    std::vector<Shape> group{left.extract(left.begin()).value()};
    for (std::size_t next = 0; next < group.size(); ++next) {
      for (int face = 0; face < 6; ++face) {
        Shape cell = group[next];
        cell[face / 2] += face % 2 == 0 ? 1 : -1;
        if (periodic) cell[face / 2] = wrap(cell[face / 2], shape[face / 2]);
        if (left.erase(cell) != 0) group.push_back(cell);
      }
    }
    sizes.push_back(std::ssize(group));
  }
  std::ranges::sort(sizes, std::greater{});
  return sizes;
}

template <Real T>
double mean_about(View<const T> field, const Box& box, const Shape& centre, double radius_mpc,
                  bool periodic) {
  Shape reach{};
  for (int axis = 0; axis < 3; ++axis) {
    reach[axis] = static_cast<Index>(radius_mpc / box.cell_mpc(axis));
  }
  double sum = 0;
  double count = 0;
  const Shape span{2 * reach[0] + 1, 2 * reach[1] + 1, 2 * reach[2] + 1};
  for_each_cell(span, [&](Index i, Index j, Index k) {
    Shape cell{i - reach[0], j - reach[1], k - reach[2]};
    double squared = 0;
    bool counts = true;
    for (int axis = 0; axis < 3; ++axis) {
      const double offset_mpc = static_cast<double>(cell[axis]) * box.cell_mpc(axis);
      squared += offset_mpc * offset_mpc;
      const Index at = centre[axis] + cell[axis];
      cell[axis] = wrap_nearby(at, box.cells[axis]);
      counts = counts && (periodic || at == cell[axis]);
    }
    if (squared > radius_mpc * radius_mpc) return;
    ++count;
    if (counts) sum += field(cell[0], cell[1], cell[2]);
  });
  return sum / count;
}

}  // namespace

TEST_CASE("friends of friends agrees with a flood fill", "[bubbles]") {
  Workspace workspace(2);
  const Shape shape = GENERATE(Shape{9, 7, 70}, Shape{6, 5, 64}, Shape{3, 4, 131}, Shape{1, 20, 33},
                               Shape{12, 1, 32}, Shape{11, 13, 1}, Shape{2, 2, 2});
  const double share = GENERATE(0.0, 0.15, 0.3, 0.55, 0.95, 1.0);
  const bool periodic = GENERATE(true, false);
  CAPTURE(shape, share, periodic);
  const Region region = random_region(box_with_cells(shape, 2), share, 8);
  const BubbleVolumes volumes = friends_of_friends(region, {.periodic = periodic}, workspace);
  REQUIRE(volumes.cells == flood_fill(region, periodic));
  if (region.cells() == 0) {
    CHECK(volumes.largest_fraction == 0);
    return;
  }
  const auto largest = static_cast<double>(volumes.cells.front());
  CHECK(volumes.volume_mpc3.front() == 8 * largest);
  CHECK(volumes.largest_fraction == largest / static_cast<double>(region.cells()));
}

TEST_CASE("friends of friends matches tools21cm", "[bubbles][oracle]") {
  const Oracle oracle = Oracle::bundled("statistics");
  Workspace workspace(1);
  for (const Json& entry : cases_of(oracle, "friends_of_friends")) {
    const Field<float> field = oracle.field<float>(entry["field"]);
    const Region region(field, box_with_cells(View<const float>(field).shape()),
                        {.value = entry["threshold"]}, workspace);
    CHECK(friends_of_friends(region, {.periodic = false}, workspace).cells ==
          entry["cells"].get<std::vector<Index>>());
  }
}

TEMPLATE_TEST_CASE("the spherical average agrees with direct sums", "[bubbles]", float, double) {
  const Box box{.cells = {11, 8, 15}, .length_mpc = {11, 12, 15}};
  const SphericalAverageOptions options{.threshold = GENERATE(0.6037, 0.9513),
                                        .radii_mpc = {0.5, 1, 1.5, 2, 3, 3.1, 4.4, 5, 6.5},
                                        .periodic = GENERATE(true, false)};
  RandomStream random(4);
  const Field<TestType> stored = field_of<TestType>({15, 8, 11}, [&](Index k, Index, Index i) {
    return random.uniform() < (k < 8 || i < 3 ? 0.97 : 0.3);
  });
  const auto field = View<const TestType>(stored).permuted({2, 1, 0});

  std::vector<Index> expected(options.radii_mpc.size());
  for_each_cell(box.cells, [&](Index i, Index j, Index k) {
    for (auto r = std::ssize(expected) - 1; r >= 0; --r) {
      if (mean_about(field, box, {i, j, k}, options.radii_mpc[r], options.periodic) >=
          options.threshold) {
        ++expected[r];
        return;
      }
    }
  });
  Workspace workspace(GENERATE(1, 3));
  CHECK(spherical_average(field, box, options, workspace).cells == expected);
  CHECK(spherical_average(Region(field, box, {}, workspace), options, workspace).cells == expected);
}

TEST_CASE("the spherical average matches tools21cm at whole radii", "[bubbles][oracle]") {
  const Oracle oracle = Oracle::bundled("statistics");
  Workspace workspace(2);
  for (const Json& entry : cases_of(oracle, "spherical_average")) {
    const Field<float> field = oracle.field<float>(entry["field"]);
    const SphereSizes sizes = spherical_average(
        field, box_with_cells(View<const float>(field).shape(), entry["cell_mpc"]),
        {.threshold = entry["threshold"], .radii_mpc = entry["r_mpc"], .periodic = false},
        workspace);
    CHECK(sizes.fraction == entry["fraction"].get<std::vector<double>>());
  }
}

TEST_CASE("the spherical average of uniform fields, and of bad input", "[bubbles]") {
  Workspace workspace(1);
  const Box box = Box::cube(14, 28);
  Field<float> field = uniform_field<float>(box.cells, 1);
  const SphereSizes full = spherical_average(field, box, {.threshold = 1}, workspace);
  REQUIRE(full.r_mpc.size() == 20);
  CHECK(full.r_mpc.front() == 4);
  CHECK(full.mean_r_mpc == 14);
  CHECK(full.volume_fraction == 1);
  const SphereSizes empty = spherical_average(random_region(box, 0, 1), {}, workspace);
  CHECK(empty.fraction == std::vector<double>(20));
  CHECK(empty.volume_fraction == 0);

  CHECK_THROWS_WITH(spherical_average(field, box, {.radii_mpc = {3, 2}}, workspace),
                    ContainsSubstring("2 follows 3"));
  CHECK_THROWS_WITH(spherical_average(field, box, {.radii_mpc = {15}}, workspace),
                    ContainsSubstring("radii_mpc is 15"));
  CHECK_THROWS_WITH(spherical_average(random_region(Box::cube(4, 4), 1, 1), {}, workspace),
                    ContainsSubstring("must exceed two cells"));
  field(1, 2, 3) = std::nanf("");
  CHECK_THROWS_WITH(spherical_average(field, box, {}, workspace), ContainsSubstring("1, 2, 3"));
}

}  // namespace reion::test

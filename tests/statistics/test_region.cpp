#include <limits>

#include "statistics/regions.hpp"

namespace reion::test {

TEMPLATE_TEST_CASE("a region holds the cells that pass, for any strides", "[bubbles]", float,
                   double) {
  Workspace workspace(3);
  const Shape shape = GENERATE(Shape{5, 7, 71}, Shape{3, 2, 64}, Shape{9, 4, 1});
  const Side side = GENERATE(Side::at_or_above, Side::at_or_below);
  const Field<TestType> stored = white_noise<TestType>({shape[2], shape[0], shape[1]}, 3);
  const auto field = View<const TestType>(stored).permuted({1, 2, 0});
  const Region region(field, box_with_cells(shape), {.value = 0.25, .side = side}, workspace);

  Index cells = 0;
  Index wrong = 0;
  for_each_cell(shape, [&](Index i, Index j, Index k) {
    const bool passes = side == Side::at_or_above ? field(i, j, k) >= 0.25 : field(i, j, k) <= 0.25;
    cells += passes ? 1 : 0;
    wrong += region.contains(i, j, k) == passes ? 0 : 1;
  });
  CHECK(wrong == 0);
  CHECK(region.cells() == cells);
  CHECK(region.volume_fraction() == static_cast<double>(cells) / static_cast<double>(field.size()));
}

TEMPLATE_TEST_CASE("a value on the threshold is on both sides", "[bubbles]", float, double) {
  Workspace workspace(1);
  const Box box = Box::cube(3, 3);
  const Threshold threshold{.value = 0.2, .side = GENERATE(Side::at_or_above, Side::at_or_below)};
  CHECK(Region(uniform_field<TestType>(box.cells, 0.2), box, threshold, workspace).cells() == 27);
  CHECK(to_string(threshold) ==
        (threshold.side == Side::at_or_above ? "value >= 0.2" : "value <= 0.2"));
}

TEST_CASE("a region refuses bad input by name", "[bubbles]") {
  Workspace workspace(2);
  const Box box = box_with_cells({3, 4, 40});
  Field<float> field = uniform_field<float>(box.cells, 1);
  CHECK_THROWS_WITH(Region(field, Box::cube(4, 4), {}, workspace), ContainsSubstring("3x4x40"));
  CHECK_THROWS_WITH(Region(field, box, {.value = std::nan("")}, workspace),
                    ContainsSubstring("threshold is nan"));
  const Index k = GENERATE(5, 39);
  field(2, 1, k) = GENERATE(std::nanf(""), -std::numeric_limits<float>::infinity());
  CHECK_THROWS_WITH(Region(field, box, {}, workspace), ContainsSubstring(join("2, 1, ", k)));
}

}  // namespace reion::test

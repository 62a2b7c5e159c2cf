#include <limits>
#include <stdexcept>
#include <vector>

#include "reion/core/grid.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Copies work between every pair of axis orders") {
  Workspace workspace(2);
  const auto field = white_noise<float>({37, 5, 66}, 1);
  std::array from{0, 1, 2};
  do {
    std::array to{0, 1, 2};
    do {
      const View<const float> source = View<const float>(field).permuted(from);
      const Shape& shape = source.shape();
      Shape strides{};
      // A gap after each row, as FFT codes leave.
      strides[to[2]] = 1;
      strides[to[1]] = shape[to[2]] + 2;
      strides[to[0]] = strides[to[1]] * shape[to[1]];
      std::vector<float> memory(strides[to[0]] * shape[to[0]]);
      const View<float> target(memory.data(), shape, strides);
      copy(source, target, workspace);
      CHECK(difference(source, target).max == 0);
    } while (std::ranges::next_permutation(to).found);
  } while (std::ranges::next_permutation(from).found);
}

TEST_CASE("A summary gives the range and mean, and names a cell that is not finite") {
  Workspace workspace(2);
  auto field = field_of<float>({3, 5, 41}, [](Index i, Index, Index k) { return k - 20 + i; });
  const FieldSummary summary = summarise<float>("the field", field, workspace);
  CHECK(summary.min == -20);
  CHECK(summary.max == 22);
  CHECK(summary.mean == 1);
  field(2, 1, 40) = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH(summarise<float>("the field", field, workspace),
                    ContainsSubstring("the field is NaN in cell (2, 1, 40)"));
}

TEST_CASE("A task's exception reaches the caller") {
  const Workspace workspace(GENERATE(1, 3));
  const auto task = [](Index i, int) { require(i < 5, "task ", i); };
  CHECK_THROWS_WITH(workspace.parallel_for(20, task), "task 5");
}

TEST_CASE("Scratch memory is reused, and outlives its workspace") {
  Scratch<double> survivor;
  {
    Workspace workspace(1);
    const double* first = workspace.borrow<double>(1000).get();
    survivor = workspace.borrow<double>(900);
    CHECK(survivor.get() == first);
    CHECK(workspace.borrow<double>(900).get() != first);
  }
  survivor[899] = 1;
}

TEST_CASE("Impossible boxes and thread counts are refused by name") {
  CHECK_THROWS_WITH(Box::cube(0, 10).validate(), ContainsSubstring("box.cells is 0"));
  CHECK_THROWS_WITH(Box::cube(8, -1).validate(), ContainsSubstring("box.length_mpc is -1"));
  CHECK_THROWS_WITH(Workspace(-2), ContainsSubstring("threads is -2"));
  CHECK_THROWS_WITH(make_field<float>({100000, 100000, 100000}), ContainsSubstring("GB of memory"));
}

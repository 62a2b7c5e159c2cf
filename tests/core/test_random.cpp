#include <catch2/catch_test_macros.hpp>

#include <cmath>

#include "reion/core/random.hpp"

using namespace reion;

TEST_CASE("Philox gives the known answers published with Random123") {
  CHECK(philox({0, 0, 0, 0}, 0) == RandomBlock{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) ==
        RandomBlock{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        RandomBlock{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("Random streams have the right moments and do not correlate") {
  constexpr int count = 100000;
  RandomStream first(7, 0);
  RandomStream second(7, 1);
  double sum = 0;
  double squares = 0;
  double products = 0;
  for (int i = 0; i < count; ++i) {
    const double draw = first.normal();
    sum += draw;
    squares += draw * draw;
    products += draw * second.normal();
  }
  const double four_sigma = 4 / std::sqrt(count);
  CHECK(std::abs(sum / count) < four_sigma);
  CHECK(std::abs(squares / count - 1) < four_sigma * std::numbers::sqrt2);
  CHECK(std::abs(products / count) < four_sigma);
}

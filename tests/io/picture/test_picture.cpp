#include <png.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>

#include "io/files.hpp"
#include "picture/colour.hpp"
#include "picture/picture.hpp"

using namespace reion;
using namespace reion::picture;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

namespace {

struct Image {
  Index width = 0;
  std::vector<Colour> pixels;
};

Image read_png(const std::string& path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&png, path.c_str()) != 0);
  Image image{.width = png.width};
  image.pixels.resize(image.width * png.height);
  png.format = PNG_FORMAT_RGB;
  REQUIRE(png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) != 0);
  return image;
}

}  // namespace

TEST_CASE("A slice is drawn upright in equal squares, whichever axis is flat") {
  const TemporaryFolder folder;
  const std::array<float, 4> values{0, 1, NAN, 9};
  for (const Shape& shape : {Shape{1, 2, 2}, Shape{2, 1, 2}, Shape{2, 2, 1}}) {
    write_png(folder / "a.png", {{.slice = {values.data(), shape}, .title = "Slice", .high = 2}});
    const auto [width, pixels] = read_png(folder / "a.png");
    const Index top_left = std::ranges::find(pixels, colour_map(NAN)) - pixels.begin();
    const auto side = std::lround(std::sqrt(std::ranges::count(pixels, colour_map(NAN))));
    REQUIRE(side > 100);
    CHECK(pixels[top_left + side] == colour_map(1));
    CHECK(pixels[top_left + side * width] == colour_map(0));
    CHECK(pixels[top_left + (2 * side - 1) * (width + 1)] == colour_map(0.5));
  }
}

TEST_CASE("The colour map grows lighter all the way") {
  const auto luma = [](Colour c) { return 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]; };
  for (int i = 0; i < 32; ++i) CHECK(luma(colour_map(i / 32.0)) < luma(colour_map((i + 1) / 32.0)));
}

TEST_CASE("A constant slice is drawn, and what is no slice is refused") {
  const TemporaryFolder folder;
  const std::string path = folder / "a.png";
  const Field<float> cube = counting_field<float>({2, 2, 2});
  const View<const float> cell(cube.data(), {1, 1, 1});
  CHECK_THROWS_WITH(write_png(path, {}), ContainsSubstring("at least one panel"));
  CHECK_THROWS_WITH(write_png(path, {{.slice = cube}}), ContainsSubstring("2x2x2 cells"));
  CHECK_THROWS_WITH(write_png(path, {{.slice = cell, .low = 2}}), ContainsSubstring("2 to 1"));
  CHECK(folder.entries() == 0);
  write_png(path, {{.slice = cell, .high = 0, .ticks = {{NAN, "lost"}, {0.5, "kept"}}}});
  CHECK(std::ranges::count(read_png(path).pixels, colour_map(0)) > 10000);
}

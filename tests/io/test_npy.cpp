#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <bit>
#include <cmath>
#include <vector>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/npy.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEMPLATE_TEST_CASE("Every type, byte order, layout and version of .npy reads alike", "", float,
                   double, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t) {
  const TemporaryFolder folder;
  const char whole = std::is_signed_v<TestType> ? 'i' : 'u';
  const std::string type = join(Real<TestType> ? 'f' : whole, sizeof(TestType));
  const std::vector<TestType> by_rows{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::vector<TestType> by_columns{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const bool fortran : {false, true}) {
      for (const char version : {1, 2, 3}) {
        const char mark = order == std::endian::little ? '<' : '>';
        const auto path =
            folder.write("a.npy", header_bytes(mark + type, "(2, 3, 2)", fortran, version) +
                                      bytes_of(fortran ? by_columns : by_rows, order));
        CHECK((read_npy_field<float>(path) == counting_field<float>({2, 3, 2})));
        CHECK((read_npy<double>(path) == counting_field<double>({2, 3, 2})));
        CHECK(npy_is_double(path) == std::same_as<TestType, double>);
      }
    }
  }
}

TEST_CASE("Half floats, booleans and scalars are read from .npy") {
  const TemporaryFolder folder;
  const std::vector<std::uint16_t> halves{0x3C00, 0xC100, 0x0001, 0x7BFF, 0x7C00, 0x7E00};
  const auto read =
      read_npy<float>(folder.write("a", header_bytes("<f2", "(6,)") + bytes_of(halves)));
  CHECK(std::vector(read.data(), read.data() + 4) == std::vector{1.F, -2.5F, 0x1p-24F, 65504.F});
  CHECK(std::isinf(read(4)));
  CHECK(std::isnan(read(5)));

  const auto flag = read_npy<double>(folder.write("b", header_bytes("|b1", "()") + '\1'));
  CHECK(flag.dimension() == 0);
  CHECK(flag() == 1);
}

TEST_CASE("Fields are written as NumPy writes them, whatever their strides") {
  const TemporaryFolder folder;
  const std::string path = folder / "a.npy";
  const Field<float> small = counting_field<float>({1, 2, 2});
  write_npy(path, View<const float>(small).permuted({0, 2, 1}));
  CHECK(read_file(path) == header_bytes("<f4", "(1, 2, 2)") + bytes_of<float>({0, 2, 1, 3}));

  write_npy(path, counting_field<double>({29, 31, 37}));
  CHECK((read_npy_field<float>(path) == counting_field<float>({29, 31, 37})));
}

TEST_CASE("Files that are not whole .npy arrays are refused with the cause") {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& bytes) {
    return read_npy_field<float>(folder.write("a.npy", bytes)).size();
  };
  const std::string whole = header_bytes("<f4", "(1, 1, 2)") + bytes_of<float>({1, 2});
  CHECK(read(whole) == 2);
  for (std::size_t length = 6; length < whole.size(); ++length) {
    CHECK_THROWS_WITH(read(whole.substr(0, length)), ContainsSubstring("a.npy is cut short"));
  }
  CHECK_THROWS_WITH(read(""), ContainsSubstring("not a .npy file"));
  CHECK_THROWS_WITH(read("PK\3\4 and so on"), ContainsSubstring(".npz"));
  CHECK_THROWS_WITH(read(header_bytes("<f4", "(4294967296, 1000, 1)")),
                    ContainsSubstring("does not fit in its 0 bytes"));
  CHECK_THROWS_WITH(read(header_bytes("<f4", "(4294967296, 4294967296, 0)")),
                    ContainsSubstring("no array has the shape"));
  CHECK_THROWS_WITH(read(header_bytes("<f4", "(0, 3)")), ContainsSubstring("shape (0, 3), but"));
  CHECK_THROWS_WITH(read(header_bytes("<c8", "(0, 0, 0)")), ContainsSubstring("type <c8"));
  CHECK_THROWS_WITH(read(header_bytes("|O", "(0, 0, 0)")), ContainsSubstring("not a plain array"));
  CHECK_THROWS_WITH(read(header_bytes("<f4", "")), ContainsSubstring("damaged header"));
  CHECK_THROWS_WITH(read(header_bytes("<f4", "()", false, 4)), ContainsSubstring("version 4"));
}

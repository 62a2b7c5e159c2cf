#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <limits>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/grid_file.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

namespace {

/// In the format that the file shows.
Field<double> read_any(const std::string& path, std::string_view field = {}) {
  return read_grid<double>(path, grid_format(path), field);
}

Description describe_any(const std::string& path, std::string_view field = {}) {
  return describe_grid(path, grid_format(path), field);
}

Field<double> counting(double scale = 1, double offset = 0) {
  Field<double> field = counting_field<double>({2, 3, 4});
  for (double& cell : field) cell = cell * scale + offset;
  return field;
}

/// Two records as a Fortran program writes them, for a grid of 2 x 1 x 2 cells.
template <class Stored>
std::string records(const std::vector<Stored>& values, std::endian order = std::endian::little) {
  const int length = 4 * sizeof(Stored);
  return bytes_of<int>({12, 2, 1, 2, 12, length}, order) + bytes_of(values, order) +
         bytes_of<int>({length}, order);
}

}  // namespace

TEST_CASE("The grids that tools21cm writes are read") {
  CHECK((read_any(sample("counting32.cbin")) == counting()));
  CHECK((read_any(sample("counting64.cbin")) == counting()));
  CHECK((read_grid<float>(sample("counting_fortran.dat"), GridFormat::fortran) == counting()));
  for (const char* name : {"xfrac3D_8.064.bin", "xfrac3d_9.000.bin", "xfrac_10.110.dat"}) {
    CHECK((read_any(sample(name)) == counting(1.0 / 32)));
    CHECK(describe_any(sample(name)).quantity == Quantity::ionized_fraction);
  }
  CHECK((read_any(sample("8.064n_all.dat"), "mass") == counting()));
  CHECK(read_any(sample("8.064n_all.dat"))(1, 2, 3) == 23 / 11.5 - 1);
  CHECK((read_any(sample("8.064v_all.dat"), "momentum_x") == counting(1, 100)));
  CHECK((read_any(sample("8.064v_all.dat"), "momentum_z") == counting(1, 300)));
}

TEST_CASE("A grid is described by its header and its name") {
  const Description ionization = describe_any(sample("xfrac_10.110.dat"));
  CHECK(ionization.format == "C2-Ray ionization");
  CHECK(ionization.array.shape == std::vector<Index>{2, 3, 4});
  CHECK(ionization.array.type == "float64");
  CHECK(ionization.redshift == 10.11);
  CHECK_FALSE(ionization.length_mpc);
  CHECK_FALSE(describe_any(sample("xfrac3d_9.000.bin")).array.is_double());
  CHECK_FALSE(describe_any(sample("counting32.cbin")).redshift);

  const Description density = describe_any(sample("8.064n_all.dat"));
  CHECK(density.field == "density");
  CHECK(density.quantity == Quantity::density);
  CHECK(density.redshift == 8.064);
  CHECK(describe_any(sample("8.064n_all.dat"), "mass").quantity == Quantity::unknown);
  const Description momentum = describe_any(sample("8.064v_all.dat"));
  CHECK(momentum.field.empty());
  CHECK(momentum.fields.size() == 3);
}

TEST_CASE("Grids are read in either byte order, with or without record markers") {
  const TemporaryFolder folder;
  const Field<double> expected{{{0, 0.5}}, {{0.25, 1}}};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const std::string& bytes :
         {records<double>({0, 0.25, 0.5, 1}, order), records<float>({0, 0.25, 0.5, 1}, order)}) {
      CHECK((read_any(folder.write("xfrac3D_7.000.bin", bytes)) == expected));
      CHECK((read_any(folder.write("renamed", bytes)) == expected));
    }
    // A first size of 12 is not a marker, and 256 has its low byte zero.
    const Field<float> field = counting_field<float>({12, 256, 7});
    const std::string bytes = bytes_of<int>({12, 256, 7}, order) +
                              bytes_of(std::vector(field.begin(), field.end()), order);
    CHECK((read_any(folder.write("a.cbin", bytes)) == field));
  }
}

TEST_CASE("A grid that could be read in several ways is refused with the choices") {
  CHECK_THROWS_WITH(read_any(sample("counting_fortran.dat")),
                    ContainsSubstring("fortran:" + sample("counting_fortran.dat")));
  CHECK_THROWS_WITH(read_any(sample("8.064v_all.dat")), ContainsSubstring("v_all.dat:momentum_z"));
  CHECK_THROWS_WITH(read_any(sample("8.064n_all.dat"), "x"), ContainsSubstring("no field 'x'"));
  CHECK_THROWS_WITH(read_any(sample("counting32.cbin"), "x"), ContainsSubstring("only one"));
  CHECK_THROWS_WITH(read_any(sample("README.md")), ContainsSubstring("cannot tell the format"));
}

TEST_CASE("Damaged grids are refused with the file and the cause") {
  const TemporaryFolder folder;
  const auto refuses = [&](const std::string& name, const std::string& bytes, const char* cause) {
    CHECK_THROWS_WITH(read_any(folder.write(name, bytes)),
                      ContainsSubstring(name) && ContainsSubstring(cause));
  };
  refuses("a.cbin", "", "is empty");
  const std::string whole = records<double>({0, 0.25, 0.5, 1});
  for (std::size_t length = 1; length < whole.size() - 4; ++length) {
    refuses("xfrac.bin", whole.substr(0, length), "is cut short");
  }
  refuses("xfrac.bin", whole + "more", "wrong length");
  refuses("xfrac.bin", records<float>({0, 1, 2, 3}), "between 0 and 1");
  refuses("a.cbin", bytes_of<int>({60000, 60000, 60000, 0}), "cut short");
  refuses("a.cbin", bytes_of<int>({-1, -1, -1}), "cut short");
  refuses("a.cbin", bytes_of<int>({4, 0, 4}), "no cells");
  refuses("8.000n_all.dat", bytes_of<int>({1, 1, 1, 0}), "does not hold masses");
  refuses("a.bin", records<float>({0, std::numeric_limits<float>::quiet_NaN(), 0, 0}),
          "NaN in cell (1, 0, 0)");
}

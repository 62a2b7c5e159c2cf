#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <limits>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/cubep3m.hpp"
#include "reion/io/halo_table.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

namespace {

/// tools21cm's cosmology and its box of 244 Mpc/h.
constexpr double h = 0.7;
/// It rounds its constants by about this much.
constexpr double rounding = 2e-3;
constexpr double grid_mass_msun = 4555985798.9 / 1500;

const Cubep3mRun& run() {
  static const Cubep3mRun run{.cosmology = Cosmology({.h = h, .omega_m = 0.27, .omega_b = 0.044}),
                              .length_mpc = 244 / h,
                              .fine_cells = 8000};
  return run;
}

void check_halo(const Halo& halo, double mass_msun, const std::array<double, 3>& mpc_per_h) {
  CHECK(halo.mass_msun == Approx(mass_msun).epsilon(rounding));
  for (int axis = 0; axis < 3; ++axis) {
    CHECK(halo.position_mpc[axis] * h == Approx(mpc_per_h[axis]).margin(1e-4));
  }
}

}  // namespace

TEST_CASE("A halo table reads alike from text and .npy, in either units") {
  const TemporaryFolder folder;
  const std::vector<Halo> expected{{1e9, {1, 2, 3}}, {2e10, {4, 5, 6.5}}};
  const auto text = folder.write("a.csv", "mass,x,y,z\r\n1e9,1,2,3\r\n\r\n2e10,4,5,6.5 # big\r\n");
  const auto npy = folder.write("a.npy", header_bytes("<f8", "(2, 4)", true) +
                                             bytes_of<double>({1e9, 2e10, 1, 4, 2, 5, 3, 6.5}));
  CHECK(read_halo_table(text) == expected);
  CHECK(read_halo_table(npy) == expected);
  CHECK(read_halo_table(npy, HaloUnits::parse("msun_h,mpc_h", 0.5))[0] == Halo{2e9, {2, 4, 6}});
  CHECK(read_halo_table(text, HaloUnits::parse("msun, mpc_h", 0.5))[0] == Halo{1e9, {2, 4, 6}});
  CHECK_THROWS_WITH(HaloUnits::parse("kg,mpc", h), ContainsSubstring("'kg,mpc', but must be"));
}

TEST_CASE("A halo table may be turned, or hold one halo or none") {
  const TemporaryFolder folder;
  const auto text = [&](const char* table) {
    return read_halo_table(folder.write("a.txt", table));
  };
  const auto npy = [&](const char* shape, const std::string& values) {
    return read_halo_table(folder.write("a.npy", header_bytes("<f8", shape) + values));
  };
  const std::vector<Halo> two{{1e9, {1, 2, 3}}, {2e10, {4, 5, 6.5}}};
  CHECK(npy("(4, 2)", bytes_of<double>({1e9, 2e10, 1, 4, 2, 5, 3, 6.5})) == two);
  CHECK(text("1e9 2e10\n1 4\n2 5\n3 6.5\n") == two);

  const std::vector<Halo> four = text("1e9 1 2 3\n2e9 4 5 6\n3e9 7 8 9\n4e9 0 1 2\n");
  CHECK(four.at(1) == Halo{2e9, {4, 5, 6}});
  CHECK(text("1e9 2e9 3e9 4e9\n1 4 7 0\n2 5 8 1\n3 6 9 2\n") == four);

  const std::vector<Halo> one{two[0]};
  for (const char* shape : {"(4,)", "(1, 4)", "(4, 1)"}) {
    CHECK(npy(shape, bytes_of<double>({1e9, 1, 2, 3})) == one);
  }
  CHECK(text("1e9 1 2 3") == one);
  CHECK(text("1e9\n1\n2\n3\n") == one);

  for (const char* shape : {"(0,)", "(0, 4)", "(4, 0)"}) CHECK(npy(shape, "").empty());
  for (const char* table : {"", "# mass x y z\n", "mass x y z\n", ",mass [Msun],x,y,z\n"}) {
    CHECK(text(table).empty());
  }
}

TEST_CASE("A bad halo table is refused with the file and the cause") {
  const TemporaryFolder folder;
  const auto refuses = [&](const std::string& name, const std::string& bytes, const char* cause) {
    CHECK_THROWS_WITH(read_halo_table(folder.write(name, bytes)),
                      ContainsSubstring(name) && ContainsSubstring(cause));
  };
  const std::string row = bytes_of<float>({1, 2, std::numeric_limits<float>::quiet_NaN(), 4});
  refuses("a.txt", "not a table\n", "no row");
  refuses("a.txt", "x y z mass\n1 2 3 4e9\n", "halo 1 has a position of 4e+09 Mpc");
  refuses("a.txt", "1 2 3\n", "has 3 columns");
  refuses("a.txt", "1 2 3 4\n0 2 3 4\n", "halo 2 has a mass of 0");
  refuses("a.npy", header_bytes("<f4", "(2, 2)") + row, "shape (2, 2)");
  refuses("a.npy", header_bytes("<f4", "(1, 1, 4)") + row, "shape (1, 1, 4)");
  refuses("a.npy", header_bytes("<f4", "(1, 4)") + row, "halo 1 lies at (2, nan, 4)");
}

TEST_CASE("CubeP3M halos are those that tools21cm reads") {
  const TemporaryFolder folder;
  for (const char* name : {"8.064halo0.dat", "8.064halo1.dat"}) {
    const std::vector<Halo> halos = read_cubep3m_halos(sample(name), run());
    REQUIRE(halos.size() == 2);
    check_halo(halos[0], 400 * grid_mass_msun, {30.5, 61, 91.5});
    check_halo(halos[1], 8000 * grid_mass_msun, {243.878, 0.06099, 243.9695});
    check_halo(read_cubep3m_halos(sample(name), run(), HaloMass::overdensity)[0],
               360 * grid_mass_msun, {30.5, 61, 91.5});

    std::string bytes = read_file(sample(name));
    for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
    CHECK(read_cubep3m_halos(folder.write("swapped", bytes), run()) == halos);
    CHECK_THROWS_WITH(read_cubep3m_halos(folder.write("cut", bytes.substr(0, 100)), run()),
                      ContainsSubstring("cut is cut short") && ContainsSubstring("says 2 halos"));
  }
  CHECK(read_cubep3m_halos(folder.write("void", bytes_of<int>({0, 0, 0})), run()).empty());
  CHECK_THROWS_WITH(read_cubep3m_halos(sample("8.064halo0.dat"), {run().cosmology}),
                    ContainsSubstring("length_mpc is 0"));
}

TEST_CASE("CubeP3M velocities are those that tools21cm reads") {
  const std::array km_per_s{921.8497, 1671.3211, 2420.7924};
  for (int axis = 0; axis < 3; ++axis) {
    const Field<float> velocity = read_cubep3m_velocity_mpc_per_s<float>(
        sample("8.064v_all.dat"), sample("8.064n_all.dat"), run(), 8.064, axis);
    CHECK(velocity(1, 2, 3) * 3.0857e19 / 9.064 == Approx(km_per_s[axis]).epsilon(1e-4));
    CHECK(velocity(0, 0, 0) == 0);
  }
  const TemporaryFolder folder;
  const auto other = folder.write("small", bytes_of<int>({1, 1, 1}) + bytes_of<float>({8}));
  CHECK_THROWS_WITH(
      read_cubep3m_velocity_mpc_per_s<double>(sample("8.064v_all.dat"), other, run(), 8),
      ContainsSubstring("small has 1x1x1 cells, but 2x3x4"));
}

TEST_CASE("C2-Ray sources are those that tools21cm reads and writes") {
  const std::string path = sample("8.064-coarsest_sources.dat");
  const std::vector<Halo> high = read_c2ray_sources(path, run(), 4);
  const std::vector<Halo> low = read_c2ray_sources(path, run(), 4, 1);
  const std::vector<Halo> written =
      read_c2ray_sources(sample("9.000-coarsest_sources.dat"), run(), 4);
  REQUIRE((high.size() == 2 && low.size() == 2 && written.size() == 2));
  check_halo(high[0], 4555985798.9, {30.5, 91.5, 152.5});
  check_halo(high[1], 75933096648.7, {91.5, 30.5, 213.5});
  check_halo(low[1], 107824997.2, {213.5, 213.5, 30.5});
  check_halo(written[1], 16.482491 * grid_mass_msun, {213.5, 213.5, 30.5});
  CHECK_THROWS_WITH(read_c2ray_sources(path, run(), 4, 3), ContainsSubstring("population is 3"));
}

TEST_CASE("A bad source list is refused with the file and the cause") {
  const TemporaryFolder folder;
  const auto read = [&](const char* text) {
    return read_c2ray_sources(folder.write("list", text), run(), 4);
  };
  CHECK(read("0\n").empty());
  CHECK_THROWS_WITH(read(""), ContainsSubstring("list is empty"));
  CHECK_THROWS_WITH(read("1 1 1 5\n"), ContainsSubstring("not a count"));
  CHECK_THROWS_WITH(read("1e18\n1 1 1 5\n"), ContainsSubstring("list is cut short"));
  CHECK_THROWS_WITH(read("2\n1 1 1 2 2\n1 1 1"), ContainsSubstring("middle of line 2"));
  CHECK_THROWS_WITH(read("1\n0 1 1 5\n"), ContainsSubstring("line 2: 0 is not one of the cells"));
  CHECK_THROWS_WITH(read("1\n1 1 1 -5\n"), ContainsSubstring("-5 is negative"));
  CHECK_THROWS_WITH(read("1\n1 1 1 NaN\n"), ContainsSubstring("'NaN' is not a finite"));
}

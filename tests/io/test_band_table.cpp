#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <iomanip>
#include <random>
#include <utility>

#include "io/files.hpp"
#include "reion/io/band_table.hpp"

using namespace reion;
using namespace reion::io;
using Catch::Matchers::ContainsSubstring;
using enum WavenumberUnit;

namespace {

using Bands = std::vector<Band>;
using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

/// With h = 1/2, so that conversions are exact.
Bands read(const std::string& text, std::optional<WavenumberUnit> unit = {}) {
  return read_band_table(test::TemporaryFolder().write("bands", text), 0.5, unit);
}

}  // namespace

TEST_CASE("A table of bands reads the same however it was saved") {
  const Bands expected{{0.2, 0.2, 4900, 0, true}, {0.1, 0.1, -2.5, 3, false}};
  for (const char* text : {
           "k_per_mpc,delta2,error,upper_limit\n0.2,4900,,1\n0.1,-2.5,3,0\n",
           "\xEF\xBB\xBFK_PER_MPC,DELTA2,ERR,UL\r\n\r\n0.2,4900,0,TRUE\r\n,,,\r\n0.1,-2.5,3,\r\n",
           "sep=;\nsigma;Δ² (mK²);k (h Mpc⁻¹)\n;< 4900;0,4\n3;-2,5;0,2\n",
           "Limits at z = 7.9, 94 "
           "nights\n\n,k_hMpc,Delta^2,uncertainty,is_limit\n0,0.4,4900,nan,yes\n1,0.2,-2.5,3,no\n",
           "# k (h Mpc^-1) Delta^2 [mK^2] error [mK^2] upper limit\n4e-1 4.9e3 0 1.0e+00\n0.2 -2.5 "
           "3 0\n",
           "# k_per_mpc,delta2,error,limit\n0.2 4900 0 1\n0.1 -2.5 3 0\n",
           "# k h Mpc^-1 delta2 mK^2 error\n0.4,<4900,\n0.2,-2.5,3\n",
           "# k delta2 error\n# k is in units of h/Mpc, delta2 in mK^2\n0.4 <4900\n0.2 -2.5 3\n",
           "# The box is 500 Mpc/h\nk,delta2,error # k in 1/Mpc\n0.2,≤4900\n0.1,-2.5,3\n",
           "k\tdelta2\terror\tlimit\nh/Mpc\tmK^2\tmK^2\t-\n0.4\t4900\t\t1\n0.2\t-2.5\t3\t0\n",
           "k_per_mpc\t\tdelta2\terror\n0.2\t<4900\t0\n0.1\t-2.5\t3\n",
           "# k delta2 error\n# [h Mpc^-1] [mK^2] [mK^2]\n0.4 <4900 0\n0.2 -2.5 3\n",
           "   k_per_mpc delta2 error ul\n0 0.2 4900 0 True\n1 0.1 -2.5 3 False\n",
           "z,field,k_per_mpc,delta2,error\n7.9,North pole,0.2,<4900,\n7.90,B,0.1,-2.5,3\n",
           "# k in h/Mpc, delta2 in mK^2\n0.4 4900 0 1\n0.2 -2.5 3 0\n",
           "# Units: h/Mpc, mK^2\n0.4 <4900 0\n0.2 -2.5 3\n",
       }) {
    CAPTURE(text);
    CHECK(read(text) == expected);
  }
}

TEST_CASE("The name of k gives its unit, under any separator") {
  const auto check = [](const std::string& name, WavenumberUnit unit, double k) {
    for (const char separator : {',', ' '}) {
      const std::string text = join(name, separator, "delta2\n1", separator, "5\n");
      CAPTURE(text);
      CHECK(read(text) == Bands{{k, k, 5, 0, false}});
      CHECK(read(text, unit) == read(text));
      CHECK_THROWS_WITH(read(text, unit == per_mpc ? h_per_mpc : per_mpc),
                        ContainsSubstring("disagree"));
    }
  };
  for (const char* name : {"k_per_mpc", "k [1/Mpc]", "k (Mpc^-1)", "k/cMpc^-1", "k_invMpc", "k_Mpc",
                           "Wavenumber [1 / Mpc]", "k_centre_per_mpc"})
    check(name, per_mpc, 1);
  for (const char* name : {"k_h_per_mpc", "k [h/Mpc]", "k (h Mpc^-1)", "k/(h/cMpc)", "k_hMpc",
                           "k/h", "k_h_inv_Mpc", "$k$ [$h\\mathrm{Mpc}^{-1}$]"})
    check(name, h_per_mpc, 0.5);
  CHECK(read("k_min k_max k delta2\n1 4 2 5\n", h_per_mpc) == Bands{{0.5, 2, 5, 0, false}});
}

TEST_CASE("A measured spectrum loads as bands, without its empty bins") {
  std::string text =
      "k_per_mpc power delta2 modes k_centre_per_mpc power_error delta2_error\n"
      "0.06 172 0.002 6 0.07 99 0.001\nnan nan nan 0 0.08 nan nan\n0.09 249 0.009 12 0.1 101 "
      "0.004\n";
  const Bands expected{{0.06, 0.06, 0.002, 0.001, false}, {0.09, 0.09, 0.009, 0.004, false}};
  CHECK(read("#   " + text) == expected);
  std::ranges::replace(text, ' ', ',');
  CHECK(read(text) == expected);
}

TEST_CASE("Bands with no header are read only where the layout is certain") {
  CHECK(read("0.1 20 3\n", per_mpc) == Bands{{0.1, 0.1, 20, 3, false}});
  CHECK(read("0.1 20 3 1\n0.2 30 4 0\n", per_mpc) ==
        Bands{{0.1, 0.1, 20, 3, true}, {0.2, 0.2, 30, 4, false}});
  CHECK(read("0.2 0.4 20 3\n", h_per_mpc) == Bands{{0.1, 0.2, 20, 3, false}});
  CHECK(read("0,1;0,2;20;3;1\n", per_mpc) == Bands{{0.1, 0.2, 20, 3, true}});
  for (const char* text :
       {"0.1 20\n", "0.1 0.2 20 1\n", "0.1 20 3 4\n0.2 30 4 5\n", "0.1 0.2 20\n0.2 0.3 30\n",
        "0.1 0.2 20 3 4\n", "1 2 3 4 5 1\n", "x,dy,y\n0.1,3,20\n"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read(text, per_mpc), ContainsSubstring("k_per_mpc,delta2_mk2"));
  }
}

TEST_CASE("Bands that could be misread are refused with the cause") {
  CHECK_THROWS_WITH(read("k,delta2\n1,2\n"), ContainsSubstring("--k-units"));
  CHECK_THROWS_WITH(read("1 2 3\n"), ContainsSubstring("--k-units"));
  for (const auto& [text, message] : Refusals{
           {"", "no row"},
           {"k,delta2\n", "no rows"},
           {"k [Mpc/h],delta2\n1,2\n", "k must be in"},
           {"k (h^-1 Mpc) delta2\n1 2\n", "k must be in"},
           {"k,delta2\nMpc/h,mK^2\n1,2\n", "k must be in"},
           {"# k in Mpc/h\nk,delta2\n1,2\n", "k must be in"},
           {"k_per_mpc,delta2\n1,2\n# k in h/Mpc\n", "disagree"},
           {"k,delta2 [K^2]\n1,2\n", "must be in mK²"},
           {"k,delta2\n1/Mpc,K^2\n1,2\n", "must be in mK²"},
           {"# delta2 in K^2\n1 2 3\n", "must be in mK²"},
           {"k,delta2,error [mK]\n1,2,3\n", "must be in mK²"},
           {"k,P(k),error\n1,2,3\n", "is not Δ²"},
           {"# k Delta [mK] error\n1 2 3\n", "is not Δ²"},
           {"k,power,delta2,error\n1,2,3,4\n", "may or may not"},
           {"k,delta2,err,sigma\n1,2,3,4\n", "two columns"},
           {"k,delta2,2 sigma\n1,2,3\n", "mistaken"},
           {"k,delta2,error (%)\n1,2,3\n", "mistaken"},
           {"k,delta2,variance\n1,2,3\n", "mistaken"},
           {"k,delta2,detected\n1,2,1\n", "mistaken"},
           {"k_low,delta2\n1,2\n", "one edge"},
           {"k_perp_per_mpc,delta2,error\n1,2,3\n", "no column of k"},
           {"k,y,error\n1,2,3\n", "no column of Δ²"},
           {"z,k,delta2\n8,1,2\n9,1,2\n", "one redshift"},
           {"k,delta2\n0,2\n", "line 2: k is 0"},
           {"k_low,k_high,delta2\n2,1,3\n", "reversed"},
           {"k,delta2,error\n1,2,-3\n", "cannot be negative"},
           {"k,delta2,error\n1,2,nan\n", "not a finite number"},
           {"k,delta2\n1,nan\n", "not a finite number"},
           {"k,delta2,modes\nnan,nan,0\n", "only empty bins"},
           {"k,delta2,limit\n1,2,4900\n", "must be 0 or 1"},
           {"k,delta2,limit\n1,<2,no\n", "its flag is 'no'"},
           {"<1 2 3\n", "only Δ²"},
           {"k;delta2\n0.1;<4,900\n", "decimals or thousands"},
           {"k;delta2\n0,1;4.900\n", "decimals or thousands"},
           {"band name k delta2 error\n1 2 3 4\n", "4 cells under 5 names"},
       }) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read(text, per_mpc), ContainsSubstring(message));
  }
}

TEST_CASE("Random bands survive any order of columns, up to the largest table") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const std::array names{"k_low_per_mpc", "k_high_per_mpc", "delta2", "error", "ul"};
  std::array order{0, 1, 2, 3, 4};
  const auto draw = [&] { return std::uniform_real_distribution(0.01, 1.)(random); };
  for (const int rows : {1, 2, 3, 5, 8, 13, 21, 10'000}) {
    std::ranges::shuffle(order, random);
    const char separator = ",; \t"[random() % 4];
    std::string text, line;
    for (const int column : order) text += join(names[column], separator);
    Bands bands;
    for (int row = 0; row < rows; ++row) {
      const std::array values{draw(), 1 + draw(), 1e4 * (draw() - 0.5), draw(), std::round(draw())};
      bands.push_back({values[0], values[1], values[2], values[3], values[4] == 1});
      line = "\n";
      for (const int column : order) line += join(std::setprecision(17), values[column], separator);
      text += line;
    }
    CHECK(read(text) == bands);
    if (rows == 10'000) CHECK_THROWS_WITH(read(text + line), ContainsSubstring("at most 10000"));
  }
}

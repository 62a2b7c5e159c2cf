#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <utility>

#include "io/files.hpp"
#include "reion/io/text_table.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("A table reads the same however it was saved") {
  const TemporaryFolder folder;
  const std::vector<std::vector<double>> expected{{0.01, 1}, {2500.5, -3}};
  for (const char* text : {
           "0.01 2500.5\n1 -3",
           "# k P\n  1.0D-02   2.5005d+03  # large scales\n\n  +1.\t\t-3\n",
           "\xEF\xBB\xBF.01,2500.5\r\n1,-3\r\n,\r\n",
           "0.01, 2500.5\r1, \xE2\x88\x92"
           "3\r",
           "Linear power at z = 0,\n\nk (1/Mpc),P (Mpc^3)\n\"0.01\",\"2500.5\"\n1,-3,\n",
           "sep=;\nk;P\n0,01;2500,5\n1;-3\n",
           "0,01\t2500,5\n1\t-3\n",
           "\"0,01\",\"2500,5\"\n1,-3\n",
           ";k;P\n;0.01;2500.5\n;1;-3\n",
           ",k,P\n0,0.01,2500.5\n1,1,-3\n",
       }) {
    CAPTURE(text);
    CHECK(read_text_table(folder.write("table", text)).columns == expected);
  }
}

TEST_CASE("A table that could be misread is refused with its line") {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "pk has no row that is all numbers"},
           {"k P\n1 two\n", "line 2 is '1 two'"},
           {"1 2\n\n3\n", "pk, line 3: column 2 is empty"},
           {"1,2\r\n3,4,5\r\n", "line 2: column 3 is filled"},
           {"1,2,3\n4,,6\n", "line 2: column 2 is empty"},
           {"1 2\n3 4x\n", "line 2: '4x' is not a number"},
           {"1 nan\n3 4\n", "line 1: 'nan' is not a finite number"},
           {"k P\nO.1 2\n3 4\n", "line 2: 'O.1 2' is only partly numbers"},
           {"1,2\n#N/A,4\n", "line 2: '#N/A' is not a number"},
           {"1;2,500\n3;4\n", "line 1: the comma in '2,500' could mark decimals or thousands"},
           {"0.1;2\n3;4,5\n", "line 2: '4,5' has a comma, but '0.1' on line 1 has a point"},
           {"0,5;1.234,5\n", "line 1: '1.234,5' is not a number"},
           {"0,01,2,5\n", "line 1: '01' looks like the end of a number"},
           {"k,P\n0,1,2,5\n", "line 2: there are 4 numbers under 2 names"},
       }) {
    CHECK_THROWS_WITH(parse_text_table(text, "pk"), ContainsSubstring(message));
  }
  CHECK_THROWS_WITH(parse_text_table({"\xFF\xFE"
                                      "1\0",
                                      4},
                                     "pk"),
                    ContainsSubstring("UTF-16"));
}

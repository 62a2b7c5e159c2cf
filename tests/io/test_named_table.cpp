#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <utility>

#include "io/files.hpp"
#include "reion/io/named_table.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("A named table reads the same however it was saved") {
  const TemporaryFolder folder;
  for (const char* text : {
           "file,z50\nA 1.npy,7.5\nb.npy,-8",
           "\xEF\xBB\xBF"
           "File,Z50\r\nA 1.npy,7.5\r\nb.npy,-8\r\n,\r\n",
           "sep=;\nz50;file\n7,5;A 1.npy\n-8;b.npy\n",
           "file\tz50\nA 1.npy\t7.5\nb.npy\t-8\n",
           "# file  z50\n\"A 1.npy\"  7.5D0\n  b.npy  -8\n",
           ",file,z50\n0,A 1.npy,7.5\n1,b.npy,-8\n",
           "The midpoint of each file\n\nfile,z50\nA 1.npy,7.5\nb.npy,-8\n",
           "file,z50 # no units\n# one file to a row\nA 1.npy,7.5\n# a late file\nb.npy,-8\n",
           "# file z50\n\"A 1.npy\" 7.5 # the best file\nb.npy -8\n# end of file\n",
           "file,z50\nA 1.npy,7.5\nfile,z50\nb.npy,-8\n",
       }) {
    CAPTURE(text);
    const NamedTable table(folder.write("table", text), {"file"});
    REQUIRE(table.rows() == 2);
    CHECK(table.names().size() == 2);
    CHECK(table.text(0, "file") == "A 1.npy");
    CHECK(table.text(1, "file") == "b.npy");
    CHECK(table.number(0, "z50") == 7.5);
    CHECK(table.number(1, "z50") == -8);
  }
}

TEST_CASE("A named table that could be misread is refused with its line") {
  const TemporaryFolder folder;
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "with one called \"file\""},
           {"name,z\na.npy,1\n", "with one called \"file\""},
           {"file,z\n", "no rows"},
           {"file,z,Z\na.npy,1,2\n", "two columns called \"z\""},
           {"file,y\na.npy,1\n", "no column called \"z\""},
           {"file,z\n\na.npy,7,5\n", "line 3 has 3 cells under 2 names"},
           {"file,z\na.npy\n", "line 2: z is ''"},
           {"file,z\na.npy,nan\n", "line 2: z is 'nan'"},
           {"file,z\na.npy,#N/A\n", "line 2: z is '#N/A'"},
           {"file;z\na.npy;7,500\n", "could mark decimals or thousands"},
       }) {
    CAPTURE(text);
    CHECK_THROWS_WITH(NamedTable(folder.write("table", text), {"file"}).number(0, "z"),
                      ContainsSubstring(message));
  }
  CHECK(NamedTable(folder.write("table", "file;z\na;7,500\nb;0,25\n"), {"file"}).number(0, "z") ==
        7.5);
}

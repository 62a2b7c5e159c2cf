#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "io/files.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/input_file.hpp"

using namespace reion;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("An atomic file replaces an older one only when committed") {
  const TemporaryFolder folder;
  const std::string path = folder.write("a", "old");
  AtomicFile(path).write("abandoned");
  CHECK(folder.entries() == 1);

  AtomicFile file(path);
  file.write("new");
  AtomicFile(path).write("a second writer");
  CHECK(read_file(path) == "old");
  file.commit();
  CHECK(read_file(path) == "new");
  CHECK(folder.entries() == 1);
}

TEST_CASE("An atomic file is written through a link") {
  const TemporaryFolder folder;
  std::filesystem::create_symlink(folder.write("a", "old"), folder / "link");
  AtomicFile file(folder / "link");
  file.write("new");
  file.commit();
  CHECK(read_file(folder / "a") == "new");
}

TEST_CASE("A full disk keeps the older file and leaves no other") {
  const TemporaryFolder folder;
  const std::string path = folder.write("a", "old");
  CHECK_THROWS_WITH(with_full_disk(10, [&] { AtomicFile(path).write(std::string(99, 'x')); }),
                    "cannot write " + path + ": File too large");
  CHECK(read_file(path) == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("Paths that cannot be written or read are refused with the cause") {
  const TemporaryFolder folder;
  require_writable(folder / "a");
  CHECK(folder.entries() == 0);
  CHECK_THROWS_WITH(require_writable(folder / "missing/a"), ContainsSubstring("no folder"));
  CHECK_THROWS_WITH(require_writable(folder / "."), ContainsSubstring("it is a folder"));
  CHECK_THROWS_WITH(require_writable(""), ContainsSubstring("empty name"));
  CHECK_THROWS_WITH(read_file(folder / "a"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(read_file(folder / "."), ContainsSubstring("it is a folder"));
}

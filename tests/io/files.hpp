#pragma once

/// What tests of files share.

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "reion/core/field.hpp"

namespace reion::test {

/// A new empty folder, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "reion-test-XXXXXX";
    require(::mkdtemp(name.data()) != nullptr, "cannot make ", name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }

  /// Returns the new file's path.
  std::string write(std::string_view name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

  [[nodiscard]] Index entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

 private:
  std::filesystem::path path_;
};

/// Runs `work` as on a disk where no file can grow beyond `bytes`.
template <class Work>
void with_full_disk(rlim_t bytes, const Work& work) {
  struct Restore {
    rlimit limit{};
    void (*handler)(int) = std::signal(SIGXFSZ, SIG_IGN);
    ~Restore() {
      ::setrlimit(RLIMIT_FSIZE, &limit);
      static_cast<void>(std::signal(SIGXFSZ, handler));
    }
  } restore;
  ::getrlimit(RLIMIT_FSIZE, &restore.limit);
  const rlimit low{.rlim_cur = bytes, .rlim_max = restore.limit.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &low);
  work();
}

/// 0, 1, 2 and so on, in C order.
template <class T>
[[nodiscard]] Field<T> counting_field(const Shape& shape) {
  Field<T> field = make_field<T>(shape);
  std::iota(field.begin(), field.end(), T{0});
  return field;
}

/// The path of a file in tests/data/formats.
[[nodiscard]] inline std::string sample(std::string_view name) {
  return join(REION_TEST_DATA "/formats/", name);
}

/// The header of a .npy file.
[[nodiscard]] inline std::string header_bytes(const std::string& type, const std::string& shape,
                                              bool fortran = false, char version = 1) {
  std::string text = join("{'descr': '", type, "', 'fortran_order': ", fortran ? "True" : "False",
                          ", 'shape': ", shape, ", }");
  text.resize(version == 1 ? 117 : 179, ' ');
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(text.size() + 1);
  return join("\x93NUMPY", version, '\0', length, text, '\n');
}

template <class Stored>
[[nodiscard]] std::string bytes_of(const std::vector<Stored>& values,
                                   std::endian order = std::endian::little) {
  std::string bytes;
  for (const Stored value : values) {
    auto digits = std::bit_cast<std::array<char, sizeof(Stored)>>(value);
    if (order != std::endian::native) std::ranges::reverse(digits);
    bytes.append(digits.begin(), digits.end());
  }
  return bytes;
}

}  // namespace reion::test

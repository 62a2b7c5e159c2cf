#pragma once

/// What tests of files share.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <string_view>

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

}  // namespace reion::test

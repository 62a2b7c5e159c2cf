#pragma once

/// A data set's folder. Finished samples go to small files in `parts/`, which appear whole or not
/// at all. Once none is missing, they are joined into `samples.h5`.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

namespace reion::folder {

inline constexpr int format_version = 1;
inline constexpr const char* description = "dataset.json";
inline constexpr const char* joined = "samples.h5";
inline constexpr const char* parts = "parts";

/// Keeps processes from listing the files while another joins them. The system ends it if its
/// holder is killed. It does nothing where the folder cannot be written, as then nobody joins.
class Lock {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-vararg)
  explicit Lock(const std::filesystem::path& folder)
      : descriptor_(::open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    ::flock(descriptor_, LOCK_EX);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  Lock(Lock&&) = delete;
  Lock& operator=(Lock&&) = delete;
  ~Lock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace reion::folder

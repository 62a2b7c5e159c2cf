#pragma once

/// A data set's folder. Finished samples go to small files in `parts/`, which appear whole or not
/// at all. Once none is missing, they are joined into `samples.h5`, whose row i is always sample i.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>

#include "reion/core/json.hpp"

namespace reion::folder {

inline constexpr int format_version = 1;
inline constexpr const char* description = "dataset.json";
inline constexpr const char* joined = "samples.h5";
inline constexpr const char* parts = "parts";
inline constexpr const char* lock = ".lock";

/// The configuration in the folder's description.
[[nodiscard]] Json read_configuration(const std::filesystem::path& folder);

/// Keeps processes from listing the files while another joins them. Any number may read at once.
/// The system ends it if its holder is killed. It does nothing on a file system without locks.
class Lock {
 public:
  enum class For : std::uint8_t { reading, writing };

  Lock(const std::filesystem::path& folder, For purpose)
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-vararg)
      : descriptor_(::open((folder / lock).c_str(),
                           (purpose == For::writing ? O_RDWR : O_RDONLY) | O_CREAT | O_CLOEXEC,
                           0666)) {
    while (::flock(descriptor_, purpose == For::writing ? LOCK_EX : LOCK_SH) != 0 &&
           errno == EINTR) {
    }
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

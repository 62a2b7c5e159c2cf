#include "reion/core/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "reion/core/error.hpp"

namespace reion {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  require(!path_.empty(), "cannot write a file with an empty name");
  std::error_code error;
  target_ = fs::weakly_canonical(fs::current_path() / path_, error);
  require(!error, "cannot write ", path_.string(), ": ", error.message());
  const fs::path folder = target_.parent_path();
  require(fs::is_directory(folder, error), "cannot write ", path_.string(), ": there is no folder ",
          folder.string());

  // A rename would replace a device or a read-only file without complaint.
  const fs::file_status older = fs::status(target_, error);
  if (fs::exists(older)) {
    require(fs::is_regular_file(older), "cannot write ", path_.string(), ": it is ",
            fs::is_directory(older) ? "a folder" : "not a regular file");
    if (::access(target_.c_str(), W_OK) != 0) fail_with_errno();
  }
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = folder / join(".reion-", ::getpid(), '-', attempt, ".tmp");
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail_with_errno();
  }
  if (fs::exists(older)) fs::permissions(temporary_, older.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      fail_with_errno();
    }
  }
}

void AtomicFile::reserve(std::size_t bytes) {
  errno = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
  if (errno != 0 && errno != EOPNOTSUPP && errno != EINVAL) fail_with_errno();
}

void AtomicFile::commit() {
  // Network file systems report a full disk only when the file is closed.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
  temporary_.clear();
}

void AtomicFile::fail_with_errno() const {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot write ", path_.string(), ": ", cause.message());
}

void require_writable(const fs::path& path) { const AtomicFile trial(path); }

}  // namespace reion

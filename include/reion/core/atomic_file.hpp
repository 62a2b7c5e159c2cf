#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace reion {

/// A file that appears whole or not at all. Its bytes go to a temporary in the same folder, which
/// `commit` renames. Without a commit the temporary is removed, and an older file stays as it was.
///
/// This guards against errors and killed processes. It does not wait for the disk, so it is no
/// guard against a power cut. A symbolic link is written through.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  AtomicFile(AtomicFile&&) = delete;
  AtomicFile& operator=(AtomicFile&&) = delete;
  ~AtomicFile();

  /// Appends, with no buffering.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Claims disk space until the temporary is at least `bytes` long.
  void reserve(std::size_t bytes);

  /// For a library that opens its files by name. It must have closed this one before `commit`.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void commit();

  /// Whether the name is one that temporaries have.
  [[nodiscard]] static bool is_temporary(const std::filesystem::path& path) {
    return path.filename().string().starts_with(".reion-") && path.extension() == ".tmp";
  }

 private:
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< `path_` with its links resolved.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Refuses a path that an `AtomicFile` could not take, and leaves nothing behind. Call it before
/// long work.
void require_writable(const std::filesystem::path& path);

}  // namespace reion

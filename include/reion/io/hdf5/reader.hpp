#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reion/core/field.hpp"
#include "reion/io/description.hpp"

namespace reion::io {

/// An HDF5 file, ours or another code's, open for reading. One of ours in a newer format is
/// refused. Datasets may lie in groups ("boxes/density"), and hold any real type in either byte
/// order. Asking for one that is missing lists those present, and one whose values were not all
/// written is refused.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const;

  /// Nothing for another code's file.
  [[nodiscard]] std::optional<int> format_version() const { return format_version_; }

  template <Real T>
  [[nodiscard]] Field<T> field(const std::string& dataset, Maps maps = Maps::refused) const;
  /// As `double` or `std::uint64_t`.
  template <class T = double>
  [[nodiscard]] std::vector<T> vector(const std::string& dataset) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& dataset) const;
  /// One entry along the first axis.
  void read_row(const std::string& dataset, Index row, std::span<float> values) const;

  /// Reads no values.
  [[nodiscard]] ArrayHeader header(const std::string& dataset) const;

  /// Whether there is a dataset or group of that name.
  [[nodiscard]] bool contains(const std::string& object) const;

  /// Every dataset, in order of name.
  [[nodiscard]] std::vector<std::string> datasets() const;

  /// The datasets of 3 dimensions or, if there are none, those of 2.
  [[nodiscard]] std::vector<std::string> fields() const;

  /// Says that a field must be named, and lists the choices.
  [[noreturn]] void refuse_unnamed() const;

  /// Those attributes of a dataset or group that are one number or one string.
  [[nodiscard]] Attributes attributes(const std::string& owner = "/") const;

  /// An attribute of a dataset or group, or nothing if it has none of that name.
  [[nodiscard]] std::optional<double> number(const std::string& attribute,
                                             const std::string& owner = "/") const;
  [[nodiscard]] std::optional<std::string> text(const std::string& attribute,
                                                const std::string& owner = "/") const;

 private:
  class File;
  std::shared_ptr<const File> file_;
  std::optional<int> format_version_;
};

}  // namespace reion::io

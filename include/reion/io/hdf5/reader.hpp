#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reion/core/field.hpp"

namespace reion::io {

/// An HDF5 file, ours or another code's, open for reading. One of ours in a newer format is
/// refused. Datasets may lie in groups ("boxes/density"), and hold any real type in either byte
/// order. Asking for one that is missing lists those present.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path);

  template <Real T>
  [[nodiscard]] Field<T> field(const std::string& dataset) const;
  [[nodiscard]] std::vector<double> vector(const std::string& dataset) const;

  /// Whether the dataset holds floats wider than 32 bits.
  [[nodiscard]] bool is_double(const std::string& dataset) const;

  /// Every dataset, in order of name.
  [[nodiscard]] std::vector<std::string> datasets() const;

  /// The dataset that the root attribute `main_dataset` names, or else the only one of rank 3.
  [[nodiscard]] std::string main_dataset() const;

  /// An attribute of a dataset or group, or nothing if it has none of that name.
  [[nodiscard]] std::optional<double> number(const std::string& attribute,
                                             const std::string& owner = "/") const;
  [[nodiscard]] std::optional<std::string> text(const std::string& attribute,
                                                const std::string& owner = "/") const;

 private:
  class File;
  std::shared_ptr<const File> file_;
};

}  // namespace reion::io

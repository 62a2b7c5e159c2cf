#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "reion/core/json.hpp"
#include "reion/datasets/sample.hpp"
#include "reion/io/hdf5/reader.hpp"

namespace reion {

namespace folder {
class Lock;
}

/// Whether the path is a folder, or an HDF5 file of samples.
[[nodiscard]] bool is_data_set(const std::filesystem::path& path);

/// The finished samples of a data set, in order of index. Rows count them from 0, and equal their
/// indices once none is missing. Like HDF5 itself, it serves one thread at a time.
class DataSet {
 public:
  /// Its folder, or the `samples.h5` of a finished one.
  explicit DataSet(const std::filesystem::path& path);
  /// For the writer, which holds the folder's lock.
  DataSet(const std::filesystem::path& path, const folder::Lock& lock);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// With every default written out.
  [[nodiscard]] const Json& configuration() const { return configuration_; }
  [[nodiscard]] Index count() const { return std::ssize(headers_); }
  [[nodiscard]] const std::vector<SampleHeader>& headers() const { return headers_; }
  /// The shape and labels of each array of one sample, without values.
  [[nodiscard]] const std::map<std::string, SampleArray>& arrays() const { return arrays_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

  /// The shape of a label, parameter or array of this name. A number's is (1).
  [[nodiscard]] std::vector<Index> shape_of(const std::string& name) const;
  void read(Index row, const std::string& name, std::span<float> values) const;
  [[nodiscard]] Sample sample(Index row) const;

  /// How many draws the rule rejected, and how many failed.
  [[nodiscard]] Index rejected() const { return count_draws("rejected"); }
  [[nodiscard]] Index failed() const { return count_draws("failed"); }
  /// Of every number in the samples, as 16 hexadecimal digits.
  [[nodiscard]] std::string checksum() const;

 private:
  struct Place {
    std::size_t file;
    Index row;
  };

  void list_folder();
  void read_files();
  void require_row(Index row) const;
  [[nodiscard]] Index count_draws(std::string_view reason) const;

  std::filesystem::path path_;
  Json configuration_;
  std::vector<std::filesystem::path> files_;
  std::vector<SampleHeader> headers_;
  std::vector<Place> places_;
  std::map<std::string, SampleArray> arrays_;
  /// The file that was read last.
  mutable std::optional<std::pair<std::size_t, io::Hdf5Reader>> open_;
};

}  // namespace reion

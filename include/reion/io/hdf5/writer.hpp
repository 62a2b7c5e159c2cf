#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reion/core/view.hpp"

namespace reion::io {

/// The root attributes `format` and `format_version` of the files that we write.
inline constexpr const char* hdf5_format = "reion";
inline constexpr int hdf5_format_version = 1;

/// The attributes that every dataset carries.
struct Labels {
  std::string units;  ///< "mK"; empty for a pure number.
  std::string axes;   ///< A name for each axis, slowest first: "x,y,redshift".
};

/// Writes an HDF5 file, which appears only at `commit`, as an `AtomicFile` does. Names with slashes
/// make their groups.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(const std::filesystem::path& path);

  Hdf5Writer(const Hdf5Writer&) = delete;
  Hdf5Writer& operator=(const Hdf5Writer&) = delete;
  Hdf5Writer(Hdf5Writer&&) noexcept;
  Hdf5Writer& operator=(Hdf5Writer&&) noexcept;
  ~Hdf5Writer();

  void add_field(const std::string& name, View<const float> field, const Labels& labels);
  void add_field(const std::string& name, View<const double> field, const Labels& labels);
  void add_vector(const std::string& name, std::span<const double> values, const Labels& labels);
  void add_vector(const std::string& name, std::span<const std::uint64_t> values,
                  const Labels& labels);
  void add_vector(const std::string& name, const std::vector<std::string>& values,
                  const Labels& labels);

  void add_array(const std::string& name, std::span<const float> values,
                 const std::vector<Index>& shape, const Labels& labels);

  /// An array of `rows` rows of this shape, in single precision. `write_row` must fill each.
  void add_rows(const std::string& name, Index rows, const std::vector<Index>& shape,
                const Labels& labels);
  void write_row(const std::string& name, Index row, std::span<const float> values);

  /// Attributes of the root. `main_dataset` names the field that `read_field` takes by default.
  void add_attribute(const std::string& name, const std::string& text);
  void add_attribute(const std::string& name, double number);
  void add_attribute(const std::string& name, std::int64_t number);
  void add_attribute(const std::string& name, std::uint64_t number);
  void add_attribute(const std::string& name, int number) {
    add_attribute(name, std::int64_t{number});
  }

  /// Ends the writer's work: any later call is refused.
  void commit();

 private:
  class File;
  [[nodiscard]] File& file();

  std::unique_ptr<File> file_;
};

}  // namespace reion::io

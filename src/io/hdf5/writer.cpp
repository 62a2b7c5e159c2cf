#include "reion/io/hdf5/writer.hpp"

#include <highfive/highfive.hpp>
#include <optional>
#include <vector>

#include "io/hdf5/quiet.hpp"
#include "io/hdf5/storage.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/grid.hpp"

namespace reion::io {

/// HDF5 does not recover from a failed write: the file cannot be closed, and the process crashes as
/// it exits. So disk space is claimed ahead of every step, and a full disk fails there.
class Hdf5Writer::File {
 public:
  explicit File(const std::filesystem::path& path)
      : context_("cannot write " + path.string()), atomic_(path) {
    atomic_.reserve(metadata_bytes);
    quietly(context_,
            [&] { file_.emplace(atomic_.temporary().string(), HighFive::File::Truncate); });
  }

  /// Without `values` it only claims the space.
  template <class T>
  void add_array(const std::string& name, const T* values, const std::vector<std::size_t>& shape,
                 const Labels& labels) {
    quietly(context_ + ':' + name, [&] {
      const HighFive::DataSpace space(shape);
      const std::span all(values, values != nullptr ? space.getElementCount() : 0);
      std::size_t bytes =
          space.getElementCount() * sizeof(T) + labels.units.size() + labels.axes.size();
      if constexpr (std::same_as<T, std::string>) {
        for (const std::string& text : all) bytes += 2 * (text.size() + sizeof(T));
      }
      make_room(bytes);
      HighFive::DataSetCreateProps properties;
      properties.add(HighFive::AllocationTime(H5D_ALLOC_TIME_EARLY));
      HighFive::DataSet dataset = file_->createDataSet<T>(name, space, properties);
      if constexpr (std::same_as<T, std::string>) {
        if (!all.empty()) dataset.write(std::vector(all.begin(), all.end()));
      } else if (!all.empty()) {
        dataset.write_raw(values);
      }
      dataset.createAttribute("units", labels.units);
      dataset.createAttribute("axes", labels.axes);
    });
  }

  void write_row(const std::string& name, Index row, std::span<const float> values) {
    quietly(context_ + ':' + name, [&] {
      select_row(name, file_->getDataSet(name), row, values.size()).write_raw(values.data());
    });
  }

  template <Real T>
  void add_field(const std::string& name, View<const T> field, const Labels& labels) {
    Workspace workspace(1);
    const Contiguous<T> cells(field, workspace);
    add_array(name, cells.view().data(), {field.shape().begin(), field.shape().end()}, labels);
  }

  template <class T>
  void add_attribute(const std::string& name, const T& value) {
    quietly(context_ + ", attribute " + name, [&] {
      make_room(join(value).size());
      file_->createAttribute(name, value);
    });
  }

  void commit() {
    quietly(context_, [&] {
      file_->flush();
      const std::size_t used = file_->getFileSize();
      file_.reset();
      std::filesystem::resize_file(atomic_.temporary(), used);
    });
    atomic_.commit();
  }

 private:
  /// More than any one step adds besides its values.
  static constexpr std::size_t metadata_bytes = std::size_t{1} << 17U;

  void make_room(std::size_t bytes) {
    atomic_.reserve(file_->getFileSize() + bytes + metadata_bytes);
  }

  std::string context_;
  AtomicFile atomic_;
  std::optional<HighFive::File> file_;
};

Hdf5Writer::Hdf5Writer(const std::filesystem::path& path) : file_(std::make_unique<File>(path)) {
  add_attribute("format", hdf5_format);
  add_attribute("format_version", hdf5_format_version);
}

Hdf5Writer::Hdf5Writer(Hdf5Writer&&) noexcept = default;
Hdf5Writer& Hdf5Writer::operator=(Hdf5Writer&&) noexcept = default;
Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::add_field(const std::string& name, View<const float> field, const Labels& labels) {
  file().add_field(name, field, labels);
}

void Hdf5Writer::add_field(const std::string& name, View<const double> field,
                           const Labels& labels) {
  file().add_field(name, field, labels);
}

void Hdf5Writer::add_vector(const std::string& name, std::span<const double> values,
                            const Labels& labels) {
  file().add_array(name, values.data(), {values.size()}, labels);
}

void Hdf5Writer::add_vector(const std::string& name, std::span<const std::uint64_t> values,
                            const Labels& labels) {
  file().add_array(name, values.data(), {values.size()}, labels);
}

void Hdf5Writer::add_vector(const std::string& name, const std::vector<std::string>& values,
                            const Labels& labels) {
  file().add_array(name, values.data(), {values.size()}, labels);
}

void Hdf5Writer::add_array(const std::string& name, std::span<const float> values,
                           const std::vector<Index>& shape, const Labels& labels) {
  file().add_array(name, values.data(), {shape.begin(), shape.end()}, labels);
}

void Hdf5Writer::add_rows(const std::string& name, Index rows, const std::vector<Index>& shape,
                          const Labels& labels) {
  std::vector<std::size_t> whole{static_cast<std::size_t>(rows)};
  whole.insert(whole.end(), shape.begin(), shape.end());
  file().add_array<float>(name, nullptr, whole, labels);
}

void Hdf5Writer::write_row(const std::string& name, Index row, std::span<const float> values) {
  file().write_row(name, row, values);
}

void Hdf5Writer::add_attribute(const std::string& name, const std::string& text) {
  file().add_attribute(name, text);
}

void Hdf5Writer::add_attribute(const std::string& name, double number) {
  file().add_attribute(name, number);
}

void Hdf5Writer::add_attribute(const std::string& name, std::int64_t number) {
  file().add_attribute(name, number);
}

void Hdf5Writer::add_attribute(const std::string& name, std::uint64_t number) {
  file().add_attribute(name, number);
}

void Hdf5Writer::commit() {
  File& open = file();
  const std::unique_ptr<File> last_owner = std::move(file_);
  open.commit();
}

Hdf5Writer::File& Hdf5Writer::file() {
  require(file_ != nullptr, "this HDF5 file is already committed");
  return *file_;
}

}  // namespace reion::io

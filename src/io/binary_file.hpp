#pragma once

/// What the readers of binary formats share.

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "reion/core/field.hpp"
#include "reion/core/grid.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {

/// Turns a value that was stored in `order` into this machine's.
template <class Stored>
void make_native(Stored& value, std::endian order) {
  if (order == std::endian::native) return;
  std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
}

/// A file of known length, read in order. Reading past its end is refused.
class BinaryFile {
 public:
  explicit BinaryFile(const std::filesystem::path& path)
      : name_(path.string()), stream_(open_input(path)) {
    require(std::filesystem::is_regular_file(path), name_, " is not a regular file");
    size_ = static_cast<Index>(std::filesystem::file_size(path));
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index remaining() { return size_ - stream_.tellg(); }
  void seek(Index byte) { stream_.seekg(byte); }

  /// Up to `count` bytes from the start: fewer if the file is shorter. Reading goes on after them.
  [[nodiscard]] std::string start(Index count) {
    std::string bytes(std::min(count, size_), '\0');
    seek(0);
    read(std::span(bytes));
    return bytes;
  }

  template <class Stored>
  void read(std::span<Stored> values, std::endian order = std::endian::native) {
    stream_.read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(values)));
    require(stream_.good(), name_, size_ == 0 ? " is empty" : " is cut short");
    if (order == std::endian::native) return;
    for (Stored& value : values) make_native(value, order);
  }

  template <class Stored>
  [[nodiscard]] Stored next(std::endian order) {
    Stored value{};
    read(std::span(&value, 1), order);
    return value;
  }

  /// Converts to `T`. If each cell is stored as several `components`, one of them is kept.
  template <class Stored, Real T>
  void read_as(std::span<T> values, std::endian order, std::size_t components = 1,
               std::size_t kept = 0) {
    if constexpr (std::same_as<Stored, T>) {
      if (components == 1) return read(values, order);
    }
    constexpr std::size_t run = 1U << 14U;
    std::vector<Stored> buffer(std::min(run, values.size()) * components);
    for (std::size_t done = 0; done < values.size(); done += run) {
      const std::size_t count = std::min(run, values.size() - done);
      read(std::span(buffer).first(count * components), order);
      for (std::size_t i = 0; i < count; ++i) {
        values[done + i] = static_cast<T>(buffer[i * components + kept]);
      }
    }
  }

 private:
  std::string name_;
  std::ifstream stream_;
  Index size_ = 0;
};

/// A field whose cells `read` gives in the order of the file. In C order, they are not copied.
template <Real T, std::invocable<std::span<T>> Read>
[[nodiscard]] Field<T> read_cells(const Shape& shape, bool fortran_order, const Read& read) {
  Field<T> stored = make_field<T>(shape);
  read(std::span(stored.data(), stored.size()));
  if (!fortran_order || stored.size() == 0) return stored;
  Field<T> field = make_field<T>(shape);
  copy<T>(View<const T>::fortran(stored.data(), shape), field, Workspace(1));
  return field;
}

/// Refuses a field that is empty or not finite, by its file's name and the cell.
template <Real T>
FieldSummary check_cells(std::string_view name, const Field<T>& field) {
  Workspace workspace(1);
  return summarise<T>(name, field, workspace);
}

}  // namespace reion::io

#include "reion/io/npy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>
#include <xtensor/io/xnpy.hpp>
#include <xtensor/misc/xmanipulation.hpp>

#include "reion/core/grid.hpp"
#include "reion/io/atomic_file.hpp"
#include "reion/io/input_file.hpp"

// xtensor parses and writes the headers. Its `load_npy` is not used for the values: it converts no
// types, refuses version 3, does not notice a short file, and cannot fill our memory.

namespace reion::io {
namespace {

/// An IEEE float of 16 bits.
struct Half {
  std::uint16_t bits;

  template <Real T>
  explicit operator T() const {
    const int exponent = static_cast<int>((bits >> 10U) & 31U);
    const auto fraction = static_cast<T>(bits & 1023U);
    T size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31 && fraction == 0) size = std::numeric_limits<T>::infinity();
    if (exponent == 31 && fraction != 0) size = std::numeric_limits<T>::quiet_NaN();
    return (bits >> 15U) != 0 ? -size : size;
  }
};

/// An open file whose header has been checked against its length.
class NpyFile {
 public:
  explicit NpyFile(const std::filesystem::path& path)
      : name_(path.string()), stream_(open_input(path)) {
    require(std::filesystem::is_regular_file(path), name_, " is not a regular file");
    parse(read_header());
    double needed = 0;
    with_stored_type([&]<class Stored>(Stored) { needed = sizeof(Stored) * count(); });
    const auto held = std::filesystem::file_size(path) - stream_.tellg();
    require(needed <= static_cast<double>(held), name_, " is cut short: an array of shape ",
            shape_text(), " and type ", type_, " does not fit in its ", held, " bytes of data");
  }

  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] bool fortran_order() const { return fortran_order_; }
  [[nodiscard]] bool is_double() const { return type_.ends_with("f8") || type_.ends_with("f16"); }

  /// In floating point, since a damaged header could overflow an integer.
  [[nodiscard]] double count() const {
    double count = 1;
    for (const std::size_t length : shape_) count *= static_cast<double>(length);
    return count;
  }

  [[nodiscard]] std::string shape_text() const {
    std::string text;
    for (const std::size_t length : shape_) text += join(text.empty() ? "" : ", ", length);
    return join('(', text, ')');
  }

  /// The values, in the file's order.
  template <Real T>
  void read(std::span<T> values) {
    with_stored_type([&]<class Stored>(Stored) {
      if constexpr (std::same_as<Stored, T>) {
        read_stored(values);
      } else {
        std::vector<Stored> buffer(std::size_t{1} << 14U);
        for (std::size_t done = 0; done < values.size(); done += buffer.size()) {
          const auto run = std::span(buffer).first(std::min(buffer.size(), values.size() - done));
          read_stored(run);
          std::ranges::transform(run, &values[done], [](Stored x) { return static_cast<T>(x); });
        }
      }
    });
  }

 private:
  void read_bytes(std::span<std::byte> bytes) {
    stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    require(stream_.good(), name_, " is cut short");
  }

  template <class Stored>
  void read_stored(std::span<Stored> values) {
    read_bytes(std::as_writable_bytes(values));
    if (type_[0] != (std::endian::native == std::endian::little ? '>' : '<')) return;
    for (Stored& value : values) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  }

  std::string read_header() {
    std::string magic(6, '\0');
    stream_.read(magic.data(), std::ssize(magic));
    require(magic == xt::detail::magic_string, name_, " is not a .npy file",
            magic.starts_with("PK") ? ", but a zip or .npz archive: use numpy.save" : "");
    std::array<std::byte, 2> version{};
    read_bytes(version);
    const int major = std::to_integer<int>(version[0]);
    require(major >= 1 && major <= 3, name_, " has .npy version ", major,
            ", but only 1 to 3 are known");
    std::array<std::byte, 4> digits{};
    read_bytes(std::span(digits).first(major == 1 ? 2 : 4));
    std::size_t length = 0;
    for (int i = 3; i >= 0; --i) length = length * 256 + std::to_integer<std::size_t>(digits[i]);
    require(length <= 1U << 20U, name_, " is damaged: it claims a header of ", length, " bytes");
    std::string header(length, '\0');
    read_bytes(std::as_writable_bytes(std::span(header)));
    return header;
  }

  void parse(std::string header) {
    std::erase(header, ' ');
    // xtensor's parser assumes that there is a shape.
    require(header.find("'shape':(") != std::string::npos, name_, " has a damaged header");
    try {
      xt::detail::parse_header(header, type_, &fortran_order_, shape_);
    } catch (const std::runtime_error& error) {
      fail(name_, " is not a plain array of numbers (", error.what(), "): its header is ",
           header.substr(0, std::min<std::size_t>(header.find('\n'), 200)));
    }
  }

  template <class Visit>
  void with_stored_type(const Visit& visit) const {
    const std::string type = type_.substr(1);
    if (type == "f2") return visit(Half{});
    if (type == "f4") return visit(float{});
    if (type == "f8") return visit(double{});
    if (type == "f16" && sizeof(long double) == 16) return visit(0.0L);
    if (type == "i1") return visit(std::int8_t{});
    if (type == "i2") return visit(std::int16_t{});
    if (type == "i4") return visit(std::int32_t{});
    if (type == "i8") return visit(std::int64_t{});
    if (type == "u1" || type == "b1") return visit(std::uint8_t{});
    if (type == "u2") return visit(std::uint16_t{});
    if (type == "u4") return visit(std::uint32_t{});
    if (type == "u8") return visit(std::uint64_t{});
    fail(name_, " holds values of type ", type_, ", but real numbers are needed");
  }

  std::string name_;
  std::ifstream stream_;
  std::string type_;  ///< As NumPy spells it: "<f4".
  bool fortran_order_ = false;
  std::vector<std::size_t> shape_;
};

template <Real T>
void write_field(const std::filesystem::path& path, View<const T> field) {
  AtomicFile file(path);
  std::ostringstream header;
  std::array<std::string, 3> shape;  // As text, since xtensor would print it in the host's locale.
  std::ranges::transform(field.shape(), shape.begin(), [](Index n) { return std::to_string(n); });
  xt::detail::write_header(header, xt::detail::build_typestring<T>(), false, shape);
  // Blocks that are claimed in one piece are written and renamed sooner.
  file.reserve(header.view().size() + field.size() * sizeof(T));
  file.write(header.view());
  Workspace workspace(1);
  const Contiguous<T> cells(field, workspace);
  file.write(std::as_bytes(std::span(cells.view().data(), field.size())));
  file.commit();
}

}  // namespace

template <Real T>
xt::xarray<T> read_npy(const std::filesystem::path& path) {
  NpyFile file(path);
  require_memory(path.string(), file.count() * sizeof(T) * (file.fortran_order() ? 2 : 1));
  std::vector<std::size_t> stored_shape = file.shape();
  if (file.fortran_order()) std::ranges::reverse(stored_shape);
  auto array = xt::xarray<T>::from_shape(stored_shape);
  file.read(std::span(array.data(), array.size()));
  if (file.fortran_order()) return xt::transpose(array);
  return array;
}

template <Real T>
Field<T> read_npy_field(const std::filesystem::path& path) {
  NpyFile file(path);
  require(file.shape().size() == 3, path.string(), " has shape ", file.shape_text(),
          ", but a field needs 3 dimensions");
  Shape shape{};
  std::ranges::copy(file.shape(), shape.begin());
  Field<T> stored = make_field<T>(shape);
  file.read(std::span(stored.data(), stored.size()));
  if (!file.fortran_order()) return stored;
  Field<T> field = make_field<T>(shape);
  copy<T>(View<const T>::fortran(stored.data(), shape), field, Workspace(1));
  return field;
}

bool npy_is_double(const std::filesystem::path& path) { return NpyFile(path).is_double(); }

void write_npy(const std::filesystem::path& path, View<const float> field) {
  write_field(path, field);
}

void write_npy(const std::filesystem::path& path, View<const double> field) {
  write_field(path, field);
}

template xt::xarray<float> read_npy(const std::filesystem::path&);
template xt::xarray<double> read_npy(const std::filesystem::path&);
template Field<float> read_npy_field(const std::filesystem::path&);
template Field<double> read_npy_field(const std::filesystem::path&);

}  // namespace reion::io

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

#include "io/binary_file.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/grid.hpp"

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
  explicit NpyFile(const std::filesystem::path& path) : file_(path), name_(file_.name()) {
    parse(read_header());
    double needed = 0;
    with_stored_type([&]<class Stored>(Stored) {
      needed = sizeof(Stored) * count();
      const char* whole = std::is_signed_v<Stored> ? "int" : "uint";
      header_.type = join(std::integral<Stored> ? whole : "float", 8 * sizeof(Stored));
    });
    if (type_[1] == 'b') header_.type = "bool";
    require(needed <= static_cast<double>(file_.remaining()), name_,
            " is cut short: an array of shape ", header_.shape_text(), " and type ", type_,
            " does not fit in its ", file_.remaining(), " bytes of data");
  }

  [[nodiscard]] const ArrayHeader& header() const { return header_; }
  [[nodiscard]] bool fortran_order() const { return fortran_order_; }

  /// In floating point, since a damaged header could overflow an integer.
  [[nodiscard]] double count() const {
    double count = 1;
    for (const Index length : header_.shape) count *= static_cast<double>(length);
    return count;
  }

  /// The values, in the file's order.
  template <Real T>
  void read(std::span<T> values) {
    const std::endian order = type_[0] == '>'   ? std::endian::big
                              : type_[0] == '<' ? std::endian::little
                                                : std::endian::native;
    with_stored_type([&]<class Stored>(Stored) { file_.read_as<Stored>(values, order); });
  }

 private:
  std::string read_header() {
    const std::string magic = file_.start(6);
    require(magic == xt::detail::magic_string, name_, " is not a .npy file",
            magic.empty() ? ": it is empty" : "",
            magic.starts_with("PK") ? ", but a zip or .npz archive: use numpy.save" : "");
    constexpr std::endian order = std::endian::little;
    const int major = file_.next<std::array<std::uint8_t, 2>>(std::endian::native)[0];
    require(major >= 1 && major <= 3, name_, " has .npy version ", major,
            ", but only 1 to 3 are known");
    const Index length =
        major == 1 ? file_.next<std::uint16_t>(order) : file_.next<std::uint32_t>(order);
    require(length <= file_.remaining(), name_, " is cut short: it claims a header of ", length,
            " bytes");
    std::string header(length, '\0');
    file_.read(std::span(header));
    return header;
  }

  void parse(std::string header) {
    std::erase(header, ' ');
    // xtensor's parser assumes that there is a shape, and recurses on every letter of the type.
    require(header.find("'shape':(") != std::string::npos, name_, " has a damaged header");
    require(header.size() <= 1000, name_, " is not a plain array of numbers: its header has ",
            header.size(), " letters");
    std::vector<std::size_t> shape;
    try {
      xt::detail::parse_header(header, type_, &fortran_order_, shape);
    } catch (const std::exception& error) {
      fail(name_, " is not a plain array of numbers (", error.what(), "): its header is ",
           header.substr(0, std::min<std::size_t>(header.find('\n'), 200)));
    }
    header_.shape.assign(shape.begin(), shape.end());
    // Beside an axis of no length, the size of the file does not bound the others.
    double extent = 1;
    for (const std::size_t length : shape) extent *= std::max(static_cast<double>(length), 1.0);
    require(extent < 0x1p62, name_, " is damaged: no array has the shape ", header_.shape_text());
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

  BinaryFile file_;
  std::string name_;
  std::string type_;  ///< As NumPy spells it: "<f4".
  bool fortran_order_ = false;
  ArrayHeader header_;
};

template <Real T>
void write_values(const std::filesystem::path& path, std::span<const T> values,
                  std::span<const Index> lengths) {
  AtomicFile file(path);
  std::ostringstream header;
  std::vector<std::string> shape(
      lengths.size());  // As text, since xtensor would print it in the host's locale.
  std::ranges::transform(lengths, shape.begin(), [](Index n) { return std::to_string(n); });
  xt::detail::write_header(header, xt::detail::build_typestring<T>(), false, shape);
  // Blocks that are claimed in one piece are written and renamed sooner.
  file.reserve(header.view().size() + values.size_bytes());
  file.write(header.view());
  file.write(std::as_bytes(values));
  file.commit();
}

template <Real T>
void write_field(const std::filesystem::path& path, View<const T> field) {
  Workspace workspace(1);
  const Contiguous<T> cells(field, workspace);
  write_values<T>(path, std::span(cells.view().data(), field.size()), field.shape());
}

}  // namespace

template <Real T>
xt::xarray<T> read_npy(const std::filesystem::path& path) {
  NpyFile file(path);
  require_memory(path.string(), file.count() * sizeof(T) * (file.fortran_order() ? 2 : 1));
  std::vector<std::size_t> stored_shape(file.header().shape.begin(), file.header().shape.end());
  if (file.fortran_order()) std::ranges::reverse(stored_shape);
  auto array = xt::xarray<T>::from_shape(stored_shape);
  file.read(std::span(array.data(), array.size()));
  if (file.fortran_order()) return xt::transpose(array);
  return array;
}

template <Real T>
Field<T> read_npy_field(const std::filesystem::path& path, Maps maps) {
  NpyFile file(path);
  return read_cells<T>(file.header().field_shape(path.string(), maps), file.fortran_order(),
                       [&](std::span<T> values) { file.read(values); });
}

ArrayHeader npy_header(const std::filesystem::path& path) { return NpyFile(path).header(); }

void read_npy(const std::filesystem::path& path, std::span<float> values) {
  NpyFile file(path);
  require(file.count() == static_cast<double>(values.size()), path.string(), " has ", file.count(),
          " values, not ", values.size());
  if (!file.fortran_order()) return file.read(values);
  std::ranges::copy(read_npy<float>(path), values.begin());
}

void write_npy(const std::filesystem::path& path, std::span<const float> values,
               std::span<const Index> shape) {
  write_values(path, values, shape);
}

void write_npy(const std::filesystem::path& path, View<const float> field) {
  write_field(path, field);
}

void write_npy(const std::filesystem::path& path, View<const double> field) {
  write_field(path, field);
}

template xt::xarray<float> read_npy(const std::filesystem::path&);
template xt::xarray<double> read_npy(const std::filesystem::path&);
template Field<float> read_npy_field(const std::filesystem::path&, Maps);
template Field<double> read_npy_field(const std::filesystem::path&, Maps);

}  // namespace reion::io

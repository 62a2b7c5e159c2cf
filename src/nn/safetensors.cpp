#include "reion/nn/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "reion/core/atomic_file.hpp"
#include "reion/core/input_file.hpp"
#include "reion/core/json.hpp"

namespace reion::nn {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::uint64_t max_header_bytes = std::uint64_t{1} << 20U;
constexpr std::string_view metadata_key = "__metadata__";

struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits / 1024 % 32;
    const auto fraction = static_cast<float>(bits % 1024);
    using Limits = std::numeric_limits<float>;
    float size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
    return bits >= 0x8000 ? -size : size;
  }
};

struct BrainFloat {
  std::uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class T>
void read_bytes(std::istream& in, T* values, std::size_t count) {
  in.read(reinterpret_cast<char*>(values), static_cast<std::streamsize>(count * sizeof(T)));
  require(in.good(), "it ends too soon");
}

template <class Stored>
void read_values(std::istream& in, Tensor& tensor) {
  constexpr Index block_size = 1 << 14;
  std::vector<Stored> block;
  for (Index first = 0; first < tensor.size(); first += block_size) {
    block.resize(std::min(block_size, tensor.size() - first));
    read_bytes(in, block.data(), block.size());
    std::ranges::transform(block, tensor.data() + first,
                           [](Stored value) { return static_cast<float>(value); });
  }
}

struct Type {
  std::string_view name;
  std::uint64_t bytes;
  void (*read)(std::istream&, Tensor&);
};

template <class Stored>
constexpr Type type(std::string_view name) {
  return {name, sizeof(Stored), read_values<Stored>};
}

constexpr std::array types{
    type<float>("F32"),         type<double>("F64"),        type<Half>("F16"),
    type<BrainFloat>("BF16"),   type<std::int64_t>("I64"),  type<std::int32_t>("I32"),
    type<std::int16_t>("I16"),  type<std::int8_t>("I8"),    type<std::uint64_t>("U64"),
    type<std::uint32_t>("U32"), type<std::uint16_t>("U16"), type<std::uint8_t>("U8"),
    type<std::uint8_t>("BOOL")};

/// What the header says of one tensor. Offsets count from the header's end.
struct Entry {
  std::string name;
  const Type* type = nullptr;
  Extents shape;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

std::vector<std::uint64_t> whole_numbers(const Json& entry, const char* key) {
  const auto list = entry.find(key);
  require(list != entry.end() && list->is_array() &&
              std::ranges::all_of(*list, [](const Json& n) { return n.is_number_unsigned(); }),
          "its ", key, " must be a list of whole numbers, none negative");
  return *list;
}

Entry read_entry(const std::string& name, const Json& json) try {
  require(json.contains("dtype") && json["dtype"].is_string(), "it has no dtype");
  const auto dtype = json["dtype"].get<std::string>();
  const auto* found = std::ranges::find(types, dtype, &Type::name);
  require(found != types.end(), "its dtype is ", dtype,
          ", but must be F32, F64, F16, BF16, BOOL or that of an integer");
  const std::vector<std::uint64_t> offsets = whole_numbers(json, "data_offsets");
  require(offsets.size() == 2 && offsets[0] <= offsets[1],
          "its data_offsets must be a start and an end");
  Entry entry{.name = name, .type = found, .begin = offsets[0], .end = offsets[1]};
  double bound = 1;
  for (const std::uint64_t length : whole_numbers(json, "shape")) {
    bound *= std::max(static_cast<double>(length), 1.0);
    require(bound < 0x1p53, "its shape is too large");
    entry.shape.append(static_cast<Index>(length));
  }
  const std::uint64_t bytes = found->bytes * entry.shape.size();
  require(entry.end - entry.begin == bytes, "its shape ", entry.shape, " takes ", bytes,
          " bytes of ", dtype, ", but its data_offsets span ", entry.end - entry.begin);
  return entry;
} catch (const std::invalid_argument& error) {
  fail("tensor ", name, ": ", error.what());
}

Json read_header(std::istream& in, std::uint64_t file_bytes) {
  std::uint64_t length = 0;
  require(file_bytes >= sizeof length, "it has ", file_bytes, " bytes, too few for a header");
  read_bytes(in, &length, 1);
  require(length <= file_bytes - sizeof length, "it is cut short or is in another format: it has ",
          file_bytes, " bytes, but claims a header of ", length);
  require(length <= max_header_bytes, "its header takes ", length, " bytes, but the limit is 1 MB");
  std::string text(length, ' ');
  read_bytes(in, text.data(), text.size());
  Json header = parse_json(text, "its header");
  require(header.is_object(), "its header is not a JSON object");
  return header;
}

/// Puts the entries in the file's order, and refuses gaps, overlaps and a wrong length.
void require_tiling(std::vector<Entry>& entries, std::uint64_t data_bytes) {
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  std::uint64_t end = 0;
  for (const Entry& entry : entries) {
    require(entry.begin == end, "tensor ", entry.name, " starts at byte ", entry.begin,
            " of the data, but what comes before it ends at ", end);
    end = entry.end;
    require(end <= data_bytes, "it is cut short: tensor ", entry.name, " ends at byte ", end,
            " of the data, but there are only ", data_bytes);
  }
  require(end == data_bytes, "it has ", data_bytes - end, " bytes after its last tensor");
}

TensorFile read_contents(std::istream& in, std::uint64_t file_bytes) {
  const Json header = read_header(in, file_bytes);
  TensorFile file;
  std::vector<Entry> entries;
  for (const auto& [name, json] : header.items()) {
    if (name != metadata_key) {
      entries.push_back(read_entry(name, json));
    } else if (!json.is_null()) {
      require(json.is_object() &&
                  std::ranges::all_of(json, [](const Json& value) { return value.is_string(); }),
              "its ", metadata_key, " must map names to text");
      json.get_to(file.metadata);
    }
  }
  require_tiling(entries, file_bytes - static_cast<std::uint64_t>(in.tellg()));
  double total_bytes = 0;
  for (const Entry& entry : entries) {
    total_bytes += static_cast<double>(entry.shape.size()) * sizeof(float);
  }
  require_memory("reading it", total_bytes);
  for (const Entry& entry : entries) {
    entry.type->read(in, file.tensors.emplace(entry.name, entry.shape).first->second);
  }
  return file;
}

std::string header_text(const std::filesystem::path& path, const TensorFile& file) {
  Json header = Json::object();
  if (!file.metadata.empty()) header[metadata_key] = file.metadata;
  std::uint64_t begin = 0;
  for (const auto& [name, tensor] : file.tensors) {
    require(name != metadata_key, "cannot write ", path.string(), ": a tensor cannot be called ",
            name);
    const std::uint64_t end = begin + sizeof(float) * tensor.size();
    header[name] = {{"dtype", "F32"},
                    {"shape", std::vector<Index>(tensor.shape().begin(), tensor.shape().end())},
                    {"data_offsets", {begin, end}}};
    begin = end;
  }
  try {
    return header.dump();
  } catch (const Json::type_error&) {
    fail("cannot write ", path.string(), ": its names and metadata must be in UTF-8");
  }
}

}  // namespace

TensorFile read_safetensors(const std::filesystem::path& path) {
  std::ifstream in = open_input(path);
  try {
    const std::streamoff file_bytes = in.seekg(0, std::ios::end).tellg();
    require(file_bytes >= 0, "it is not a regular file");
    return read_contents(in.seekg(0), file_bytes);
  } catch (const std::invalid_argument& error) {
    fail("cannot read ", path.string(), " as safetensors: ", error.what());
  }
}

void write_safetensors(const std::filesystem::path& path, const TensorFile& file) {
  std::string header = header_text(path, file);
  // Spaces align the data, for readers that map it.
  const std::uint64_t length = (header.size() + 7) / 8 * 8;
  header.resize(length, ' ');
  require(length <= max_header_bytes, "cannot write ", path.string(), ": its header would take ",
          length, " bytes, but the limit is 1 MB");
  AtomicFile out(path);
  out.write(std::as_bytes(std::span(&length, 1)));
  out.write(header);
  for (const auto& [name, tensor] : file.tensors) {
    out.write(std::as_bytes(std::span(tensor.begin(), tensor.end())));
  }
  out.commit();
}

}  // namespace reion::nn

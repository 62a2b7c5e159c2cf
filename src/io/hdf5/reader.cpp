#include "reion/io/hdf5/reader.hpp"

#include <algorithm>
#include <highfive/highfive.hpp>

#include "io/hdf5/quiet.hpp"
#include "io/hdf5/storage.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/hdf5/writer.hpp"

namespace reion::io {
namespace {

using HighFive::DataTypeClass;

/// Enumerations count, since h5py stores booleans as one.
bool is_numeric(const HighFive::DataType& type) {
  const DataTypeClass kind = type.getClass();
  return kind == DataTypeClass::Float || kind == DataTypeClass::Integer ||
         kind == DataTypeClass::Enum;
}

std::string type_name(const HighFive::DataType& type) {
  const std::size_t bits = 8 * type.getSize();
  if (type.getClass() == DataTypeClass::Float) return join("float", bits);
  if (type.getClass() == DataTypeClass::Enum && bits == 8) return "bool";
  return join(H5Tget_sign(type.getId()) == H5T_SGN_NONE ? "uint" : "int", bits);
}

std::optional<Attribute> single_value(const HighFive::Attribute& stored) {
  if (stored.getSpace().getElementCount() != 1) return std::nullopt;
  const HighFive::DataType type = stored.getDataType();
  if (type.getClass() == DataTypeClass::String) return stored.read<std::string>();
  if (!is_numeric(type)) return std::nullopt;
  if (type.getClass() == DataTypeClass::Float) return stored.read<double>();
  if (type_name(type) == "uint64") return stored.read<std::uint64_t>();
  return stored.read<std::int64_t>();
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 30;
  std::string text = names.empty() ? "none" : names[0];
  for (std::size_t i = 1; i < std::min(names.size(), most); ++i) text += ", " + names[i];
  return names.size() > most ? join(text, " and ", names.size() - most, " more") : text;
}

}  // namespace

class Hdf5Reader::File {
 public:
  explicit File(const std::filesystem::path& path)
      : name_(path.string()), file_(quietly("cannot read " + name_ + " as HDF5", [&] {
          // HDF5's own account of a missing or forbidden file is hard to read.
          open_input(path).close();
          return HighFive::File(name_);
        })) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::vector<std::string> datasets() const {
    const auto note = [](hid_t, const char* name, const H5O_info_t* object, void* names) {
      if (object->type == H5O_TYPE_DATASET) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(name);
      }
      return herr_t{0};
    };
    std::vector<std::string> names;
    const herr_t status = read(
        [&] { return H5Ovisit(id(), H5_INDEX_NAME, H5_ITER_INC, note, &names, H5O_INFO_BASIC); });
    require(status >= 0, name_, " is damaged: its datasets cannot be listed");
    return names;
  }

  /// Returns `use(dataset)`.
  template <class Use>
  auto with_dataset(const std::string& dataset, const Use& use) const {
    return read([&] {
      if (!has(dataset, HighFive::ObjectType::Dataset)) {
        fail(name_, " has no dataset '", dataset, "'. It has: ", listed(datasets()));
      }
      return use(file_.getDataSet(dataset));
    });
  }

  /// Returns `use(group)` or `use(dataset)`.
  template <class Use>
  auto with_object(const std::string& object, const Use& use) const {
    return read([&] {
      return has(object, HighFive::ObjectType::Group) ? use(file_.getGroup(object))
                                                      : with_dataset(object, use);
    });
  }

  [[nodiscard]] bool contains(const std::string& object) const {
    return read([&] { return !object.empty() && file_.exist(object); });
  }

  [[nodiscard]] ArrayHeader header(const std::string& dataset) const {
    return with_dataset(dataset, [&](const HighFive::DataSet& stored) {
      const std::string name = join(name_, ':', dataset);
      const HighFive::DataType type = stored.getDataType();
      require(is_numeric(type), name, " holds values of type ", type.string(),
              ", but real numbers are needed");
      require_written(name, stored, file_.getFileSize());
      const std::vector<std::size_t> dimensions = stored.getDimensions();
      return ArrayHeader{{dimensions.begin(), dimensions.end()}, type_name(type)};
    });
  }

  /// `array` has the size that `header` gave.
  template <class Array>
  [[nodiscard]] Array filled(const std::string& dataset, Array array) const {
    if (array.size() == 0) return array;
    with_dataset(dataset, [&](const HighFive::DataSet& stored) { stored.read_raw(array.data()); });
    return array;
  }

  template <class T>
  [[nodiscard]] std::optional<T> attribute(const std::string& name,
                                           const std::string& owner) const {
    constexpr bool is_text = std::same_as<T, std::string>;
    return with_object(owner, [&](const auto& object) -> std::optional<T> {
      if (!object.hasAttribute(name)) return std::nullopt;
      const HighFive::Attribute stored = object.getAttribute(name);
      const HighFive::DataType type = stored.getDataType();
      const bool fits = is_text ? type.getClass() == DataTypeClass::String : is_numeric(type);
      require(fits && stored.getSpace().getElementCount() == 1, name_, ": the attribute '", name,
              "' is not a single ", is_text ? "string" : "number");
      return stored.read<T>();
    });
  }

  /// Other codes may use the attribute `format` for anything.
  [[nodiscard]] bool is_ours() const {
    const bool is_text = read([&] {
      return file_.hasAttribute("format") &&
             file_.getAttribute("format").getDataType().getClass() == DataTypeClass::String;
    });
    return is_text && attribute<std::string>("format", "/") == hdf5_format;
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> read(const Work& work) const {
    return quietly("cannot read " + name_, work);
  }

  [[nodiscard]] hid_t id() const { return file_.getId(); }

  [[nodiscard]] bool has(const std::string& object, HighFive::ObjectType type) const {
    return !object.empty() && file_.exist(object) && file_.getObjectType(object) == type;
  }

  std::string name_;
  HighFive::File file_;
};

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path) : file_(std::make_shared<File>(path)) {
  if (!file_->is_ours()) return;
  const double version = number("format_version").value_or(hdf5_format_version);
  require(version >= 1 && version <= hdf5_format_version, name(), " has format version ", version,
          ", but this release of reion reads up to ", hdf5_format_version, ": use a newer one");
  format_version_ = static_cast<int>(version);
}

const std::string& Hdf5Reader::name() const { return file_->name(); }

template <Real T>
Field<T> Hdf5Reader::field(const std::string& dataset, Maps maps) const {
  const Shape shape = header(dataset).field_shape(join(name(), ':', dataset), maps);
  return file_->filled(dataset, make_field<T>(shape));
}

template <class T>
std::vector<T> Hdf5Reader::vector(const std::string& dataset) const {
  const ArrayHeader stored = header(dataset);
  require(stored.shape.size() == 1, name(), ':', dataset, " has shape ", stored.shape_text(),
          ", but must have 1 dimension");
  require_memory(dataset, static_cast<double>(stored.shape[0]) * sizeof(T));
  return file_->filled(dataset, std::vector<T>(stored.shape[0]));
}

std::vector<std::string> Hdf5Reader::texts(const std::string& dataset) const {
  return file_->with_dataset(dataset, [&](const HighFive::DataSet& stored) {
    require_memory(dataset, static_cast<double>(stored.getElementCount()) * sizeof(std::string));
    return stored.getElementCount() == 0 ? std::vector<std::string>()
                                         : stored.read<std::vector<std::string>>();
  });
}

void Hdf5Reader::read_row(const std::string& dataset, Index row, std::span<float> values) const {
  file_->with_dataset(dataset, [&](const HighFive::DataSet& stored) {
    select_row(name() + ':' + dataset, stored, row, values.size()).read_raw(values.data());
  });
}

ArrayHeader Hdf5Reader::header(const std::string& dataset) const { return file_->header(dataset); }

bool Hdf5Reader::contains(const std::string& object) const { return file_->contains(object); }

std::vector<std::string> Hdf5Reader::datasets() const { return file_->datasets(); }

std::vector<std::string> Hdf5Reader::fields() const {
  std::vector<std::string> fields;
  std::vector<std::string> maps;
  for (const std::string& dataset : datasets()) {
    const std::size_t rank = file_->with_dataset(
        dataset, [](const HighFive::DataSet& stored) { return stored.getDimensions().size(); });
    if (rank == 3) fields.push_back(dataset);
    if (rank == 2) maps.push_back(dataset);
  }
  return fields.empty() ? maps : fields;
}

void Hdf5Reader::refuse_unnamed() const {
  const std::vector<std::string> choices = fields();
  require(!choices.empty(), name(),
          " has no dataset of 3 dimensions. It has: ", listed(datasets()));
  fail(name(), " has several fields: ", listed(choices), ". Choose one, as in ", name(), ':',
       choices[0]);
}

Attributes Hdf5Reader::attributes(const std::string& owner) const {
  return file_->with_object(owner, [](const auto& object) {
    Attributes values;
    for (const std::string& key : object.listAttributeNames()) {
      if (auto value = single_value(object.getAttribute(key))) values.emplace(key, *value);
    }
    return values;
  });
}

std::optional<double> Hdf5Reader::number(const std::string& attribute,
                                         const std::string& owner) const {
  return file_->attribute<double>(attribute, owner);
}

std::optional<std::string> Hdf5Reader::text(const std::string& attribute,
                                            const std::string& owner) const {
  return file_->attribute<std::string>(attribute, owner);
}

template std::vector<double> Hdf5Reader::vector(const std::string&) const;
template std::vector<std::uint64_t> Hdf5Reader::vector(const std::string&) const;
template Field<float> Hdf5Reader::field(const std::string&, Maps) const;
template Field<double> Hdf5Reader::field(const std::string&, Maps) const;

}  // namespace reion::io

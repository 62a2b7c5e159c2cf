#include "reion/io/hdf5/reader.hpp"

#include <algorithm>
#include <highfive/highfive.hpp>

#include "io/hdf5/quiet.hpp"
#include "reion/io/hdf5/writer.hpp"
#include "reion/io/input_file.hpp"

namespace reion::io {
namespace {

using HighFive::DataTypeClass;

/// Enumerations count, since h5py stores booleans as one.
bool is_numeric(const HighFive::DataType& type) {
  const DataTypeClass kind = type.getClass();
  return kind == DataTypeClass::Float || kind == DataTypeClass::Integer ||
         kind == DataTypeClass::Enum;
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

  /// Fills and returns `make(dimensions)`.
  template <class Make>
  auto read_array(const std::string& dataset, std::size_t rank, const Make& make) const {
    return with_dataset(dataset, [&](const HighFive::DataSet& stored) {
      const std::vector<std::size_t> dimensions = stored.getDimensions();
      require(dimensions.size() == rank, name_, ':', dataset, " has ", dimensions.size(),
              " dimensions, but must have ", rank);
      require(is_numeric(stored.getDataType()), name_, ':', dataset, " holds values of type ",
              stored.getDataType().string(), ", but real numbers are needed");
      auto array = make(dimensions);
      if (array.size() > 0) stored.read_raw(array.data());
      return array;
    });
  }

  template <class T>
  [[nodiscard]] std::optional<T> attribute(const std::string& name,
                                           const std::string& owner) const {
    constexpr bool is_text = std::same_as<T, std::string>;
    const auto read_from = [&](const auto& object) -> std::optional<T> {
      if (!object.hasAttribute(name)) return std::nullopt;
      const HighFive::Attribute stored = object.getAttribute(name);
      const HighFive::DataType type = stored.getDataType();
      const bool fits = is_text ? type.getClass() == DataTypeClass::String : is_numeric(type);
      require(fits && stored.getSpace().getElementCount() == 1, name_, ": the attribute '", name,
              "' is not a single ", is_text ? "string" : "number");
      return stored.read<T>();
    };
    return read([&] {
      return has(owner, HighFive::ObjectType::Group) ? read_from(file_.getGroup(owner))
                                                     : with_dataset(owner, read_from);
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
  require(version <= hdf5_format_version, file_->name(), " has format version ", version,
          ", but this release of reion reads up to ", hdf5_format_version, ": use a newer one");
}

template <Real T>
Field<T> Hdf5Reader::field(const std::string& dataset) const {
  return file_->read_array(dataset, 3, [](const std::vector<std::size_t>& dimensions) {
    Shape shape{};
    std::ranges::copy(dimensions, shape.begin());
    return make_field<T>(shape);
  });
}

std::vector<double> Hdf5Reader::vector(const std::string& dataset) const {
  return file_->read_array(dataset, 1, [&](const std::vector<std::size_t>& dimensions) {
    require_memory(dataset, static_cast<double>(dimensions[0]) * sizeof(double));
    return std::vector<double>(dimensions[0]);
  });
}

bool Hdf5Reader::is_double(const std::string& dataset) const {
  return file_->with_dataset(dataset, [](const HighFive::DataSet& stored) {
    const HighFive::DataType type = stored.getDataType();
    return type.getClass() == DataTypeClass::Float && type.getSize() > sizeof(float);
  });
}

std::vector<std::string> Hdf5Reader::datasets() const { return file_->datasets(); }

std::string Hdf5Reader::main_dataset() const {
  if (const auto named = text("main_dataset")) return *named;
  std::vector<std::string> fields = datasets();
  std::erase_if(fields, [&](const std::string& dataset) {
    return file_->with_dataset(dataset, [](const HighFive::DataSet& stored) {
      return stored.getDimensions().size() != 3;
    });
  });
  if (fields.empty()) {
    fail(file_->name(), " has no dataset of 3 dimensions. It has: ", listed(datasets()));
  }
  require(fields.size() == 1, file_->name(), " has several fields: ", listed(fields),
          ". Choose one, as in ", file_->name(), ':', fields[0]);
  return fields[0];
}

std::optional<double> Hdf5Reader::number(const std::string& attribute,
                                         const std::string& owner) const {
  return file_->attribute<double>(attribute, owner);
}

std::optional<std::string> Hdf5Reader::text(const std::string& attribute,
                                            const std::string& owner) const {
  return file_->attribute<std::string>(attribute, owner);
}

template Field<float> Hdf5Reader::field(const std::string&) const;
template Field<double> Hdf5Reader::field(const std::string&) const;

}  // namespace reion::io

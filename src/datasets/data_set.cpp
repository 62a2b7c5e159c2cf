#include "reion/datasets/data_set.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <numeric>

#include "datasets/folder.hpp"
#include "datasets/sample_file.hpp"
#include "reion/core/input_file.hpp"

namespace reion {
namespace {

namespace fs = std::filesystem;

/// An import lists its files there.
constexpr std::size_t max_mb = 1000;

Index size_of(const std::vector<Index>& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

void require_description(const fs::path& path) {
  require(fs::exists(path / folder::description), path.string(),
          fs::exists(path) ? " is not a data set: it has no " : " does not exist, and so has no ",
          folder::description);
}

}  // namespace

Json folder::read_configuration(const fs::path& folder) {
  const fs::path path = folder / description;
  const Json json = read_json(path, max_mb);
  require(json.contains("configuration") && json["configuration"].is_object() &&
              json["configuration"].value("count", Json()).is_number_integer() &&
              json.value("format_version", Json()).is_number(),
          path.string(), " is damaged");
  require(json["format_version"] <= format_version, path.string(), " has format version ",
          json["format_version"], ", but this release of reion reads up to ", format_version,
          ": use a newer one");
  return json["configuration"];
}

bool is_data_set(const fs::path& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) return true;
  if (!fs::is_regular_file(path, absent) || extension_of(path) != ".h5") return false;
  const io::Hdf5Reader file(path);
  return file.format_version() && file.text("product") == "dataset";
}

DataSet::DataSet(const fs::path& path) : path_(path) {
  if (fs::is_regular_file(path)) {
    const io::Hdf5Reader file(path);
    require(is_data_set(path), path.string(), " is not a data set");
    configuration_ = parse_json(file.text("configuration").value_or(""),
                                path.string() + "'s configuration", max_mb);
    files_ = {path};
    read_files();
    return;
  }
  require_description(path);
  *this = DataSet(path, folder::Lock(path, folder::Lock::For::reading));
}

DataSet::DataSet(const fs::path& path, const folder::Lock& /*lock*/) : path_(path) {
  list_folder();
  read_files();
}

void DataSet::list_folder() {
  configuration_ = folder::read_configuration(path_);
  if (fs::exists(path_ / folder::joined)) files_.push_back(path_ / folder::joined);
  std::error_code absent;
  for (const fs::path& part : fs::directory_iterator(path_ / folder::parts, absent)) {
    if (part.extension() == ".h5" && !part.filename().string().starts_with('.'))
      files_.push_back(part);
  }
}

void DataSet::read_files() {
  // A join that was killed before it removed its parts leaves samples twice.
  std::map<Index, std::pair<SampleHeader, Place>> found;
  for (std::size_t number = 0; number < files_.size(); ++number) {
    const io::Hdf5Reader file(files_[number]);
    if (number == 0) arrays_ = read_array_headers(file);
    for (Index row = 0; SampleHeader& header : read_sample_headers(file)) {
      const Index index = header.index;
      found.try_emplace(index, std::move(header), Place{number, row++});
    }
  }
  for (auto& [index, entry] : found) {
    headers_.push_back(std::move(entry.first));
    places_.push_back(entry.second);
  }
}

std::vector<Index> DataSet::shape_of(const std::string& name) const {
  require(count() > 0, path_.string(), " has no samples yet");
  if (arrays_.contains(name)) return arrays_.at(name).shape;
  const SampleHeader& first = headers_.front();
  if (first.labels.contains(name) || first.parameters.contains(name)) return {1};
  std::string names;
  const auto list = [&](const auto& map) {
    for (const auto& entry : map) names += (names.empty() ? "" : ", ") + entry.first;
  };
  list(first.labels);
  list(first.parameters);
  list(arrays_);
  fail(path_.string(), " has nothing called \"", name, "\". It has: ", names);
}

void DataSet::require_row(Index row) const {
  require(row >= 0 && row < count(), path_.string(), " has ", count(), " samples, and so no row ",
          row);
}

void DataSet::read(Index row, const std::string& name, std::span<float> values) const {
  require_row(row);
  require(std::ssize(values) == size_of(shape_of(name)), name, " has ", size_of(shape_of(name)),
          " values for each sample, not ", values.size());
  if (!arrays_.contains(name)) {
    const SampleHeader& header = headers_[row];
    values[0] = static_cast<float>(
        (header.labels.contains(name) ? header.labels : header.parameters).at(name));
    return;
  }
  const Place place = places_[row];
  const fs::path& listed = files_[place.file];
  if (!open_ || open_->first != place.file) {
    try {
      open_.emplace(place.file, listed);
    } catch (const std::invalid_argument&) {
      // A writer may have joined the parts since they were listed.
      if (fs::exists(listed) || !fs::exists(path_ / folder::joined)) throw;
      open_.emplace(place.file, path_ / folder::joined);
    }
  }
  const io::Hdf5Reader& file = open_.value().second;
  file.read_row(name, file.name() == listed.string() ? place.row : headers_[row].index, values);
}

Sample DataSet::sample(Index row) const {
  require_row(row);
  Sample sample{headers_[row], arrays_};
  for (auto& [name, array] : sample.arrays) {
    array.values.resize(size_of(array.shape));
    read(row, name, array.values);
  }
  return sample;
}

Index DataSet::count_draws(std::string_view reason) const {
  Index draws = 0;
  for (const SampleHeader& header : headers_) {
    draws += std::ranges::count_if(
        header.rejected, [&](const Rejection& draw) { return draw.reason.starts_with(reason); });
  }
  return draws;
}

std::string DataSet::checksum() const {
  std::uint64_t state = 0;
  const auto add = [&](std::uint64_t word) {
    state = std::rotl((state ^ word) * 0x9E3779B97F4A7C15, 29) + 1;
  };
  for (Index row = 0; row < count(); ++row) {
    const Sample whole = sample(row);
    add(whole.index);
    add(whole.density_seed);
    for (const NamedValues* numbers : {&whole.parameters, &whole.labels}) {
      for (const auto& entry : *numbers) add(std::bit_cast<std::uint64_t>(entry.second));
    }
    for (const auto& entry : whole.arrays) {
      for (const float value : entry.second.values) add(std::bit_cast<std::uint32_t>(value));
    }
  }
  return join(std::hex, std::setw(16), std::setfill('0'), state);
}

}  // namespace reion

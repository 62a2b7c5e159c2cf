#include "datasets/sample_file.hpp"

#include <algorithm>

#include "datasets/seeds.hpp"

namespace reion {
namespace {

/// By the convention that names carry their units.
std::string units_of(std::string_view key) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> endings{
      {{"photons_per_s_at_1e10_msun", "1/s"},
       {"_msun", "Msun"},
       {"_h_per_mpc", "h/Mpc"},
       {"_mpc_per_h", "Mpc/h"},
       {"_per_mpc", "1/Mpc"},
       {"_mpc", "Mpc"},
       {"_myr", "Myr"},
       {"_ev", "eV"},
       {"_k", "K"},
       {"_deg", "deg"},
       {"_mhz", "MHz"},
       // In full, since omega_m and n_s have no units.
       {"diameter_m", "m"},
       {"baseline_m", "m"},
       {"integration_s", "s"}}};
  const auto* found = std::ranges::find_if(
      endings, [&](const auto& ending) { return key.ends_with(ending.first); });
  return found == endings.end() ? "" : std::string(found->second);
}

/// A column for each of `names`, from rows that all have them.
template <class Row>
void write_columns(io::Hdf5Writer& file, const std::string& group, const std::string& axis,
                   const NamedValues& names, const std::vector<Row>& rows,
                   NamedValues Row::* values) {
  for (const auto& entry : names) {
    std::vector<double> column;
    column.reserve(rows.size());
    for (const Row& row : rows) column.push_back((row.*values).at(entry.first));
    file.add_vector(group + entry.first, column, {units_of(entry.first), axis});
  }
}

template <class Row>
void read_columns(const io::Hdf5Reader& file, const std::vector<std::string>& datasets,
                  const std::string& group, std::vector<Row>& rows, NamedValues Row::* values) {
  for (const std::string& name : datasets) {
    if (!name.starts_with(group)) continue;
    const std::vector<double> column = file.vector(name);
    require(column.size() == rows.size(), file.name(), " is damaged: ", name, " has ",
            column.size(), " rows, not ", rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      (rows[i].*values)[name.substr(group.size())] = column[i];
  }
}

void write_headers(io::Hdf5Writer& file, std::uint64_t seed,
                   const std::vector<SampleHeader>& headers) {
  std::vector<std::uint64_t> indices;
  std::vector<std::uint64_t> seeds;
  std::vector<std::uint64_t> sample_seeds;
  std::vector<std::uint64_t> rejected_for;
  std::vector<std::string> reasons;
  std::vector<Rejection> rejected;
  for (const SampleHeader& header : headers) {
    indices.push_back(header.index);
    seeds.push_back(header.density_seed);
    sample_seeds.push_back(seed_for(Purpose::samples, seed, header.index));
    for (const Rejection& rejection : header.rejected) {
      rejected_for.push_back(header.index);
      reasons.push_back(rejection.reason);
      rejected.push_back(rejection);
    }
  }
  const SampleHeader& first = headers.front();
  file.add_vector("index", indices, {.axes = "sample"});
  file.add_vector("density_seed", seeds, {.axes = "sample"});
  file.add_vector("sample_seed", sample_seeds, {.axes = "sample"});
  write_columns(file, "parameters/", "sample", first.parameters, headers,
                &SampleHeader::parameters);
  write_columns(file, "labels/", "sample", first.labels, headers, &SampleHeader::labels);
  file.add_vector("rejected/index", rejected_for, {.axes = "draw"});
  file.add_vector("rejected/reason", reasons, {.axes = "draw"});
  write_columns(file, "rejected/parameters/", "draw", first.parameters, rejected,
                &Rejection::parameters);
}

}  // namespace

void write_sample_file(const std::filesystem::path& path, std::uint64_t seed,
                       const std::string& configuration, Index rows,
                       const std::function<const Sample&(Index)>& sample_at) {
  io::Hdf5Writer file(path);
  file.add_attribute("product", "dataset");
  file.add_attribute("reion_version", std::string(version()));
  file.add_attribute("configuration", configuration);
  std::vector<SampleHeader> headers;
  for (Index row = 0; row < rows; ++row) {
    const Sample& sample = sample_at(row);
    headers.push_back(static_cast<const SampleHeader&>(sample));
    for (const auto& [name, array] : sample.arrays) {
      if (row == 0)
        file.add_rows(name, rows, array.shape, {array.labels.units, "sample," + array.labels.axes});
      file.write_row(name, row, array.values);
    }
  }
  write_headers(file, seed, headers);
  file.commit();
}

std::vector<SampleHeader> read_sample_headers(const io::Hdf5Reader& file) {
  const std::vector<std::uint64_t> indices = file.vector<std::uint64_t>("index");
  const std::vector<std::uint64_t> seeds = file.vector<std::uint64_t>("density_seed");
  const std::vector<std::uint64_t> rejected_for = file.vector<std::uint64_t>("rejected/index");
  const std::vector<std::string> reasons = file.texts("rejected/reason");
  require(seeds.size() == indices.size() && reasons.size() == rejected_for.size(), file.name(),
          " is damaged: its columns differ in length");
  const std::vector<std::string> datasets = file.datasets();
  std::vector<SampleHeader> headers(indices.size());
  read_columns(file, datasets, "parameters/", headers, &SampleHeader::parameters);
  read_columns(file, datasets, "labels/", headers, &SampleHeader::labels);
  std::vector<Rejection> rejected(reasons.size());
  read_columns(file, datasets, "rejected/parameters/", rejected, &Rejection::parameters);
  for (std::size_t row = 0, draw = 0; row < headers.size(); ++row) {
    headers[row].index = static_cast<Index>(indices[row]);
    headers[row].density_seed = seeds[row];
    for (; draw < rejected.size() && rejected_for[draw] == indices[row]; ++draw) {
      headers[row].rejected.push_back({rejected[draw].parameters, reasons[draw]});
    }
  }
  return headers;
}

std::map<std::string, SampleArray> read_array_headers(const io::Hdf5Reader& file) {
  std::map<std::string, SampleArray> arrays;
  for (const std::string& name : file.datasets()) {
    const std::string axes = file.text("axes", name).value_or("");
    if (!axes.starts_with("sample,")) continue;
    const std::vector<Index> shape = file.header(name).shape;
    require(shape.size() > 1, file.name(), " is damaged: ", name, " has lost its axes");
    arrays[name] = {{shape.begin() + 1, shape.end()},
                    {},
                    {file.text("units", name).value_or(""), axes.substr(axes.find(',') + 1)}};
  }
  return arrays;
}

}  // namespace reion

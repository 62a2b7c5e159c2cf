#pragma once

/// One HDF5 file of samples, with a row for each. docs/datasets.md has the layout.

#include <filesystem>
#include <functional>
#include <span>

#include "reion/datasets/sample.hpp"
#include "reion/io/hdf5/reader.hpp"

namespace reion {

/// `sample_at(row)` is called once for each row, in order, and its result must last until the next.
/// `seed` is the configuration's.
void write_sample_file(const std::filesystem::path& path, std::uint64_t seed,
                       const std::string& configuration, Index rows,
                       const std::function<const Sample&(Index)>& sample_at);

[[nodiscard]] std::vector<SampleHeader> read_sample_headers(const io::Hdf5Reader& file);
/// Their shapes and labels for one sample, without values.
[[nodiscard]] std::map<std::string, SampleArray> read_array_headers(const io::Hdf5Reader& file);

}  // namespace reion

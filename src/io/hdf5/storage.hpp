#pragma once

#include <cstddef>
#include <cstdint>
#include <highfive/highfive.hpp>
#include <string_view>

namespace reion::io {

/// Refuses a dataset whose values are not all in its file. HDF5 itself would make up the rest, for
/// any shape that the header claims.
void require_written(std::string_view name, const HighFive::DataSet& dataset,
                     std::size_t file_bytes);

/// One entry along the first axis. Refuses one that is not there, or does not have `size` values.
[[nodiscard]] HighFive::Selection select_row(std::string_view name,
                                             const HighFive::DataSet& dataset, std::int64_t row,
                                             std::size_t size);

}  // namespace reion::io

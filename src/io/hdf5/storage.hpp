#pragma once

#include <cstddef>
#include <highfive/H5DataSet.hpp>
#include <string_view>

namespace reion::io {

/// Refuses a dataset whose values are not all in its file. HDF5 itself would make up the rest, for
/// any shape that the header claims.
void require_written(std::string_view name, const HighFive::DataSet& dataset,
                     std::size_t file_bytes);

}  // namespace reion::io

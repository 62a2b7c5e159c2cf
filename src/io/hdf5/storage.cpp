#include "io/hdf5/storage.hpp"

#include <cmath>
#include <highfive/highfive.hpp>
#include <vector>

#include "reion/core/error.hpp"

namespace reion::io {

void require_written(std::string_view name, const HighFive::DataSet& dataset,
                     std::size_t file_bytes) {
  const HighFive::DataSpace space = dataset.getSpace();
  const std::vector<std::size_t> shape = space.getDimensions();
  // In floating point, since a damaged header could overflow an integer.
  auto needed = static_cast<double>(dataset.getDataType().getSize());
  for (const std::size_t length : shape) needed *= static_cast<double>(length);
  if (needed == 0) return;

  const auto properties = dataset.getCreatePropertyList();
  const hid_t id = properties.getId();
  const H5D_layout_t layout = H5Pget_layout(id);
  require(layout != H5D_VIRTUAL && H5Pget_external_count(id) == 0, name,
          " keeps its values in other files: name one of those, or save a plain copy");
  if (layout == H5D_CHUNKED) {
    std::vector<hsize_t> chunk(shape.size());
    hsize_t written = 0;
    const int rank = static_cast<int>(shape.size());
    require(H5Pget_chunk(id, rank, chunk.data()) == rank &&
                H5Dget_num_chunks(dataset.getId(), space.getId(), &written) >= 0,
            name, " is damaged: its chunks cannot be counted");
    double chunks = 1;
    for (int axis = 0; axis < rank; ++axis) {
      chunks *= std::ceil(static_cast<double>(shape[axis]) / static_cast<double>(chunk[axis]));
    }
    require(static_cast<double>(written) >= chunks, name,
            " was never written in full: the file has ", written, " of its ", chunks, " chunks");
    // Compressed values may take any room.
    if (H5Pget_nfilters(id) > 0) return;
  }
  const auto held = std::min<std::uint64_t>(H5Dget_storage_size(dataset.getId()), file_bytes);
  require(needed <= static_cast<double>(held), name, " was never written in full: the file has ",
          held, " of its ", needed, " bytes");
}

HighFive::Selection select_row(std::string_view name, const HighFive::DataSet& dataset,
                               std::int64_t row, std::size_t size) {
  std::vector<std::size_t> count = dataset.getDimensions();
  require(!count.empty() && row >= 0 && static_cast<std::size_t>(row) < count[0] &&
              dataset.getElementCount() == count[0] * size,
          name, " has no row ", row, " of ", size, " values");
  std::vector<std::size_t> first(count.size());
  first[0] = row;
  count[0] = 1;
  return dataset.select(first, count);
}

}  // namespace reion::io

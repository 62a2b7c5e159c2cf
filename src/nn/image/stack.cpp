#include "nn/image/stack.hpp"

#include <atomic>

#include "nn/kernels.hpp"

namespace reion::nn {
namespace {

/// Where row `y` of a sample's first channel starts, in PyTorch's layout.
Index start_of(const ImageShape& shape, Index sample, Index y) {
  return (sample * shape.channels * shape.height + y) * shape.width;
}

void read_planar(ConstView batch, const ImageShape& shape, Index sample, Index y, float* row) {
  kernels::transpose(&batch[start_of(shape, sample, y)], shape.pixels(), shape.channels,
                     shape.width, row, shape.lanes(), shape.lanes());
}

void write_planar(const float* row, const ImageShape& shape, Index sample, Index y,
                  MutableView batch) {
  kernels::transpose(row, shape.lanes(), shape.width, shape.channels,
                     &batch[start_of(shape, sample, y)], shape.pixels(), shape.width);
}

}  // namespace

std::size_t ImageStack::run_length(std::span<const Network::Stage> stages) {
  const auto ends_run = [&](const Network::Stage& stage) {
    const AnyLayer& layer = stage.layer;
    return layer.as<Conv2d>() == nullptr && layer.as<BatchNorm2d>() == nullptr &&
           !Pooling::of(layer, stage.input_shape) &&
           (&stage == stages.data() || !Block::activation_of(layer));
  };
  return std::ranges::find_if(stages, ends_run) - stages.begin();
}

ImageStack::ImageStack(std::span<const Network::Stage> stages) {
  const std::size_t first_parameter = stages.front().first_parameter;
  while (!stages.empty()) blocks_.emplace_back(stages, first_parameter);
}

RowReader ImageStack::input_of(std::size_t block, ConstView input) {
  if (block > 0) {
    return [before = &blocks_[block - 1]](const Chunk& /*chunk*/, auto... row) {
      before->read_output(row...);
    };
  }
  return [this, input](const Chunk& /*chunk*/, Index sample, Index y, float* row) {
    read_planar(input, blocks_.front().input_shape(), rows_.empty() ? sample : rows_[sample], y,
                row);
  };
}

bool ImageStack::run_blocks(const Forward& pass, Keep first, Keep others) {
  std::atomic<bool> finite = true;
  const RowReader checked = [&, read = input_of(0, pass.input)](const Chunk& chunk, Index sample,
                                                                Index y, float* row) {
    read(chunk, sample, y, row);
    if (!kernels::all_finite(row, blocks_.front().input_shape().row_size())) finite = false;
  };
  const Index samples = rows_.empty() ? pass.input.shape()[0] : std::ssize(rows_);
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    blocks_[i].forward(pass, samples, i == 0 ? checked : input_of(i, {}), i == 0 ? first : others);
  return finite;
}

bool ImageStack::forward(const Forward& pass, std::span<const Index> rows) {
  rows_ = rows;
  precision_ = pass.precision;
  training_ = kept_ = pass.training;
  const bool finite = kept_ ? run_blocks(pass, Keep::for_parameters, Keep::everything)
                            : run_blocks(pass, Keep::nothing, Keep::nothing);
  Block& last = blocks_.back();
  last.for_chunks(pass.workspace, [&](const Chunk& chunk) {
    for_rows(chunk, last.output_shape(), [&](Index sample, Index y) {
      last.read_output(sample, y, last.spare_row(chunk));
      write_planar(last.spare_row(chunk), last.output_shape(), sample, y, pass.output);
    });
  });
  return finite;
}

void ImageStack::backward(const Backward& pass) {
  if (!std::exchange(kept_, false) || (pass.wants_input_gradient && blocks_.front().recomputes())) {
    run_blocks({.input = pass.input,
                .output = {},
                .parameters = pass.parameters,
                .training = training_,
                .precision = precision_,
                .workspace = pass.workspace},
               Keep::everything, Keep::everything);
  }
  Block& last = blocks_.back();
  last.expect_gradient(last.chunks());
  last.for_chunks(pass.workspace, [&](const Chunk& chunk) {
    Buffer<float> row(last.output_shape().row_size());
    for_rows(chunk, last.output_shape(), [&](Index sample, Index y) {
      read_planar(pass.output_gradient, last.output_shape(), sample, y, row.data());
      last.take_gradient(chunk, sample, y, row.data());
    });
  });
  for (std::size_t i = blocks_.size(); i-- > 0;) {
    const ImageShape& shape = blocks_[i].input_shape();
    RowWriter write;
    if (i > 0) {
      blocks_[i - 1].expect_gradient(blocks_[i].chunks());
      write = [before = &blocks_[i - 1]](auto&&... row) { before->take_gradient(row...); };
    } else if (pass.wants_input_gradient) {
      write = [&](const Chunk& /*chunk*/, Index sample, Index y, const float* row) {
        write_planar(row, shape, sample, y, pass.input_gradient);
      };
    }
    blocks_[i].backward(pass, input_of(i, pass.input), write);
  }
}

}  // namespace reion::nn

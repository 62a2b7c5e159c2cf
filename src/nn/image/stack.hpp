#pragma once

#include <span>
#include <vector>

#include "nn/image/block.hpp"

namespace reion::nn {

/// The kernel of a run of image layers, for batches of any size. Only its ends are in PyTorch's
/// layout.
class ImageStack {
 public:
  /// How many of `stages`, from the first, one stack can take.
  [[nodiscard]] static std::size_t run_length(std::span<const Network::Stage> stages);

  explicit ImageStack(std::span<const Network::Stage> stages);

  /// The batch is these `rows` of the input, or else all of it; they must last until `backward`.
  /// Returns whether all that it read was finite.
  bool forward(const Forward& pass, std::span<const Index> rows = {});
  void backward(const Backward& pass);

 private:
  bool run_blocks(const Forward& pass, Keep first, Keep others);
  [[nodiscard]] RowReader input_of(std::size_t block, ConstView input);

  std::vector<Block> blocks_;
  std::span<const Index> rows_;
  Precision precision_ = Precision::fp32;
  bool training_ = false;
  /// Whether the blocks hold what a backward pass needs. Inference keeps it only when one comes.
  bool kept_ = false;
};

}  // namespace reion::nn

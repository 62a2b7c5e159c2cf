#include "nn/image/pooling.hpp"

#include "reion/nn/image_layers.hpp"

namespace reion::nn {
namespace {

constexpr double largest_side = 1 << 15;

template <class Pool>
Pooling sliding(const Pool& layer, const ImageShape& input, bool is_max, bool counts_padding) {
  Pooling pooling{.is_max = is_max};
  for (const int axis : {0, 1}) {
    const Index size = axis == 0 ? input.height : input.width;
    const Index kernel = layer.kernel_size[axis];
    const Index stride = layer.stride.value_or(layer.kernel_size)[axis];
    const Index padding = layer.padding[axis];
    require_between("kernel_size", static_cast<double>(kernel), 1, largest_side);
    require_between("stride", static_cast<double>(stride), 1, largest_side);
    require(padding >= 0 && padding <= kernel / 2, "padding is ", padding,
            ", but must lie between 0 and half of kernel_size");
    const Index room = size + 2 * padding - kernel + (layer.ceil_mode ? stride - 1 : 0);
    require(room >= 0, "kernel_size is ", kernel, ", but the input has only ", input.height, " x ",
            input.width, " pixels");
    // No window starts in the padding after the image.
    for (Index start = -padding; start + padding <= room && start < size; start += stride) {
      const Index begin = std::max<Index>(start, 0);
      const Index end = std::min(start + kernel, size);
      const Index count =
          counts_padding ? std::min(start + kernel, size + padding) - start : end - begin;
      pooling.windows[axis].push_back({begin, end, 1 / static_cast<float>(count)});
    }
  }
  return pooling;
}

Pooling adaptive(const Size2d& output_size, const ImageShape& input, bool is_max) {
  Pooling pooling{.is_max = is_max};
  for (const int axis : {0, 1}) {
    const Index size = axis == 0 ? input.height : input.width;
    const Index count = output_size[axis];
    require_between("output_size", static_cast<double>(count), 1, largest_side);
    for (Index i = 0; i < count; ++i) {
      const Index begin = i * size / count;
      const Index end = ((i + 1) * size + count - 1) / count;
      pooling.windows[axis].push_back({begin, end, 1 / static_cast<float>(end - begin)});
    }
  }
  return pooling;
}

}  // namespace

std::optional<Pooling> Pooling::of(const AnyLayer& layer, const Extents& input) {
  if (const auto* pool = layer.as<MaxPool2d>())
    return sliding(*pool, ImageShape::of(input), true, false);
  if (const auto* pool = layer.as<AvgPool2d>())
    return sliding(*pool, ImageShape::of(input), false, pool->count_include_pad);
  if (const auto* pool = layer.as<AdaptiveMaxPool2d>())
    return adaptive(pool->output_size, ImageShape::of(input), true);
  if (const auto* pool = layer.as<AdaptiveAvgPool2d>())
    return adaptive(pool->output_size, ImageShape::of(input), false);
  return {};
}

}  // namespace reion::nn

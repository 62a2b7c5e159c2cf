#include "reion/nn/dropout.hpp"

#include <cmath>

#include "nn/runs.hpp"

namespace reion::nn {
namespace {

/// Keeps no mask: the way back draws it again from the seed.
class DropoutKernel {
 public:
  explicit DropoutKernel(double p)
      : threshold_(static_cast<std::uint32_t>(std::lround(p * 0x1p16))),
        scale_(p < 1 ? static_cast<float>(1 / (1 - p)) : 0) {}

  void forward(const Forward& pass) {
    active_ = pass.training && threshold_ > 0;
    seed_ = pass.seed;
    apply(pass.input, pass.output, pass.workspace);
  }

  void backward(const Backward& pass) const {
    if (pass.wants_input_gradient) apply(pass.output_gradient, pass.input_gradient, pass.workspace);
  }

 private:
  void apply(ConstView from, MutableView to, const Workspace& workspace) const {
    for_runs(from.size(), workspace, [&](Index first, Index count) {
      if (!active_) return void(std::copy_n(&from[first], count, &to[first]));
      // Each element takes 16 of a block's 128 bits.
      for (Index start = first; start < first + count; start += 8) {
        const auto number = static_cast<std::uint64_t>(start / 8);
        const RandomBlock block = philox(
            {static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(number >> 32U), 0, 0},
            seed_);
        for (Index n = 0; n < std::min<Index>(8, first + count - start); ++n) {
          const std::uint32_t draw = (block[n / 2] >> (n % 2 == 0 ? 0U : 16U)) & 0xFFFFU;
          to[start + n] = from[start + n] * (scale_ * static_cast<float>(draw >= threshold_));
        }
      }
    });
  }

  std::uint32_t threshold_;
  float scale_;
  bool active_ = false;
  std::uint64_t seed_ = 0;
};

}  // namespace

Extents Dropout::output_shape(const Extents& input) const {
  require_between("p", p, 0, 1);
  return input;
}

AnyKernel Dropout::prepare(const Extents& /*batch*/) const { return DropoutKernel(p); }

}  // namespace reion::nn

#pragma once

#include <array>
#include <optional>
#include <vector>

#include "nn/image/row_kernels.hpp"
#include "reion/nn/layer.hpp"

namespace reion::nn {

/// Any pooling layer, as the windows along each axis.
struct Pooling {
  bool is_max = false;
  /// Down and across.
  std::array<std::vector<kernels::Window>, 2> windows;

  /// Empty for a layer of another kind. Refuses one that does not fit its input.
  [[nodiscard]] static std::optional<Pooling> of(const AnyLayer& layer, const Extents& input);

  /// Calls `visit(pooled row, its window)` for those that input row `y` is part of.
  template <class Visit>
  void for_rows_with(Index y, const Visit& visit) const {
    const auto& down = windows[0];
    for (auto window = std::ranges::upper_bound(down, y, {}, &kernels::Window::end);
         window != down.end() && window->begin <= y; ++window) {
      visit(window - down.begin(), *window);
    }
  }
};

}  // namespace reion::nn

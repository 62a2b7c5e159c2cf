#pragma once

#include <algorithm>

#include "reion/core/workspace.hpp"

namespace reion::nn {

/// Calls `visit(first, count)` for runs of a fixed length that cover `size` elements, in parallel.
template <class Visit>
void for_runs(Index size, const Workspace& workspace, const Visit& visit) {
  constexpr Index length = 16384;
  if (size <= length) return visit(0, size);
  workspace.parallel_for((size + length - 1) / length, [&](Index run, int) {
    visit(run * length, std::min(length, size - run * length));
  });
}

}  // namespace reion::nn

#include <algorithm>

#include "core/plans.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/fft.hpp"

namespace reion {

template <Real T>
void filter_lines(Index count, Index length, Workspace& workspace, const LineVisitor<T>& load,
                  const LineVisitor<T>& edit, const LineVisitor<T>& store) {
  workspace.require_cpu("a transform of lines");
  const BatchLayout rows = BatchLayout::rows(length);
  const auto& forward = workspace.plans().get<T>({length, -1, rows, rows});
  const auto& inverse = workspace.plans().get<T>({length, +1, rows, rows});
  const Index batch_size = batch_lines * rows.line_stride;
  const T scale = 1 / static_cast<T>(length);
  ThreadScratch<std::complex<T>> buffers(2 * batch_size, workspace);
  workspace.parallel_for((count + batch_lines - 1) / batch_lines, [&](Index batch, int thread) {
    const auto visit = [&](const LineVisitor<T>& visitor, std::complex<T>* lines) {
      const Index first = batch * batch_lines;
      for (Index line = first; line < std::min(first + batch_lines, count); ++line) {
        visitor(line, lines + (line - first) * rows.line_stride);
      }
    };
    std::complex<T>* values = buffers[thread];
    std::complex<T>* modes = values + batch_size;
    visit(load, values);
    forward(values, modes);
    visit(edit, modes);
    inverse(modes, values);
    for (Index i = 0; i < batch_size; ++i) values[i] *= scale;
    visit(store, values);
  });
}

template void filter_lines<float>(Index, Index, Workspace&, const LineVisitor<float>&,
                                  const LineVisitor<float>&, const LineVisitor<float>&);
template void filter_lines<double>(Index, Index, Workspace&, const LineVisitor<double>&,
                                   const LineVisitor<double>&, const LineVisitor<double>&);

}  // namespace reion

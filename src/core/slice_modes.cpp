#include <algorithm>

#include "core/plans.hpp"
#include "core/prefetch.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/fft.hpp"

namespace reion {
namespace {

/// Slices are transformed in blocks, two neighbours to each complex line of a batch.
constexpr Index block_slices = 2 * batch_lines;

/// The transforms of blocks along axes 0 and 1. A block lies as [axis 0][kept k₁][batch].
template <Real T>
class BlockTransform {
 public:
  BlockTransform(const Shape& cells, Index highest, int sign, Workspace& workspace)
      : cells_(cells),
        highest_(highest),
        kept_(std::min(2 * highest + 1, cells[1])),
        pitch_(line_pitch(kept_ * batch_lines)),
        along0_(plan(cells[0], sign, BatchLayout::columns(pitch_), workspace)),
        along1_(plan(cells[1], sign, BatchLayout::columns(batch_lines), workspace)),
        blocks_(cells[0] * pitch_, workspace),
        batches_(2 * batch_size(), workspace) {}

  [[nodiscard]] Index blocks() const { return (cells_[2] + block_slices - 1) / block_slices; }
  [[nodiscard]] Index slices_in(Index block) const {
    return std::min(block_slices, cells_[2] - block * block_slices);
  }

  /// The batch at a pair of signed frequencies.
  [[nodiscard]] std::complex<T>* at(Index f0, Index f1, int thread) {
    return blocks_[thread] + wrap(f0, cells_[0]) * pitch_ + wrap(f1, kept_) * batch_lines;
  }

  void clear(int thread) { std::fill_n(blocks_[thread], cells_[0] * pitch_, T{0}); }

  void forward(View<const T> field, Index block, int thread) {
    std::complex<T>* input = batches_[thread];
    std::complex<T>* output = input + batch_size();
    for (Index i = 0; i < cells_[0]; ++i) {
      if (slices_in(block) < block_slices) std::fill_n(input, batch_size(), T{0});
      for_row(field, i, block, input, [](const T& cell, T& value) { value = cell; });
      along1_(input, output);
      for_kept([&](Index all, Index kept, Index count) {
        std::copy_n(output + all, count, at(i, 0, thread) + kept);
      });
    }
    transform_columns(thread);
  }

  void inverse(View<T> field, Index block, int thread) {
    transform_columns(thread);
    std::complex<T>* input = batches_[thread];
    std::complex<T>* output = input + batch_size();
    std::fill_n(input, batch_size(), T{0});
    for (Index i = 0; i < cells_[0]; ++i) {
      for_kept([&](Index all, Index kept, Index count) {
        std::copy_n(at(i, 0, thread) + kept, count, input + all);
      });
      along1_(input, output);
      for_row(field, i, block, output, [](T& cell, const T& value) { cell = value; });
    }
  }

 private:
  static const BatchTransform<T>& plan(Index length, int sign, BatchLayout input,
                                       Workspace& workspace) {
    return workspace.plans().get<T>({length, sign, input, BatchLayout::columns(batch_lines)});
  }

  [[nodiscard]] Index batch_size() const { return std::max(cells_[0], cells_[1]) * batch_lines; }

  /// Pairs the cells of row `i` of a block with their places in `batch`.
  template <class Cell, class Pair>
  void for_row(View<Cell> field, Index i, Index block, std::complex<T>* batch, Pair pair) const {
    const Index slices = slices_in(block);
    const Index stride = field.strides()[2];
    for (Index j = 0; j < cells_[1]; ++j) {
      Cell* __restrict cells = &field(i, j, block * block_slices);
      T* __restrict values = reinterpret_cast<T*>(batch + j * batch_lines);
      prefetch(cells, block_slices + 1, 16 * field.strides()[1]);
      if (stride == 1 && slices == block_slices) {
        for (Index s = 0; s < block_slices; ++s) pair(cells[s], values[s]);
      } else {
        for (Index s = 0; s < slices; ++s) pair(cells[s * stride], values[s]);
      }
    }
  }

  /// Visits the two runs of kept k₁: their starts among all modes and among the kept, and length.
  template <class Visit>
  void for_kept(const Visit& visit) const {
    const Index positive = (highest_ + 1) * batch_lines;
    const Index negative = kept_ * batch_lines - positive;
    visit(0, 0, positive);
    visit(cells_[1] * batch_lines - negative, positive, negative);
  }

  void transform_columns(int thread) {
    std::complex<T>* output = batches_[thread];
    for (Index k1 = 0; k1 < kept_; ++k1) {
      std::complex<T>* column = at(0, k1, thread);
      along0_(column, output);
      for (Index i = 0; i < cells_[0]; ++i) {
        std::copy_n(output + i * batch_lines, batch_lines, column + i * pitch_);
      }
    }
  }

  Shape cells_;
  Index highest_;
  Index kept_;
  Index pitch_;
  const BatchTransform<T>& along0_;
  const BatchTransform<T>& along1_;
  ThreadScratch<std::complex<T>> blocks_;
  ThreadScratch<std::complex<T>> batches_;
};

template <Real T>
std::complex<T> times_i(std::complex<T> z) {
  return {-z.imag(), z.real()};
}

}  // namespace

template <Real T>
SliceModes<T>::SliceModes(View<const T> field, const Box& box, double max_k_per_mpc,
                          Workspace& workspace)
    : box_(box) {
  workspace.require_cpu("a transform of slices");
  box.validate();
  require_shape("the field", field.shape(), box.cells);
  const auto is_own_negative = [&](int axis, Index k) { return wrap(-k, box.cells[axis]) == k; };
  for (Index k0 = 0; k0 < box.cells[0]; ++k0) {
    const Index f0 = box.frequency(0, k0);
    for (Index k1 = 0; 2 * k1 <= box.cells[1]; ++k1) {
      if (std::hypot(box.wavenumber_per_mpc(0, k0), box.wavenumber_per_mpc(1, k1)) > max_k_per_mpc)
        break;
      if (f0 < 0 && is_own_negative(1, k1)) continue;
      modes_.push_back({{f0, k1}, is_own_negative(0, k0) && is_own_negative(1, k1)});
      highest_ = std::max(highest_, k1);
    }
  }
  lines_ = workspace.borrow<std::complex<T>>(std::ssize(modes_) * box.cells[2]);

  BlockTransform<T> transform(box.cells, highest_, -1, workspace);
  workspace.parallel_for(transform.blocks(), [&](Index block, int thread) {
    transform.forward(field, block, thread);
    const Index slices = transform.slices_in(block);
    for (Index mode = 0; mode < std::ssize(modes_); ++mode) {
      const auto [f0, f1] = modes_[mode].frequency;
      const std::complex<T>* plus = transform.at(f0, f1, thread);
      const std::complex<T>* minus = transform.at(-f0, -f1, thread);
      std::complex<T>* values = line(mode) + block * block_slices;
      for (Index s = 0; s < slices; s += 2) {
        values[s] = (std::conj(minus[s / 2]) + plus[s / 2]) * T{0.5};
        if (s + 1 < slices) values[s + 1] = times_i(std::conj(minus[s / 2]) - plus[s / 2]) * T{0.5};
      }
    }
  });
}

template <Real T>
void SliceModes<T>::inverse_transform(View<T> field, Workspace& workspace) const {
  require_shape("the field", field.shape(), box_.cells);
  const T scale = 1 / static_cast<T>(box_.cells[0] * box_.cells[1]);
  BlockTransform<T> transform(box_.cells, highest_, +1, workspace);
  workspace.parallel_for(transform.blocks(), [&](Index block, int thread) {
    transform.clear(thread);
    const Index slices = transform.slices_in(block);
    for (Index mode = 0; mode < std::ssize(modes_); ++mode) {
      const auto [f0, f1] = modes_[mode].frequency;
      std::complex<T>* plus = transform.at(f0, f1, thread);
      std::complex<T>* minus = transform.at(-f0, -f1, thread);
      const std::complex<T>* values = line(mode) + block * block_slices;
      for (Index s = 0; s < slices; s += 2) {
        const std::complex<T> first = values[s] * scale;
        const std::complex<T> second = s + 1 < slices ? values[s + 1] * scale : 0;
        if (modes_[mode].is_real) {
          plus[s / 2] = {first.real(), second.real()};
        } else {
          plus[s / 2] = first + times_i(second);
          minus[s / 2] = std::conj(first) + times_i(std::conj(second));
        }
      }
    }
    transform.inverse(field, block, thread);
  });
}

template class SliceModes<float>;
template class SliceModes<double>;

}  // namespace reion

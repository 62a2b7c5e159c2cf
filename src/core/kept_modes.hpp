#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

#include "core/plans.hpp"
#include "core/prefetch.hpp"
#include "reion/core/box.hpp"

namespace reion {

/// The Fourier indices along one axis that lie within a cut-off. They are the
/// first `positive` and the last `negative` of the axis.
struct Band {
  Index positive = 0;
  Index negative = 0;

  /// The indices with k² ≤ `room` along `axis`.
  Band(const Box& box, int axis, double room) {
    if (room < 0) return;
    const Index cells = box.cells[axis];
    const auto highest = static_cast<Index>(
        std::min(std::sqrt(room) / box.fundamental_per_mpc(axis), static_cast<double>(cells)));
    positive = std::min(highest, cells / 2) + 1;
    negative = std::min(highest, (cells - 1) / 2);
  }

  [[nodiscard]] Index count() const { return positive + negative; }

  /// The Fourier index of the `n`th kept mode of an axis of `cells`.
  [[nodiscard]] Index index(Index n, Index cells) const {
    return n < positive ? n : n + cells - count();
  }
};

/// Some planes of a field that is real along axis 0 and in Fourier space along the others, holding
/// only the modes within a cut-off, as [k₂][plane][kept k₁].
template <Real T>
class KeptModes {
 public:
  KeptModes(const Box& box, double max_k_per_mpc, Index planes, Workspace& workspace) {
    Index size = 0;
    for (Index k2 = 0; k2 < Band(box, 2, max_k_per_mpc * max_k_per_mpc).positive; ++k2) {
      const double k = box.wavenumber_per_mpc(2, k2);
      const Band band(box, 1, std::max(0.0, max_k_per_mpc * max_k_per_mpc - k * k));
      sheets_.push_back({band, size});
      size += line_pitch(planes * line_pitch(band.count()));
    }
    // Sized for no cut-off, so that one block serves a whole ladder of filters.
    modes_ = workspace.borrow<std::complex<T>>((box.cells[2] / 2 + 1) *
                                               line_pitch(planes * line_pitch(box.cells[1])));
  }

  [[nodiscard]] Index sheets() const { return std::ssize(sheets_); }
  [[nodiscard]] const Band& band(Index k2) const { return sheets_[k2].band; }
  [[nodiscard]] Index pitch(Index k2) const { return line_pitch(band(k2).count()); }
  [[nodiscard]] std::complex<T>* row(Index k2, Index plane) const {
    return modes_.get() + sheets_[k2].start + plane * pitch(k2);
  }

  /// Sets kept modes `first` to `first + batch_lines` of `planes`, from lines along axis 0 that lie
  /// `line_stride` apart.
  [[gnu::always_inline]] void set_batch(Index k2, Index first, Planes planes,
                                        const std::complex<T>* lines, Index line_stride) const {
    std::complex<T>* target = row(k2, planes.first) + first;
    const Index row_stride = pitch(k2);
    for (Index plane = 0; plane < planes.count; ++plane, target += row_stride) {
      prefetch(target, batch_lines, batch_lines);
      for (Index line = 0; line < batch_lines; ++line) {
        std::memcpy(target + line, lines + line * line_stride + plane, sizeof(*lines));
      }
    }
  }

 private:
  struct Sheet {
    Band band;
    Index start;
  };
  std::vector<Sheet> sheets_;
  Scratch<std::complex<T>> modes_;
};

}  // namespace reion

#pragma once

/// The FFT seam: every Fourier transform in the library goes through these functions.
///
/// The forward transform has exp(-ikx) and is not normalised; the inverse undoes it. Plans never
/// depend on timing, so results repeat to the bit.

#include <array>
#include <complex>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/filter.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

/// The modes of a real field with k₂ ≥ 0, in scratch memory. Copies share their modes.
template <Real T>
class Spectrum {
 public:
  /// The modes are not initialised.
  Spectrum(const Box& box, Workspace& workspace);

  [[nodiscard]] const Box& box() const { return box_; }

  /// How many values of k₂ are stored.
  [[nodiscard]] Index sheets() const { return box_.cells[2] / 2 + 1; }

  /// The real part of each mode, by Fourier index. The imaginary part follows it in memory.
  [[nodiscard]] View<T> real_parts() const {
    return {reinterpret_cast<T*>(modes_.get()),
            {box_.cells[0], box_.cells[1], sheets()},
            {2 * strides_[0], 2 * strides_[1], 2 * strides_[2]}};
  }

  /// On the CPU: the contiguous modes along axis 0, at Fourier indices `k1` and `k2`.
  [[nodiscard]] const std::complex<T>* line(Index k1, Index k2) const {
    return modes_.get() + k1 * strides_[1] + k2 * strides_[2];
  }
  [[nodiscard]] std::complex<T>* line(Index k1, Index k2) {
    return modes_.get() + k1 * strides_[1] + k2 * strides_[2];
  }

 private:
  Box box_;
  Shape strides_{};
  Scratch<std::complex<T>> modes_;
};

template <Real T>
[[nodiscard]] Spectrum<T> forward_transform(View<const T> field, const Box& box,
                                            Workspace& workspace);

/// Some consecutive cells of one plane of a filtered field, while they are still in cache.
template <Real T>
struct CellRun {
  /// Counted from the first plane that was asked for.
  Index plane;
  /// The place of the first cell within its plane, in C order.
  Index offset;
  Index count;
  const T* values;
};

/// Receives every cell once. Different planes arrive on different threads; the runs of one plane
/// arrive on one thread, in a fixed order. On a GPU the sink is called on the caller's thread, its
/// values are in the device's memory, and a run may span many planes.
template <Real T>
using CellSink = std::type_identity_t<std::function<void(const CellRun<T>&)>>;

template <Real T>
class ShellSums;

/// Some planes of one field, under one filter after another. Modes beyond a filter's cut-off and
/// planes that are not asked for cost almost nothing, and sharp cuts that widen share their work.
template <Real T>
class FilterSeries {
 public:
  FilterSeries(Spectrum<T> spectrum, Planes planes)
      : spectrum_(std::move(spectrum)), planes_(planes) {}

  void stream(const Filter<T>& filter, Workspace& workspace, const CellSink<T>& sink);

 private:
  Spectrum<T> spectrum_;
  Planes planes_;
  std::shared_ptr<ShellSums<T>> sums_;
};

/// Streams `planes` of the filtered field to `sink`.
template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                       Workspace& workspace, const CellSink<T>& sink) {
  FilterSeries<T>(spectrum, planes).stream(filter, workspace, sink);
}

/// Writes the filtered field to `field`, from plane `first_plane` on.
template <Real T>
void inverse_transform(const Spectrum<T>& spectrum, const Filter<T>& filter, ViewOf<T> field,
                       Workspace& workspace, Index first_plane = 0);

/// On the CPU: a field that is in Fourier space along axes 0 and 1 only, in scratch memory. It
/// holds one mode of each conjugate pair, as a line of values along axis 2.
template <Real T>
class SliceModes {
 public:
  struct Mode {
    /// Signed, along axes 0 and 1.
    std::array<Index, 2> frequency;
    /// Whether it is its own conjugate, so that only the real parts of its line count.
    bool is_real;
  };

  /// Keeps the modes with |k| up to `max_k_per_mpc` across the slices. The rest cost little.
  SliceModes(View<const T> field, const Box& box, double max_k_per_mpc, Workspace& workspace);

  [[nodiscard]] const std::vector<Mode>& modes() const { return modes_; }
  [[nodiscard]] std::complex<T>* line(Index mode) const {
    return lines_.get() + mode * box_.cells[2];
  }

  void inverse_transform(View<T> field, Workspace& workspace) const;

 private:
  Box box_;
  std::vector<Mode> modes_;
  /// The highest kept frequency along axis 1.
  Index highest_ = 0;
  Scratch<std::complex<T>> lines_;
};

/// Takes a line's number and its values.
template <Real T>
using LineVisitor = std::type_identity_t<std::function<void(Index, std::complex<T>*)>>;

/// On the CPU, for each of `count` complex lines of `length`: has `load` fill it, `edit` change its
/// modes, and `store` take it back. Different lines arrive on different threads.
template <Real T>
void filter_lines(Index count, Index length, Workspace& workspace, const LineVisitor<T>& load,
                  const LineVisitor<T>& edit, const LineVisitor<T>& store);

}  // namespace reion

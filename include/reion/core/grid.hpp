#pragma once

/// Whole-grid copies and reductions, for views of any strides.

#include <string_view>
#include <type_traits>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

/// The views have equal shapes and do not overlap. With a workspace on a GPU, each may be in the
/// host's memory or the device's.
template <Real T>
void copy(ViewOf<const T> from, View<T> to, const Workspace& workspace);

/// Fills `to` with the planes of the periodic `from`, from `first_plane` on.
template <Real T>
void copy_planes(ViewOf<const T> from, Index first_plane, View<T> to, const Workspace& workspace) {
  for (Index done = 0; done < to.shape()[0];) {
    const Index first = wrap(first_plane + done, from.shape()[0]);
    const Index count = std::min(to.shape()[0] - done, from.shape()[0] - first);
    copy(from.sliced(0, first, count), to.sliced(0, done, count), workspace);
    done += count;
  }
}

/// A field in scratch memory, in C order and not initialised.
template <class T>
class ScratchField {
 public:
  ScratchField(const Shape& shape, const Workspace& workspace)
      : memory_(workspace.borrow<T>(shape[0] * shape[1] * shape[2])), view_(memory_.get(), shape) {}

  [[nodiscard]] View<T> view() const { return view_; }

 private:
  Scratch<T> memory_;
  View<T> view_;
};

/// Read-only cells in C order, where kernels can reach them: the caller's own if they already are,
/// or else a scratch copy.
template <Real T>
class Contiguous {
 public:
  Contiguous(View<const T> field, Workspace& workspace) : view_(field) {
    if (field.is_contiguous() && workspace.reaches(field.data())) return;
    memory_ = workspace.borrow<T>(field.size());
    const View<T> copied(memory_.get(), field.shape());
    copy(field, copied, workspace);
    view_ = copied;
  }

  [[nodiscard]] View<const T> view() const { return view_; }

 private:
  Scratch<T> memory_;
  View<const T> view_;
};

/// Has `write` fill a contiguous view that kernels can reach, and leaves its result in `field`.
template <Real T, std::invocable<View<T>> Write>
void write_contiguous(View<T> field, Workspace& workspace, const Write& write) {
  if (field.is_contiguous() && workspace.reaches(field.data())) return write(field);
  const ScratchField<T> scratch(field.shape(), workspace);
  write(scratch.view());
  copy<T>(scratch.view(), field, workspace);
}

struct FieldSummary {
  double min = 0;
  double max = 0;
  double mean = 0;
};

/// Refuses a field that is empty or holds a NaN or an infinity, naming the cell.
template <Real T>
FieldSummary summarise(std::string_view name, View<const T> field, Workspace& workspace);

}  // namespace reion

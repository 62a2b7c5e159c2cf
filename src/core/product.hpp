#pragma once

#include <optional>
#include <utility>

#include "reion/core/field.hpp"
#include "reion/core/grid.hpp"

namespace reion {

/// A field that is made in the back end's memory and handed over in the host's. On the CPU those
/// are the same, and nothing is copied.
template <Real T>
class Product {
 public:
  Product(const Shape& shape, Workspace& workspace)
      : workspace_(&workspace), host_(make_field<T>(shape)) {
    if (workspace.on_gpu()) device_.emplace(shape, workspace);
  }

  /// Contiguous, and at first not initialised.
  [[nodiscard]] View<T> view() { return device_ ? device_->view() : View<T>(host_); }

  [[nodiscard]] Field<T> take() {
    if (device_) copy<T>(device_->view(), host_, *workspace_);
    device_.reset();
    return std::move(host_);
  }

 private:
  Workspace* workspace_;
  Field<T> host_;
  std::optional<ScratchField<T>> device_;
};

}  // namespace reion

#pragma once

/// The seam with oneDNN.

#include <dnnl.hpp>
#include <functional>
#include <initializer_list>
#include <vector>

#include "reion/core/memory.hpp"
#include "reion/nn/layer.hpp"

namespace reion::nn {

/// Memory on a cache-line boundary, and zero at first.
template <class T>
using Buffer = std::vector<T, Allocator<T>>;

/// Whether the processor has units for whole tiles of bf16, which outrun every other method.
[[nodiscard]] bool has_matrix_units();

[[nodiscard]] inline dnnl::memory::data_type type_of(Precision precision) {
  return precision == Precision::bf16 ? dnnl::memory::data_type::bf16
                                      : dnnl::memory::data_type::f32;
}

/// One of oneDNN's operations. It runs on the thread that calls it, and serves one at a time, so
/// our own cut of the work alone decides the bits.
class Primitive {
 public:
  using Describe =
      std::function<dnnl::primitive_desc_base(const dnnl::engine&, dnnl::primitive_attr&)>;

  /// `roles` are the `DNNL_ARG_` constants of the arrays that `run` will get.
  Primitive(const Describe& describe, std::initializer_list<int> roles);

  /// A copy from one layout or type to another.
  [[nodiscard]] static Primitive reorder(const dnnl::memory::desc& from,
                                         const dnnl::memory::desc& to);

  /// That of one of its arrays.
  [[nodiscard]] dnnl::memory::desc layout(int role) const {
    return description_.query_md(dnnl::query::exec_arg_md, role);
  }

  /// oneDNN takes arrays that it reads and arrays that it writes alike. Any past the roles are
  /// unused.
  void run(std::initializer_list<const void*> arrays);

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::primitive_desc_base description_;
  dnnl::primitive primitive_;
  dnnl::stream stream_{engine_};
  std::size_t roles_;
  std::vector<dnnl::memory> memories_;  ///< One for each role, then any scratchpad.
  std::vector<dnnl_exec_arg_t> arguments_;
  Buffer<std::byte> scratch_;
};

}  // namespace reion::nn

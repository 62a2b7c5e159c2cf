#pragma once

/// The seam with oneDNN.

#include <dnnl.hpp>
#include <functional>
#include <initializer_list>
#include <vector>

#include "reion/core/memory.hpp"
#include "reion/core/workspace.hpp"

namespace reion::nn {

/// Where a primitive finds one of its arguments.
struct Operand {
  int role = 0;      ///< A `DNNL_ARG_` constant.
  int array = 0;     ///< Which of the arrays given to `run`.
  Index offset = 0;  ///< In elements from that array's start.
};

/// Primitives that are made once and do not depend on each other. Each runs on one thread, and the
/// workspace runs them side by side, so the cut into primitives alone decides the bits.
class Primitives {
 public:
  using Describe =
      std::function<dnnl::primitive_desc(const dnnl::engine&, const dnnl::primitive_attr&)>;

  void add(const Describe& describe, const std::vector<Operand>& operands);
  [[nodiscard]] bool empty() const { return tasks_.empty(); }

  /// oneDNN takes arrays that it reads and arrays that it writes alike.
  void run(std::initializer_list<const float*> arrays, const Workspace& workspace);

 private:
  struct Task {
    dnnl::primitive primitive;
    dnnl::stream stream;
    std::vector<Operand> operands;
    std::vector<dnnl::memory> memories;  ///< One for each operand, then any scratchpad.
    std::vector<dnnl_exec_arg_t> arguments;
  };

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  std::vector<Task> tasks_;
  std::size_t scratch_bytes_ = 0;  ///< For each thread.
  std::vector<std::byte, Allocator<std::byte>> scratch_;
};

}  // namespace reion::nn

#include "nn/primitives.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

namespace reion::nn {
namespace {

/// oneDNN plans and runs for as many threads as OpenMP offers the calling thread. This offers one,
/// and gives the thread its setting back afterwards.
class SingleThreaded {
 public:
  SingleThreaded() { omp_set_num_threads(1); }
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;
  SingleThreaded(SingleThreaded&&) = delete;
  SingleThreaded& operator=(SingleThreaded&&) = delete;
  ~SingleThreaded() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

}  // namespace

void Primitives::add(const Describe& describe, const std::vector<Operand>& operands) {
  const SingleThreaded single_threaded;
  dnnl::primitive_attr attributes;
  // oneDNN's own scratchpad would tie a primitive to the thread that made it.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  const dnnl::primitive_desc description = describe(engine_, attributes);

  Task task{.primitive = dnnl::primitive(description),
            .stream = dnnl::stream(engine_),
            .operands = operands};
  const auto bind = [&](int role) {
    task.memories.emplace_back(description.query_md(dnnl::query::exec_arg_md, role), engine_,
                               nullptr);
    task.arguments.push_back({.arg = role, .memory = task.memories.back().get()});
  };
  for (const Operand& operand : operands) bind(operand.role);
  if (const auto bytes = static_cast<Index>(description.scratchpad_desc().get_size()); bytes > 0) {
    bind(DNNL_ARG_SCRATCHPAD);
    scratch_bytes_ = std::max<std::size_t>(scratch_bytes_, round_up(bytes, 64));
  }
  tasks_.push_back(std::move(task));
}

void Primitives::run(std::initializer_list<const float*> arrays, const Workspace& workspace) {
  scratch_.resize(scratch_bytes_ * workspace.threads());
  workspace.parallel_for(std::ssize(tasks_), [this, &arrays](Index index, int thread) {
    const SingleThreaded single_threaded;
    Task& task = tasks_[index];
    for (std::size_t i = 0; i < task.operands.size(); ++i) {
      const Operand& operand = task.operands[i];
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
      auto* array = const_cast<float*>(std::data(arrays)[operand.array]);
      task.memories[i].set_data_handle(array + operand.offset);
    }
    if (task.memories.size() > task.operands.size()) {
      task.memories.back().set_data_handle(&scratch_[scratch_bytes_ * thread]);
    }
    // The C++ call would want the arguments in a hash table, and copy them out of it.
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(task.primitive.get(), task.stream.get(),
                               static_cast<int>(task.arguments.size()), task.arguments.data()),
        "oneDNN could not run a primitive");
    task.stream.wait();
  });
}

}  // namespace reion::nn

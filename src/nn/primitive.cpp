#include "nn/primitive.hpp"

#include "core/single_threaded.hpp"
#include "reion/nn/evaluator.hpp"

namespace reion::nn {
namespace {

/// An instruction set's bits include those of every set below it.
bool reaches(dnnl::cpu_isa wanted) {
  const auto bits = static_cast<unsigned>(wanted);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

}  // namespace

bool is_supported(Precision precision) {
  return precision == Precision::fp32 || reaches(dnnl::cpu_isa::avx512_core_bf16);
}

bool has_matrix_units() { return reaches(dnnl::cpu_isa::avx512_core_amx); }

Primitive::Primitive(const Describe& describe, std::initializer_list<int> roles)
    : roles_(roles.size()) {
  const SingleThreaded single_threaded;
  dnnl::primitive_attr attributes;
  // oneDNN's own scratchpad would tie a primitive to the thread that made it.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  description_ = describe(engine_, attributes);
  primitive_ = dnnl::primitive(description_.get());
  const auto bind = [&](int role, void* memory) {
    memories_.emplace_back(layout(role), engine_, memory);
    arguments_.push_back({.arg = role, .memory = memories_.back().get()});
  };
  for (const int role : roles) bind(role, nullptr);
  scratch_.resize(description_.scratchpad_desc().get_size());
  if (!scratch_.empty()) bind(DNNL_ARG_SCRATCHPAD, scratch_.data());
}

Primitive Primitive::reorder(const dnnl::memory::desc& from, const dnnl::memory::desc& to) {
  return {[&](const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
            return dnnl::reorder::primitive_desc(engine, from, engine, to, attributes);
          },
          {DNNL_ARG_FROM, DNNL_ARG_TO}};
}

void Primitive::run(std::initializer_list<const void*> arrays) {
  const SingleThreaded single_threaded;
  for (std::size_t i = 0; i < roles_; ++i) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
    memories_[i].set_data_handle(const_cast<void*>(std::data(arrays)[i]));
  }
  // The C++ call would want the arguments in a hash table, and copy them out of it.
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream_.get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "oneDNN could not run a primitive");
  stream_.wait();
}

}  // namespace reion::nn

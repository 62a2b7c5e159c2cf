#include "reion/nn/activations.hpp"

#include <algorithm>
#include <cmath>

#include "nn/primitives.hpp"

namespace reion::nn {
namespace {

/// One of oneDNN's element-wise functions, over runs of a fixed length.
class ElementwiseKernel {
 public:
  ElementwiseKernel(dnnl::algorithm function, float alpha, Index size)
      : function_(function), alpha_(alpha), size_(size) {}

  void forward(const Forward& pass) {
    if (forward_.empty()) {
      add_runs(forward_, {DNNL_ARG_SRC, DNNL_ARG_DST}, &ElementwiseKernel::describe_forward);
    }
    forward_.run({pass.input.data(), pass.output.data()}, pass.workspace);
  }

  void backward(const Backward& pass) {
    if (!pass.wants_input_gradient) return;
    if (backward_.empty()) {
      add_runs(backward_, {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_SRC},
               &ElementwiseKernel::describe_backward);
    }
    backward_.run({pass.input.data(), pass.output_gradient.data(), pass.input_gradient.data()},
                  pass.workspace);
  }

 private:
  [[nodiscard]] dnnl::eltwise_forward::primitive_desc describe_forward(
      const dnnl::engine& engine, const dnnl::memory::desc& run,
      const dnnl::primitive_attr& attributes) const {
    return {engine, dnnl::prop_kind::forward_training, function_, run, run, alpha_, 0, attributes};
  }

  [[nodiscard]] dnnl::eltwise_backward::primitive_desc describe_backward(
      const dnnl::engine& engine, const dnnl::memory::desc& run,
      const dnnl::primitive_attr& attributes) const {
    return {engine,    function_, run, run,
            run,       alpha_,    0,   describe_forward(engine, run, attributes),
            attributes};
  }

  /// `roles` are those of the arrays that `run` will get.
  template <class Describe>
  void add_runs(Primitives& primitives, std::initializer_list<int> roles, Describe describe) const {
    constexpr Index run_length = 16384;
    for (Index first = 0; first < size_; first += run_length) {
      const dnnl::memory::desc run({std::min(run_length, size_ - first)},
                                   dnnl::memory::data_type::f32, dnnl::memory::format_tag::a);
      std::vector<Operand> operands;
      for (int array = 0; const int role : roles) {
        operands.push_back({.role = role, .array = array++, .offset = first});
      }
      primitives.add(
          [&](const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
            return (this->*describe)(engine, run, attributes);
          },
          operands);
    }
  }

  dnnl::algorithm function_;
  float alpha_;
  Index size_;
  Primitives forward_;
  Primitives backward_;
};

}  // namespace

AnyKernel Relu::prepare(const Extents& batch) {
  return ElementwiseKernel(dnnl::algorithm::eltwise_relu, 0, batch.size());
}

Extents Elu::output_shape(const Extents& input) const {
  require(std::isfinite(alpha), "alpha is ", alpha, ", but must be finite");
  return input;
}

AnyKernel Elu::prepare(const Extents& batch) const {
  return ElementwiseKernel(dnnl::algorithm::eltwise_elu, alpha, batch.size());
}

}  // namespace reion::nn

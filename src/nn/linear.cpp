#include "reion/nn/linear.hpp"

#include <algorithm>
#include <optional>

#include "nn/initialise.hpp"
#include "nn/kernels.hpp"
#include "nn/primitive.hpp"
#include "nn/runs.hpp"

namespace reion::nn {
namespace {

struct Matrix {
  Index rows = 0;
  Index columns = 0;
  Index row_stride = columns;
  Index column_stride = 1;

  [[nodiscard]] Matrix transposed() const { return {columns, rows, column_stride, row_stride}; }

  [[nodiscard]] dnnl::memory::desc block(Index height, Index width,
                                         Precision precision = Precision::fp32) const {
    return {{height, width}, type_of(precision), {row_stride, column_stride}};
  }
};

/// c = a b + bias, in tiles of c that are large enough to run at full speed and many enough to
/// share among threads. No sum is split.
class Product {
 public:
  Product(const Matrix& a, const Matrix& b, bool bias, Precision precision)
      : a_(a), b_(b), element_bytes_(precision == Precision::bf16 ? 2 : 4) {
    constexpr Index tile_rows = 128;
    // Less work than this is not worth waking a thread for.
    constexpr Index least_products = 1 << 20;
    const Matrix c{a.rows, b.columns};
    const Index tile_columns =
        round_up(least_products / (std::min(tile_rows, c.rows) * a.columns) + 1, 128);
    for (Index row = 0; row < c.rows; row += tile_rows) {
      for (Index column = 0; column < c.columns; column += tile_columns) {
        const Index height = std::min(tile_rows, c.rows - row);
        const Index width = std::min(tile_columns, c.columns - column);
        const auto describe = [&](const dnnl::engine& engine,
                                  const dnnl::primitive_attr& attributes) {
          return dnnl::matmul::primitive_desc(
              engine, a.block(height, a.columns, precision), b.block(b.rows, width, precision),
              bias ? Matrix{1, width}.block(1, width) : dnnl::memory::desc(),
              c.block(height, width), attributes);
        };
        tiles_.push_back(
            {row, column,
             bias ? Primitive(describe,
                              {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_BIAS})
                  : Primitive(describe, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST})});
      }
    }
  }

  void run(const void* a, const void* b, float* c, const float* bias, const Workspace& workspace) {
    const auto at = [&](const void* matrix, Index offset) {
      return static_cast<const std::byte*>(matrix) + offset * element_bytes_;
    };
    const auto run_tile = [&](Index index, int /*thread*/) {
      auto& [row, column, primitive] = tiles_[index];
      primitive.run({at(a, row * a_.row_stride), at(b, column * b_.column_stride),
                     c + row * b_.columns + column, bias != nullptr ? bias + column : nullptr});
    };
    workspace.parallel_for(std::ssize(tiles_), std::cref(run_tile));
  }

 private:
  struct Tile {
    Index row;
    Index column;
    Primitive primitive;
  };

  Matrix a_;
  Matrix b_;
  Index element_bytes_;
  std::vector<Tile> tiles_;
};

/// Each product is made when it is first needed.
class LinearKernel {
 public:
  LinearKernel(const Linear& layer, Index rows)
      : x_{rows, layer.in_features},
        w_{layer.out_features, layer.in_features},
        y_{rows, layer.out_features},
        bias_(layer.bias) {}

  void forward(const Forward& pass) {
    precision_ = pass.precision;
    x_values_ = in_precision(pass.input, narrow_[0], pass.workspace);
    w_values_ = in_precision(pass.parameters[0].values, narrow_[1], pass.workspace);
    const float* bias = bias_ ? pass.parameters[1].values.data() : nullptr;
    if (x_.rows == 1 && precision_ == Precision::fp32) {
      return kernels::matrix_vector(pass.parameters[0].values.data(), w_.rows, w_.columns,
                                    pass.input.data(), bias, pass.output.data());
    }
    if (!output_) output_.emplace(x_, w_.transposed(), bias_, precision_);
    output_->run(x_values_, w_values_, pass.output.data(), bias, pass.workspace);
  }

  void backward(const Backward& pass) {
    const void* dy = in_precision(pass.output_gradient, narrow_[2], pass.workspace);
    if (pass.wants_input_gradient) {
      if (!input_gradient_) input_gradient_.emplace(y_, w_, false, precision_);
      input_gradient_->run(dy, w_values_, pass.input_gradient.data(), nullptr, pass.workspace);
    }
    if (!pass.wants_parameter_gradients) return;
    if (!weight_gradient_) weight_gradient_.emplace(y_.transposed(), x_, false, precision_);
    weight_gradient_->run(dy, x_values_, pass.parameter_gradients[0].data(), nullptr,
                          pass.workspace);
    if (!bias_) return;
    Tensor& sums = pass.parameter_gradients[1];
    std::ranges::fill(sums, 0);
    for (Index row = 0; row < y_.rows; ++row) {
      kernels::add(&pass.output_gradient[row * y_.columns], sums.data(), y_.columns);
    }
  }

 private:
  [[nodiscard]] const void* in_precision(ConstView values, Buffer<std::uint16_t>& narrow,
                                         const Workspace& workspace) const {
    if (precision_ == Precision::fp32) return values.data();
    narrow.resize(values.size());
    for_runs(values.size(), workspace, [&](Index first, Index count) {
      kernels::to_bf16(&values[first], &narrow[first], count);
    });
    return narrow.data();
  }

  // Each stands for its gradient too.
  Matrix x_;
  Matrix w_;
  Matrix y_;
  bool bias_;

  Precision precision_ = Precision::fp32;
  const void* x_values_ = nullptr;
  const void* w_values_ = nullptr;
  std::array<Buffer<std::uint16_t>, 3> narrow_;
  std::optional<Product> output_;
  std::optional<Product> input_gradient_;
  std::optional<Product> weight_gradient_;
};

}  // namespace

Extents Linear::output_shape(const Extents& input) const {
  require_positive("in_features", static_cast<double>(in_features));
  require_positive("out_features", static_cast<double>(out_features));
  const int last = input.rank() - 1;
  require(last >= 0 && input[last] == in_features, "in_features is ", in_features,
          ", but its input has shape ", input);
  Extents output = input;
  output[last] = out_features;
  return output;
}

std::vector<Parameter> Linear::parameters(RandomStream& random) const {
  return uniform_parameters({out_features, in_features}, bias, random);
}

AnyKernel Linear::prepare(const Extents& batch) const {
  return LinearKernel(*this, batch.size() / in_features);
}

}  // namespace reion::nn

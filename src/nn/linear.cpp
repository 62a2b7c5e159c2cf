#include "reion/nn/linear.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "nn/primitives.hpp"

namespace reion::nn {
namespace {

/// One of the arrays given to `Primitives::run`, seen as a matrix.
struct Matrix {
  int array = 0;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = columns;
  Index column_stride = 1;

  [[nodiscard]] Matrix transposed() const {
    return {array, columns, rows, column_stride, row_stride};
  }

  [[nodiscard]] dnnl::memory::desc block(Index height, Index width) const {
    return {{height, width}, dnnl::memory::data_type::f32, {row_stride, column_stride}};
  }

  [[nodiscard]] Operand from(int role, Index row, Index column) const {
    return {.role = role, .array = array, .offset = row * row_stride + column * column_stride};
  }
};

/// Adds c = a b + bias, in tiles of c that are large enough to run at full speed and many enough to
/// share among threads. No sum is split.
void add_product(Primitives& primitives, const Matrix& a, const Matrix& b, const Matrix& c,
                 const std::optional<Matrix>& bias = {}) {
  constexpr Index tile_rows = 256;
  constexpr Index tile_columns = 64;
  for (Index row = 0; row < c.rows; row += tile_rows) {
    for (Index column = 0; column < c.columns; column += tile_columns) {
      const Index height = std::min(tile_rows, c.rows - row);
      const Index width = std::min(tile_columns, c.columns - column);
      std::vector operands{a.from(DNNL_ARG_SRC, row, 0), b.from(DNNL_ARG_WEIGHTS, 0, column),
                           c.from(DNNL_ARG_DST, row, column)};
      if (bias) operands.push_back(bias->from(DNNL_ARG_BIAS, 0, column));
      primitives.add(
          [&](const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
            return dnnl::matmul::primitive_desc(engine, a.block(height, a.columns),
                                                b.block(b.rows, width),
                                                bias ? bias->block(1, width) : dnnl::memory::desc(),
                                                c.block(height, width), attributes);
          },
          operands);
    }
  }
}

/// The primitives of each product are made when it is first needed.
class LinearKernel {
 public:
  LinearKernel(const Linear& layer, Index rows)
      : x_{.array = 0, .rows = rows, .columns = layer.in_features},
        w_{.array = 1, .rows = layer.out_features, .columns = layer.in_features},
        y_{.array = 2, .rows = rows, .columns = layer.out_features} {
    if (layer.bias) bias_ = Matrix{.array = 3, .rows = 1, .columns = layer.out_features};
  }

  void forward(const Forward& pass) {
    if (output_.empty()) add_product(output_, x_, w_.transposed(), y_, bias_);
    output_.run({pass.input.data(), pass.parameters[0].values.data(), pass.output.data(),
                 bias_ ? pass.parameters[1].values.data() : nullptr},
                pass.workspace);
  }

  void backward(const Backward& pass) {
    const float* const dy = pass.output_gradient.data();
    if (pass.wants_input_gradient) {
      if (input_gradient_.empty()) add_product(input_gradient_, y_, w_, x_);
      input_gradient_.run({pass.input_gradient.data(), pass.parameters[0].values.data(), dy},
                          pass.workspace);
    }
    if (pass.wants_parameter_gradients) {
      if (weight_gradient_.empty()) add_product(weight_gradient_, y_.transposed(), x_, w_);
      weight_gradient_.run({pass.input.data(), pass.parameter_gradients[0].data(), dy},
                           pass.workspace);
      if (bias_) sum_rows(dy, pass.parameter_gradients[1].data());
    }
  }

 private:
  void sum_rows(const float* dy, float* sums) const {
    std::fill_n(sums, y_.columns, 0.0F);
    for (Index row = 0; row < y_.rows; ++row) {
      for (Index i = 0; i < y_.columns; ++i) sums[i] += dy[row * y_.columns + i];
    }
  }

  // Each stands for its gradient too.
  Matrix x_;
  Matrix w_;
  Matrix y_;
  std::optional<Matrix> bias_;

  Primitives output_;
  Primitives input_gradient_;
  Primitives weight_gradient_;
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
  std::vector<Parameter> made;
  made.push_back({.name = "weight", .values = Tensor({out_features, in_features})});
  if (bias) made.push_back({.name = "bias", .values = Tensor({out_features})});
  const double bound = 1 / std::sqrt(static_cast<double>(in_features));
  for (Parameter& parameter : made) {
    for (float& value : parameter.values) value = static_cast<float>(random.uniform(-bound, bound));
  }
  return made;
}

AnyKernel Linear::prepare(const Extents& batch) const {
  return LinearKernel(*this, batch.size() / in_features);
}

}  // namespace reion::nn

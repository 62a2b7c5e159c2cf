#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <numeric>
#include <xtensor/containers/xtensor.hpp>

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

TEST_CASE("Linear, ReLU and ELU give hand-computed values") {
  const Workspace workspace(1);
  Network linear({2}, {{Linear{2, 3}, "fc"}});
  std::ranges::copy(Tensor({3, 2}, {1, 2, 3, 4, 5, 6}), linear.parameter("fc.weight").begin());
  std::ranges::copy(Tensor({3}, {10, 20, 30}), linear.parameter("fc.bias").begin());
  const xt::xtensor<float, 2> inputs{{1, -1}, {0, 2}};
  CHECK(values_of(Evaluator(linear, workspace).forward(inputs)) ==
        std::vector<float>{9, 19, 29, 14, 28, 42});

  const Network relu({2}, {Relu{}});
  Evaluator evaluator(relu, workspace);
  CHECK(values_of(evaluator.forward(inputs)) == std::vector<float>{1, 0, 0, 2});
  evaluator.backward(Tensor({2, 2}, {5, 6, 7, 8}));
  CHECK(values_of(evaluator.input_gradient()) == std::vector<float>{5, 0, 0, 8});

  const Network elu({2}, {Elu{.alpha = 2}});
  const auto outputs = values_of(Evaluator(elu, workspace).forward(inputs));
  CHECK(outputs[0] == 1);
  CHECK_THAT(outputs[1], WithinAbs(2 * std::expm1(-1.0), 1e-6));
}

TEST_CASE("Layers that span several tiles agree with plain loops") {
  constexpr Index rows = 263;
  constexpr Index in = 67;
  constexpr Index out = 259;
  const Workspace workspace(2);
  const Network network({in}, {Linear{in, out}, Relu{}});
  const Tensor& w = network.parameters()[0].values;
  const Tensor x = random_tensor({rows, in}, 1);
  const Tensor dy = random_tensor({rows, out}, 2);
  Evaluator evaluator(network, workspace);
  const ConstView outputs = evaluator.forward(x);
  evaluator.backward(dy);

  Tensor y({rows, out});
  Tensor dx({rows, in});
  Tensor dw({out, in});
  Tensor db({out});
  for (Index r = 0; r < rows; ++r) {
    for (Index o = 0; o < out; ++o) {
      const float sum = std::inner_product(x.data() + r * in, x.data() + (r + 1) * in,
                                           w.data() + o * in, network.parameters()[1].values[o]);
      y[r * out + o] = std::max(sum, 0.0F);
      const float slope = outputs[r * out + o] > 0 ? dy[r * out + o] : 0;
      db[o] += slope;
      for (Index i = 0; i < in; ++i) {
        dx[r * in + i] += slope * w[o * in + i];
        dw[o * in + i] += slope * x[r * in + i];
      }
    }
  }
  const auto agree = [](ConstView a, ConstView b) {
    return std::ranges::equal(a, b, [](float p, float q) { return std::abs(p - q) < 1e-4; });
  };
  CHECK(agree(outputs, y));
  CHECK(agree(evaluator.input_gradient(), dx));
  CHECK(agree(evaluator.parameter_gradients()[0], dw));
  CHECK(agree(evaluator.parameter_gradients()[1], db));
}

TEST_CASE("Gradients of every layer and of the loss match finite differences") {
  const Workspace workspace(1);
  for (const AnyLayer& middle : std::vector<AnyLayer>{Relu{}, Elu{}, Elu{.alpha = -0.5}, Sine{}}) {
    for (const Index batch : {1, 5}) {
      Network network({2, 3}, {Linear{3, 4}, middle, Linear{4, 1, false}});
      Tensor inputs = random_tensor({batch, 2, 3}, 1);
      const Tensor targets = random_tensor({batch, 2, 1}, 2);
      Tensor gradient(targets.shape());
      Evaluator evaluator(network, workspace);
      const auto loss = [&] {
        return MeanSquaredError{}(evaluator.forward(inputs), targets, gradient);
      };
      const auto check = [&](MutableView variables, ConstView slopes) {
        REQUIRE(variables.shape() == slopes.shape());
        for (Index i = 0; i < variables.size(); ++i) {
          CHECK_THAT(slopes[i], WithinAbs(finite_difference(variables[i], 1e-3F, loss), 2e-4));
        }
      };
      loss();
      evaluator.backward(gradient);
      check(inputs, evaluator.input_gradient());
      for (std::size_t i = 0; i < network.parameters().size(); ++i) {
        check(network.parameter(i), evaluator.parameter_gradients()[i]);
      }
    }
  }
}

TEST_CASE("Parameters have PyTorch's names, layouts and starting range") {
  const Network network = mlp({100, 50, 2});
  const auto& [name, weight, trainable] = network.parameters()[0];
  CHECK(name == "0.weight");
  CHECK(trainable);
  CHECK(weight.shape() == Extents{50, 100});
  CHECK(network.parameters()[3].name == "2.bias");
  CHECK_THAT(std::ranges::min(weight), WithinAbs(-0.1, 1e-3));
  CHECK_THAT(std::ranges::max(weight), WithinAbs(0.1, 1e-3));
  CHECK((mlp({100, 50, 2}).parameters() == network.parameters()));
  CHECK((mlp({100, 50, 2}, Elu{}, 2).parameters() != network.parameters()));
}

TEST_CASE("An evaluator prepares a layer once for each batch size") {
  struct Counted {
    int* count;
    [[nodiscard]] Sine prepare(const Extents& /*batch*/) const {
      ++*count;
      return {};
    }
    static auto parameters(RandomStream& random) { return Sine::parameters(random); }
  };
  int count = 0;
  const Workspace workspace(1);
  const Network network({1}, {Counted{&count}});
  Evaluator evaluator(network, workspace);
  for (const Index batch : {4, 4, 3, 4, 3}) evaluator.forward(Tensor({batch, 1}));
  CHECK(count == 2);
}

TEST_CASE("Networks and batches that do not fit are refused by name") {
  CHECK_THROWS_WITH(Network({3}, {Linear{3, 4}, Elu{}, Linear{5, 1}}),
                    "layer 2: in_features is 5, but its input has shape (4)");
  CHECK_THROWS_WITH(mlp({3, 0}), ContainsSubstring("layer 0: out_features is 0"));
  CHECK_THROWS_WITH(mlp({1 << 24, 1 << 24}), ContainsSubstring("GB of memory"));
  CHECK_THROWS_WITH(Network({3}, {Elu{NAN}}), ContainsSubstring("alpha is nan"));
  CHECK_THROWS_WITH(Network({3}, {{Elu{}, "a"}, {Elu{}, "a"}}), ContainsSubstring("has that name"));
  CHECK_THROWS_WITH(Network({3}, {}), ContainsSubstring("at least one layer"));

  const Workspace workspace(1);
  Network network = mlp({3, 2});
  CHECK_THROWS_WITH(network.parameter("w"), ContainsSubstring("It has: 0.weight, 0.bias"));
  Evaluator evaluator(network, workspace);
  CHECK_THROWS_WITH(evaluator.backward(Tensor({1, 2})), ContainsSubstring("needs a forward pass"));
  CHECK_THROWS_WITH(evaluator.forward(Tensor({3})), ContainsSubstring("followed by (3)"));
  using ByColumns = xt::xtensor<float, 2, xt::layout_type::column_major>;
  CHECK_THROWS_WITH(evaluator.forward(ByColumns::from_shape({2, 3})), ContainsSubstring("C order"));
}

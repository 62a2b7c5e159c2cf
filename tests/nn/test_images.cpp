#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <numeric>

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

namespace {

/// The outputs, then the gradients of the inputs and of each parameter.
std::vector<std::vector<float>> results(const Network& network, const Tensor& inputs, Mode mode,
                                        int threads = 1, Precision precision = Precision::fp32) {
  const Workspace workspace(threads);
  Evaluator evaluator(network, workspace, precision);
  const ConstView outputs = evaluator.forward(inputs, mode);
  evaluator.backward(random_tensor(outputs.shape(), 99));
  std::vector all{values_of(outputs), values_of(evaluator.input_gradient())};
  for (const Tensor& gradient : evaluator.parameter_gradients()) all.push_back(values_of(gradient));
  return all;
}

/// The largest difference, over the largest value or 1.
double error_of(const std::vector<std::vector<float>>& found,
                const std::vector<std::vector<float>>& expected) {
  REQUIRE(found.size() == expected.size());
  double worst = 0;
  for (std::size_t n = 0; n < found.size(); ++n) {
    REQUIRE(found[n].size() == expected[n].size());
    double scale = 1;
    for (const float value : expected[n]) scale = std::max<double>(scale, std::abs(value));
    for (std::size_t i = 0; i < found[n].size(); ++i) {
      const double error = std::abs(found[n][i] - expected[n][i]) / scale;
      if (!(error <= worst)) worst = std::isnan(error) ? 1e9 : error;
    }
  }
  return worst;
}

/// `results` of one convolution, from its definition.
std::vector<std::vector<float>> by_definition(const Network& network, const Tensor& x) {
  const Conv2d& conv = *network.stages()[0].layer.as<Conv2d>();
  const Tensor& w = network.parameters()[0].values;
  const Extents in = x.shape();
  const Extents out = network.output_shape().batched(in[0]);
  const Tensor dy = random_tensor(out, 99);
  std::vector<float> y(dy.size());
  std::vector<float> dx(x.size());
  std::vector<double> dw(w.size());
  std::vector<double> db(out[1]);
  const auto [kernel_height, kernel_width] = conv.kernel_size;
  const Index taps = w.size() / out[1];
  for (Index o = 0; o < dy.size(); ++o) {
    const Index k = o / out[3] / out[2] % out[1];
    const Index sample = o / out.sample().size();
    y[o] = network.parameters()[1].values[k];
    db[k] += dy[o];
    for (Index tap = 0; tap < taps; ++tap) {
      const Index row = o / out[3] % out[2] * conv.stride.height - conv.padding.height +
                        tap / kernel_width % kernel_height * conv.dilation.height;
      const Index column = o % out[3] * conv.stride.width - conv.padding.width +
                           tap % kernel_width * conv.dilation.width;
      if (row < 0 || row >= in[2] || column < 0 || column >= in[3]) continue;
      const Index i =
          ((sample * in[1] + tap / kernel_width / kernel_height) * in[2] + row) * in[3] + column;
      y[o] += w[k * taps + tap] * x[i];
      dx[i] += w[k * taps + tap] * dy[o];
      dw[k * taps + tap] += x[i] * dy[o];
    }
  }
  return {y, dx, {dw.begin(), dw.end()}, {db.begin(), db.end()}};
}

/// A layer that no pattern knows, and so keeps its neighbours apart.
struct Barrier {
  static void forward(const Forward& pass) { Flatten::forward(pass); }
  static void backward(const Backward& pass) { Flatten::backward(pass); }
};

/// Gives batch norm scales of both signs, and running statistics of its own.
Network scrambled(Network network) {
  for (std::size_t i = 0; i < network.parameters().size(); ++i) {
    const Parameter& parameter = network.parameters()[i];
    if (parameter.values.shape().rank() > 1) continue;
    std::ranges::transform(
        random_tensor(parameter.values.shape(), i), network.parameter(i).begin(),
        [&](float value) { return parameter.name.ends_with("var") ? 1.5F + value : value; });
  }
  return network;
}

}  // namespace

TEST_CASE("Convolutions of any shape agree with their definition") {
  RandomStream random(7);
  const auto draw = [&](Index low, Index high) { return low + random.below(high - low + 1); };
  for (int n = 0; n < 40; ++n) {
    Conv2d conv{.in_channels = draw(1, 35),
                .out_channels = draw(1, 35),
                .padding = {draw(0, 3), draw(0, 2)}};
    if (n % 2 == 0) {
      conv.in_channels = draw(1, 18);
      conv.kernel_size = {draw(1, 4), draw(1, 4)};
      conv.stride = {draw(1, 3), draw(1, 2)};
      conv.dilation = {draw(1, 2), 1};
    }
    const Network network({conv.in_channels, draw(7, 13), draw(4, 19)}, {conv}, n);
    const Tensor inputs = random_tensor(network.input_shape().batched(draw(1, 3)), n);
    const auto expected = by_definition(network, inputs);
    CAPTURE(n);
    CHECK(error_of(results(network, inputs, Mode::training), expected) < 1e-5);
    if (is_supported(Precision::bf16))
      CHECK(error_of(results(network, inputs, Mode::training, 1, Precision::bf16), expected) <
            1e-2);
  }
}

TEST_CASE("Products with an axis of one element agree with the definition") {
  // One tile across, and a last product of one tile; one channel either way.
  for (const Index height : {9, 260}) {
    for (const auto& [in, out] : {std::pair<Index, Index>{8, 1}, {1, 8}, {20, 3}, {8, 20}}) {
      const Network network({in, height, 4}, {Conv2d{in, out, 3, 1, 1}});
      const Tensor inputs = random_tensor({1, in, height, 4}, 1);
      CAPTURE(height, in, out);
      CHECK(error_of(results(network, inputs, Mode::training), by_definition(network, inputs)) <
            1e-5);
    }
  }
  // A linear layer is a convolution of one pixel, and starts with the same weights.
  for (const Index batch : {1, 2, 129}) {
    for (const Index in : {1, 3, 9000}) {
      for (const Index out : {1, 2, 129}) {
        if (batch * in * out > 3'000'000) continue;
        const auto expected =
            by_definition({{in, 1, 1}, {Conv2d{in, out, 1}}}, random_tensor({batch, in, 1, 1}, 1));
        const Network linear({in}, {Linear{in, out}});
        CAPTURE(batch, in, out);
        CHECK(error_of(results(linear, random_tensor({batch, in}, 1), Mode::training), expected) <
              1e-5);
        if (!is_supported(Precision::bf16)) continue;
        CHECK(error_of(results(linear, random_tensor({batch, in}, 1), Mode::training, 1,
                               Precision::bf16),
                       expected) < 1e-2);
      }
    }
  }
}

TEST_CASE("Fusion changes no result, in any order of layers") {
  RandomStream random(3);
  for (int n = 0; n < 60; ++n) {
    const Index channels = n % 2 == 0 ? 3 : 17;
    const std::vector<AnyLayer> choices{
        Conv2d{.in_channels = channels, .out_channels = channels, .padding = 1},
        BatchNorm2d{channels},
        BatchNorm2d{channels},
        Relu{},
        Elu{},
        Elu{-1},
        LeakyRelu{},
        Tanh{},
        Sigmoid{},
        MaxPool2d{.kernel_size = 2, .stride = 1},
        AvgPool2d{.kernel_size = 3, .stride = 1, .padding = 1}};
    std::vector<AnyLayer> fused{choices[0]};
    std::vector<AnyLayer> apart{choices[0]};
    for (int i = 0; i < 5; ++i) {
      fused.push_back(choices[random.below(std::ssize(choices))]);
      apart.insert(apart.end(), {Barrier{}, fused.back()});
    }
    const Network network = scrambled({{channels, 9, 8}, fused});
    Network plain({channels, 9, 8}, apart);
    for (std::size_t i = 0; i < plain.parameters().size(); ++i)
      std::ranges::copy(network.parameters()[i].values, plain.parameter(i).begin());
    const Tensor inputs = random_tensor({3, channels, 9, 8}, n);
    const Mode mode = n % 3 == 0 ? Mode::inference : Mode::training;
    CAPTURE(n);
    CHECK(error_of(results(network, inputs, mode), results(plain, inputs, mode)) < 1e-4);
  }
}

TEST_CASE("Gradients of every image layer match finite differences") {
  const Mode mode = GENERATE(Mode::training, Mode::inference);
  const Workspace workspace(1);
  int number = 0;
  for (const AnyLayer& layer : std::vector<AnyLayer>{
           Conv2d{8, 2}, Conv2d{8, 2, {2, 3}, 2, 1}, BatchNorm2d{8},
           BatchNorm2d{.num_features = 8, .affine = false}, MaxPool2d{}, MaxPool2d{3, 2, 1, true},
           AvgPool2d{}, AvgPool2d{3, 2, 1, true, false}, AdaptiveMaxPool2d{}, AdaptiveAvgPool2d{},
           AdaptiveMaxPool2d{3}, Dropout{}, Flatten{}, LeakyRelu{0.2F}, Tanh{}, Sigmoid{}}) {
    Network network = scrambled({{8, 8, 9}, {layer}});
    // Values lie well apart and away from 0, so that no step crosses a kink.
    Tensor inputs({2, 8, 8, 9});
    for (Index i = 0; i < inputs.size(); ++i)
      inputs[i] = static_cast<float>(i * 31 % 73) / 30 - 1.21F;
    const Tensor weights = random_tensor(network.output_shape().batched(2), 1);
    Evaluator evaluator(network, workspace);
    const auto scalar = [&] {
      const ConstView outputs = evaluator.forward(inputs, mode, 5);
      return std::inner_product(outputs.begin(), outputs.end(), weights.begin(), 0.0, std::plus(),
                                [](double a, double b) { return a * b; });
    };
    const auto check = [&](MutableView variables, ConstView slopes) {
      for (Index i = 0; i < variables.size(); i += 1 + variables.size() / 30) {
        CHECK_THAT(slopes[i], WithinAbs(finite_difference(variables[i], 8e-3F, scalar), 2e-3));
      }
    };
    CAPTURE(number++);
    scalar();
    evaluator.backward(weights);
    check(inputs, evaluator.input_gradient());
    for (std::size_t i = 0; i < network.parameters().size(); ++i) {
      if (network.parameters()[i].trainable)
        check(network.parameter(i), evaluator.parameter_gradients()[i]);
    }
  }
}

TEST_CASE("Image layers give the same bits on any threads, and wherever their samples lie") {
  const Network network =
      scrambled({{9, 40, 70},
                 {Conv2d{9, 20, 3, 1, 1}, Relu{}, BatchNorm2d{20}, MaxPool2d{}, Conv2d{20, 5, 5},
                  AdaptiveAvgPool2d{}, Flatten{}, Dropout{}, Linear{5, 2}}});
  const Tensor inputs = random_tensor({7, 9, 40, 70}, 1);
  const auto expected = results(network, inputs, Mode::training);
  CHECK((results(network, inputs, Mode::training, 2) == expected));
  CHECK((results(network, inputs, Mode::training, 3) == expected));

  const Workspace workspace(2);
  Evaluator evaluator(network, workspace);
  const std::vector<float> some = values_of(evaluator.forward(inputs.rows(2, 3), Mode::training));
  CHECK(values_of(evaluator.forward(inputs, Mode::training)) == expected[0]);
  CHECK(values_of(evaluator.forward(inputs, std::vector<Index>{2, 3, 4}, Mode::training)) == some);
}

TEST_CASE("A large first layer's output is made again, to the same gradients", "[slow]") {
  const Index channels = GENERATE(2, 8);
  const Network network = scrambled(
      {{channels, 250, 253},
       {Conv2d{channels, 64, 3, 1, 1}, Relu{}, BatchNorm2d{64}, MaxPool2d{}, AdaptiveAvgPool2d{}}});
  const Tensor inputs = random_tensor({9, channels, 250, 253}, 1);
  const Tensor gradient = random_tensor({9, 64, 1, 1}, 2);
  const Workspace workspace(2);
  Evaluator evaluator(network, workspace);
  evaluator.forward(inputs, Mode::training);
  evaluator.backward(gradient, Gradients::of_parameters);
  const std::vector<Tensor> recomputed = evaluator.parameter_gradients();
  // The input's gradient needs the output kept.
  evaluator.backward(gradient, Gradients::of_both);
  CHECK((evaluator.parameter_gradients() == recomputed));
}

TEST_CASE("Batch norm keeps its digits when the mean is large") {
  Network network({1, 30, 30}, {BatchNorm2d{.num_features = 1, .momentum = 1}});
  Tensor inputs({8, 1, 30, 30});
  for (Index i = 0; i < inputs.size(); ++i) inputs[i] = i % 2 == 0 ? 9999.5F : 10000.5F;
  const Workspace workspace(1);
  Evaluator evaluator(network, workspace);
  CHECK_THAT(evaluator.forward(inputs, Mode::training)[1], WithinAbs(1, 1e-4));
  evaluator.update_statistics(network);
  CHECK(network.parameter("0.running_mean")[0] == 10000);
  CHECK_THAT(network.parameter("0.running_var")[0], WithinAbs(0.25 * 7200 / 7199, 1e-6));
}

TEST_CASE("Dropout drops its share in training, and keeps the mean") {
  const Network network({50000}, {Dropout{0.3}});
  Tensor ones({1, 50000});
  std::ranges::fill(ones, 1);
  const Workspace workspace(2);
  Evaluator evaluator(network, workspace);
  CHECK(values_of(evaluator.forward(ones)) == values_of(ones));
  const std::vector<float> dropped = values_of(evaluator.forward(ones, Mode::training, 1));
  CHECK_THAT(static_cast<double>(std::ranges::count(dropped, 0)), WithinAbs(15000, 400));
  CHECK_THAT(std::reduce(dropped.begin(), dropped.end(), 0.0), WithinAbs(50000, 600));
  CHECK(values_of(evaluator.forward(ones, Mode::training, 2)) != dropped);
}

TEST_CASE("bf16 rounds the products, or is refused") {
  const Network network = mlp({40, 30, 2});
  const Tensor inputs = random_tensor({5, 40}, 1);
  if (!is_supported(Precision::bf16)) {
    CHECK_THROWS_WITH(results(network, inputs, Mode::training, 1, Precision::bf16),
                      ContainsSubstring("use fp32"));
    return;
  }
  const double error = error_of(results(network, inputs, Mode::training, 1, Precision::bf16),
                                results(network, inputs, Mode::training));
  CHECK(error > 1e-5);
  CHECK(error < 1e-2);
}

TEST_CASE("Activations that are kept in bf16 give gradients to its precision") {
  if (!is_supported(Precision::bf16)) SKIP("this processor has no bf16");
  const Index channels = GENERATE(3, 9);
  Network network = scrambled(
      {{channels, 11, 13}, {Conv2d{channels, 20, 3, 1, 1}, Elu{}, BatchNorm2d{20}, MaxPool2d{}}});
  Tensor inputs = random_tensor({3, channels, 11, 13}, 1);
  // With operands that bf16 holds exactly, both precisions pool the same pixels.
  const auto coarsen = [](float value) { return std::round(value * 128) / 128; };
  std::ranges::transform(inputs, inputs.begin(), coarsen);
  std::ranges::transform(network.parameter(0), network.parameter(0).begin(), coarsen);
  const auto coarse = results(network, inputs, Mode::training, 1, Precision::bf16);
  const auto fine = results(network, inputs, Mode::training);
  CHECK(error_of(coarse, fine) > 1e-5);
  // Ahead of batch norm the bias's gradient nearly cancels: PyTorch's bf16 is 3 to 4% off there.
  constexpr std::size_t bias = 3;
  for (std::size_t i = 0; i < fine.size(); ++i)
    CHECK(error_of({coarse[i]}, {fine[i]}) < (i == bias ? 0.1 : 5e-3));
  CHECK((results(network, inputs, Mode::training, 3, Precision::bf16) == coarse));
}

TEST_CASE("Images that do not fit are refused by name") {
  CHECK_THROWS_WITH(Network({3, 8, 8}, {{Conv2d{4, 8}, "conv"}}),
                    ContainsSubstring("layer conv: in_channels is 4"));
  CHECK_THROWS_WITH(Network({3, 2, 8}, {Conv2d{3, 8}}), ContainsSubstring("spans 3 pixels"));
  CHECK_THROWS_WITH(Network({3, 1, 8}, {MaxPool2d{}}), ContainsSubstring("only 1 x 8"));
  CHECK_THROWS_WITH(Network({24}, {BatchNorm2d{24}}),
                    ContainsSubstring("(channels, height, width)"));
  const Network network({2, 1, 1}, {BatchNorm2d{2}});
  const Workspace workspace(1);
  Evaluator evaluator(network, workspace);
  CHECK_THROWS_WITH(evaluator.forward(Tensor({1, 2, 1, 1}), Mode::training),
                    ContainsSubstring("layer 0: batch norm"));
  CHECK_THROWS_WITH(evaluator.forward(Tensor({1, 2, 1, 1}, {0, NAN})),
                    ContainsSubstring("(0, 1, 0, 0) is nan"));
}

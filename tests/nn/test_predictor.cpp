#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <future>
#include <numeric>

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

TEST_CASE("Standardising works by column or by channel, and only shifts a constant") {
  for (const Tensor& batch : {Tensor({2, 2}, {1, 7, 5, 7}), Tensor({1, 2, 2}, {1, 5, 7, 7})}) {
    const Scaling scaling = Scaling::standardising(batch);
    CHECK(scaling.mean == std::vector<float>{3, 7});
    CHECK(scaling.deviation == std::vector<float>{2, 1});
    Tensor scaled(batch.shape());
    scaling.apply(batch, scaled);
    CHECK(scaled[0] == -1);
    CHECK(scaled[3] == 0);
    scaling.invert(scaled, scaled);
    CHECK(values_of(scaled) == values_of(batch));
  }
}

TEST_CASE("A predictor's input gradients are in physical units") {
  const Model model{mlp({2, 8, 2}), {{1, -1}, {2, 0.5}}, {{0, 1}, {3, 0.25}}};
  const Workspace workspace(1);
  Predictor predictor(model, workspace);
  Tensor inputs = random_tensor({300, 2}, 1);
  const Tensor weights = random_tensor({300, 2}, 2);
  const Tensor gradient = predictor.input_gradient(inputs, weights);
  const auto weighted_sum = [&] {
    const Tensor outputs = predictor.predict(inputs);
    return std::inner_product(outputs.begin(), outputs.end(), weights.begin(), 0.0);
  };
  for (const Index i : {0, 1, 598, 599}) {
    CHECK_THAT(gradient[i], WithinAbs(finite_difference(inputs[i], 1e-2F, weighted_sum), 1e-3));
  }
}

TEST_CASE("One model serves several host threads, with batches of any size") {
  const Model model{mlp({5, 100, 2})};
  const Tensor inputs = random_tensor({300, 5}, 1);
  const auto serve = [&] {
    const Workspace workspace(1);
    Predictor predictor(model, workspace);
    std::vector<Tensor> answers;
    for (Index count = 0; count <= 300; count += 25) {
      answers.push_back(predictor.predict(inputs.rows(0, count)));
    }
    return answers;
  };
  std::vector<std::future<std::vector<Tensor>>> served(4);
  for (auto& answers : served) answers = std::async(std::launch::async, serve);
  const std::vector<Tensor> expected = serve();
  for (auto& answers : served) CHECK((answers.get() == expected));
  CHECK_THAT(expected[1][49], WithinAbs(expected.back()[49], 1e-6));
}

TEST_CASE("A predictor refuses wrong shapes and passes no NaN") {
  Model model{mlp({2, 1})};
  const Workspace workspace(1);
  Predictor predictor(model, workspace);
  Tensor inputs({300, 2});
  CHECK_THROWS_WITH(predictor.predict(Tensor({4, 3})), ContainsSubstring("shape (4, 3)"));
  CHECK_THROWS_WITH(predictor.predict(inputs, inputs), ContainsSubstring("need (300, 1)"));
  CHECK_THROWS_WITH(predictor.input_gradient(inputs, inputs), ContainsSubstring("need (300, 1)"));
  inputs[599] = INFINITY;
  CHECK_THROWS_WITH(predictor.predict(inputs), ContainsSubstring("element (299, 1) is inf"));
  model.network.parameter("0.bias")[0] = NAN;
  CHECK_THROWS_WITH(predictor.predict(inputs.rows(0, 1)), ContainsSubstring("the predictions"));
}

TEST_CASE("A predictor names a bad image by its place among all, scaled or not") {
  Tensor images({300, 1, 4, 4});
  images[290 * 16 + 6] = NAN;
  const Workspace workspace(1);
  for (const float mean : {0.0F, 1.0F}) {
    const Model model{Network({1, 4, 4}, {Conv2d{1, 2}, Relu{}}), {{mean}, {1}}};
    CHECK_THROWS_WITH(Predictor(model, workspace).predict(images),
                      ContainsSubstring("the inputs: element (290, 0, 1, 2) is nan"));
  }
}

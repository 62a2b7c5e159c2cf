#include <omp.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <numeric>
#include <set>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

TEST_CASE("An MLP learns a known function in awkward units") {
  Tensor inputs = random_tensor({600, 3}, 1);
  Tensor targets({600, 1});
  for (Index i = 0; i < 600; ++i) {
    targets[i] = 5000 + 100 * (std::sin(2 * inputs[3 * i]) + inputs[3 * i] * inputs[3 * i + 1]);
    inputs[3 * i] *= 1e-6F;
    inputs[3 * i + 1] = 1e4F * inputs[3 * i + 1] + 1e5F;
    inputs[3 * i + 2] = 7;
  }
  const Samples training{inputs.rows(0, 500), targets.rows(0, 500)};
  const Samples validation{inputs.rows(500, 100), targets.rows(500, 100)};
  const Workspace workspace(1);
  for (const AnyLayer& activation : std::vector<AnyLayer>{Elu{}, Relu{}}) {
    Model model = standardised_model(mlp({3, 32, 32, 1}, activation), training);
    const auto history = train(
        model, training, {.epochs = 150, .batch_size = 32, .validation = validation}, workspace);
    Tensor gradient({100, 1});
    const double error = MeanSquaredError{}(Predictor(model, workspace).predict(validation.inputs),
                                            validation.targets, gradient);
    CHECK(std::sqrt(error) < 4);  // The targets scatter by 85.
    CHECK_THAT(history.back().validation_loss.value_or(0),
               WithinAbs(error / std::pow(model.output_scaling.deviation[0], 2), 1e-6));
  }
}

TEST_CASE("A user's own layer, loss and optimizer train together") {
  struct Descent {
    int state_size = 0;
    static void update(const Update& run) {
      for (std::size_t i = 0; i < run.values.size(); ++i) run.values[i] -= 0.1F * run.gradient[i];
    }
  };
  const auto log_cosh = [](ConstView outputs, ConstView targets, MutableView gradient) {
    const auto count = static_cast<float>(outputs.size());
    double sum = 0;
    for (Index i = 0; i < outputs.size(); ++i) {
      sum += std::log(std::cosh(outputs[i] - targets[i]));
      gradient[i] = std::tanh(outputs[i] - targets[i]) / count;
    }
    return sum / count;
  };
  const Tensor inputs = random_tensor({50, 1}, 1);
  Tensor targets = inputs;
  for (float& value : targets) value = std::sin(2 * value);
  Model model{Network({1}, {Sine{}})};
  train(model, {inputs, targets}, {.batch_size = 1, .loss = log_cosh, .optimizer = Descent{}},
        Workspace(1));
  CHECK_THAT(model.network.parameter("0.frequency")[0], WithinAbs(2, 1e-3));
}

TEST_CASE("Each epoch meets every sample once, in a new seeded order") {
  Tensor numbers({10, 1});
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const auto met_with = [&](std::uint64_t seed) {
    std::vector<float> met;
    const auto batch_size_as_loss = [&](ConstView, ConstView targets, MutableView gradient) {
      met.insert(met.end(), targets.begin(), targets.end());
      std::ranges::fill(gradient, 0);
      return static_cast<double>(targets.size());
    };
    Model model{mlp({1, 1})};
    const auto history = train(model, {numbers, numbers},
                               {.batch_size = 4,
                                .seed = seed,
                                .loss = batch_size_as_loss,
                                .on_epoch = [](const Epoch& epoch) { return epoch.number < 2; }},
                               Workspace(1));
    const double mean = (4 * 4 + 4 * 4 + 2 * 2) / 10.0;
    CHECK(history == std::vector<Epoch>{{1, mean, {}}, {2, mean, {}}});
    return met;
  };
  const std::vector<float> met = met_with(1);
  const auto first = std::span(met).first(10);
  const auto second = std::span(met).subspan(10);
  CHECK(std::ranges::is_permutation(first, numbers));
  CHECK(std::ranges::is_permutation(second, numbers));
  CHECK_FALSE(std::ranges::equal(first, second));
  CHECK(met_with(1) == met);
  CHECK(met_with(2) != met);
}

TEST_CASE("Training gives the same bits on 1, 2, 3 and 7 threads, and leaves OpenMP as it was") {
  const Tensor inputs = random_tensor({350, 70}, 1);
  const Tensor targets = random_tensor({350, 3}, 2);
  const int host_threads = omp_get_max_threads();
  const auto trained_on = [&](int threads) {
    omp_set_num_threads(threads + 1);
    Model model{mlp({70, 260, 130, 3})};
    const auto history =
        train(model, {inputs, targets}, {.epochs = 2, .batch_size = 300}, Workspace(threads));
    CHECK(omp_get_max_threads() == threads + 1);
    omp_set_num_threads(host_threads);
    return std::pair{history, model.network.parameters()};
  };
  const auto expected = trained_on(1);
  CHECK((trained_on(2) == expected));
  CHECK((trained_on(3) == expected));
  CHECK((trained_on(7) == expected));
}

TEST_CASE("Bad samples, bad settings and divergence stop training with the cause") {
  const Tensor x = random_tensor({8, 2}, 1);
  const Tensor y = random_tensor({8, 1}, 2);
  const auto run = [](const Samples& samples, const TrainingOptions& options) {
    Model model{mlp({2, 8, 1}, Relu{})};
    train(model, samples, options, Workspace(1));
  };
  Tensor holed = x;
  holed[7] = NAN;
  CHECK_THROWS_WITH(run({holed, y}, {}), ContainsSubstring("inputs: element (3, 1) is nan"));
  CHECK_THROWS_WITH(run({x, y.rows(0, 7)}, {}), "there are 8 training inputs, but 7 targets");
  CHECK_THROWS_WITH(run({}, {}), "there are no training samples");
  CHECK_THROWS_WITH(run({x, y}, {.validation = Samples{x, x}}),
                    ContainsSubstring("the validation targets have shape (8, 2)"));
  CHECK_THROWS_WITH(run({x, y}, {.batch_size = 0}), ContainsSubstring("batch_size is 0"));
  CHECK_THROWS_WITH(run({x, y}, {.optimizer = Adam{.learning_rate = -1}}),
                    ContainsSubstring("learning_rate is -1"));
  CHECK_THROWS_WITH(run({x, y}, {.optimizer = Adam{.beta2 = 1}}), ContainsSubstring("below 1"));
  CHECK_THROWS_WITH(run({x, y}, {.optimizer = Adam{.learning_rate = 1e30}}),
                    ContainsSubstring("in batch 1 of epoch 2: try a lower learning rate"));
  CHECK_THROWS_WITH(run({x, y}, {.epochs = 1, .optimizer = Adam{.learning_rate = 1e38}}),
                    ContainsSubstring("diverged in epoch 1, in 0.weight"));
}

TEST_CASE("Patience stops a run, and the best weights are kept") {
  // The weight climbs towards 1, and so passes the validation set's 0.5 in the third epoch.
  const Tensor one({1, 1}, {1});
  const Tensor half({1, 1}, {0.5F});
  for (const bool keep_best : {false, true}) {
    Model model{Network({1}, {Linear{1, 1, false}})};
    model.network.parameter(0)[0] = 0;
    std::vector<std::pair<Index, Index>> reports;
    const auto history =
        train(model, {one, one},
              {.optimizer = Sgd{.learning_rate = 0.1},
               .validation = Samples{one, half},
               .patience = 2,
               .keep_best = keep_best,
               .progress = [&](Index done, Index total) { reports.emplace_back(done, total); }},
              Workspace(1));
    CHECK(history.size() == 5);
    CHECK_THAT(model.network.parameter(0)[0],
               WithinAbs(1 - std::pow(0.8, keep_best ? 3 : 5), 1e-6));
    CHECK(reports ==
          decltype(reports){{1, 100}, {2, 100}, {3, 100}, {4, 100}, {5, 100}, {100, 100}});
  }
}

TEST_CASE("A schedule scales each epoch's steps, and the history is written as CSV") {
  const Tensor one({1, 1}, {1});
  Model model{Network({1}, {Linear{1, 1, false}})};
  model.network.parameter(0)[0] = 0;
  const auto history = train(
      model, {one, one},
      {.epochs = 3, .optimizer = Sgd{.learning_rate = 0.25}, .schedule = StepSchedule{{1}, 0.5}},
      Workspace(1));
  CHECK(history_csv(history) ==
        "epoch,training_loss,validation_loss,rate_factor\n1,1,,1\n2,0.25,,0.5\n3,0.140625,,0.5\n");
  CHECK(history_csv({{1, 0.1, 1e-30}}).ends_with("\n1,0.1,1e-30,1\n"));
  CHECK_THROWS_WITH(
      train(model, {one, one}, {.schedule = [](Index, Index) { return -1.0; }}, Workspace(1)),
      ContainsSubstring("factor in epoch 1 is -1"));
}

TEST_CASE("Running statistics follow the batches alone, and no batch holds a lone sample") {
  const Tensor inputs({5, 1, 1, 1}, {1, 2, 3, 4, 5});
  Model model{Network({1, 1, 1}, {BatchNorm2d{1}})};
  train(model, {inputs, inputs},
        {.epochs = 1,
         .batch_size = 4,
         .optimizer = AdamW{.weight_decay = 100},
         .validation = Samples{inputs, inputs}},
        Workspace(1));
  CHECK_THAT(model.network.parameter("0.running_mean")[0], WithinAbs(0.3, 1e-6));
  CHECK_THAT(model.network.parameter("0.running_var")[0], WithinAbs(0.9 + 0.25, 1e-6));
}

TEST_CASE("Each step drops out other units") {
  Tensor ones({3, 64});
  std::ranges::fill(ones, 1);
  std::set<std::vector<float>> masks;
  const auto note = [&](ConstView outputs, ConstView, MutableView) {
    masks.insert(values_of(outputs));
    return 0.0;
  };
  Model model{Network({64}, {Dropout{}})};
  train(model, {ones, ones}, {.epochs = 2, .batch_size = 1, .loss = note}, Workspace(1));
  CHECK(masks.size() == 6);
}

#ifdef __GLIBC__
TEST_CASE("Memory is flat over 1000 steps of a stream") {
  const SampleSource stream{.count = 440,
                            .input_shape = {1, 6, 6},
                            .target_shape = {1},
                            .read = [](Index sample, MutableView input, MutableView target) {
                              std::ranges::fill(input,
                                                target[0] = std::sin(static_cast<float>(sample)));
                            }};
  Model model{Network({1, 6, 6},
                      {Conv2d{1, 2}, BatchNorm2d{2}, Relu{}, Flatten{}, Dropout{}, Linear{32, 1}})};
  std::vector<double> bytes(1100);
  const auto measure = [&](Index done, Index) {
    if (done % 100 != 0) return;
    const auto heap = mallinfo2();
    bytes[done - 1] = static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  train(model, stream,
        {.epochs = 10, .batch_size = 4, .augmentation = {true, true, true}, .progress = measure},
        Workspace(1));
  // The history's ten entries are all that is added.
  CHECK_THAT(bytes[1099], WithinAbs(bytes[99], 4096));
}
#endif

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <vector>

#include "nn/fixtures.hpp"
#include "reion/nn/training_configuration.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

namespace {

/// A weight that starts at 1, after gradients of 1 and then 3.
float after_two_steps(const AnyOptimizer& optimizer, double rate_factor = 1) {
  std::vector<float> values(37, 1);
  std::vector<float> state(values.size() * optimizer.state_size);
  optimizer.update({values, std::vector<float>(37, 1), state, 1, rate_factor});
  optimizer.update({values, std::vector<float>(37, 3), state, 2, rate_factor});
  CHECK_THAT(values.front(), WithinAbs(values.back(), 1e-7));
  return values.front();
}

TrainingOptions read(const char* text) {
  const Json given = parse_json(text, "the text");
  Json resolved;
  Section section(given, resolved);
  return read_training_options(section);
}

}  // namespace

TEST_CASE("Adam takes hand-computed steps") {
  // Gradients 1 then 3. The corrected means are 1 then 0.39/0.19, and the corrected squares are 1
  // then 0.009999/0.001999. The third element's gradient is as small as epsilon.
  std::vector<float> values{1, 1, 1};
  std::vector<float> state(6);
  const Adam adam{.learning_rate = 0.1};
  adam.update({values, std::vector<float>{1, 0, -1e-8F}, state, 1});
  CHECK_THAT(values[0], WithinAbs(0.9, 1e-6));
  adam.update({values, std::vector<float>{3, 0, -1e-8F}, state, 2});
  CHECK_THAT(values[0], WithinAbs(0.9 - 0.1 * 2.0526316 / 2.2365154, 1e-6));
  CHECK(values[1] == 1);
  CHECK_THAT(values[2], WithinAbs(1.1, 1e-6));
}

TEST_CASE("SGD and weight decay take hand-computed steps") {
  CHECK_THAT(after_two_steps(Sgd{0.1}), WithinAbs(0.6, 1e-6));
  CHECK_THAT(after_two_steps(Sgd{0.1, 0.5}), WithinAbs(0.9 - 0.35, 1e-6));
  CHECK_THAT(after_two_steps(Sgd{0.1, 0.5, 0.5}), WithinAbs(0.9 - 0.2, 1e-6));
  CHECK_THAT(after_two_steps(Sgd{0.1, 0.5, 0, 0, true}), WithinAbs(0.85 - 0.475, 1e-6));
  CHECK_THAT(after_two_steps(Sgd{0.1, 0.5, 0, 1}), WithinAbs(0.8 - 0.48, 1e-6));
  // With decay in the gradients they are 2 and 3.9.
  CHECK_THAT(after_two_steps(Adam{.learning_rate = 0.1, .weight_decay = 1}),
             WithinAbs(0.9 - 0.1 * 3 / std::sqrt(0.019206 / 0.001999), 1e-6));
  CHECK_THAT(after_two_steps(AdamW{.learning_rate = 0.2, .weight_decay = 1}, 0.5),
             WithinAbs(0.8 * 0.9 - 0.1 * 2.0526316 / 2.2365154, 1e-6));
  CHECK_THROWS_WITH(Sgd{.nesterov = true}.validate(), ContainsSubstring("positive momentum"));
}

TEST_CASE("Adam corrects its bias at any step") {
  for (const Index step : {3, 64, 1000, 4097, 10'000'000}) {
    std::vector<float> values{0};
    std::vector<float> state(2);
    Adam{1}.update({values, std::vector<float>{1}, state, step});
    const double expected =
        0.1 / (1 - std::pow(0.9, step)) / std::sqrt(0.001 / (1 - std::pow(0.999, step)));
    CHECK_THAT(values[0], WithinAbs(-expected, 5e-6));
  }
}

TEST_CASE("Schedules count epochs as PyTorch's do") {
  const StepSchedule steps{{2, 4, 4}, 0.5};
  CHECK(std::vector{steps(1, 9), steps(2, 9), steps(3, 9), steps(4, 9)} ==
        std::vector{1.0, 0.5, 0.5, 0.125});
  CHECK(CosineSchedule{}(0, 6) == 1);
  CHECK_THAT(CosineSchedule{}(2, 6), WithinAbs(0.75, 1e-15));
  CHECK_THAT((CosineSchedule{0.2, 4}(2, 100)), WithinAbs(0.6, 1e-15));
}

TEST_CASE("Training options are read from a configuration") {
  CHECK(read("{}").mixture_components() == 0);
  const TrainingOptions options = read(R"({"epochs": 7, "patience": 2, "precision": "bf16",
      "loss": {"kind": "gaussian_mixture", "components": 3},
      "optimizer": {"kind": "sgd", "learning_rate": 0.1, "momentum": 0.5},
      "schedule": {"kind": "step", "milestones": [2, 5]}, "augmentation": {"shifts": true}})");
  CHECK(options.epochs == 7);
  CHECK(options.patience == 2);
  CHECK(options.precision == Precision::bf16);
  CHECK(options.mixture_components() == 3);
  CHECK_THAT(after_two_steps(options.optimizer), WithinAbs(0.55, 1e-6));
  CHECK(options.schedule(2, 7) == 0.1);
  CHECK((options.augmentation.shifts && !options.augmentation.flips));

  CHECK_THROWS_WITH(read(R"({"optimizer": {"momentum": 1}})"),
                    ContainsSubstring("optimizer.momentum"));
  CHECK_THROWS_WITH(read(R"({"loss": {"kind": "hubber"}})"), ContainsSubstring("mean \"huber\""));
  CHECK_THROWS_WITH(read(R"({"optimizer": {"weight_decay": -1}})"), ContainsSubstring("is -1"));
  CHECK_THROWS_WITH(read(R"({"schedule": {"kind": "step", "milestones": [1, 2.5]}})"),
                    ContainsSubstring("schedule.milestones[1] is 2.5"));
  CHECK_THROWS_WITH(read(R"({"schedule": {"kind": "step", "milestones": 3}})"),
                    ContainsSubstring("must be a list"));
  CHECK_THROWS_WITH(read(R"({"schedule": {"kind": "cosine", "final_factor": 2}})"),
                    ContainsSubstring("final_factor is 2"));
}

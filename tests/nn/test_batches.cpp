#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <numeric>
#include <set>
#include <thread>

#include "nn/fixtures.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

namespace {

SampleSource streamed(const Samples& samples) {
  SampleSource source = samples;
  source.in_memory.reset();
  return source;
}

/// The distinct forms in which a network meets an image that counts its pixels, and is its own
/// target.
std::set<std::vector<float>> forms(Index height, Index width, const Augmentation& augmentation,
                                   Index epochs) {
  Tensor image({1, 1, height, width});
  std::iota(image.begin(), image.end(), 0.0F);
  std::set<std::vector<float>> met;
  bool alike = true;
  const auto note = [&](ConstView outputs, ConstView targets, MutableView) {
    alike = alike && std::ranges::equal(outputs, targets);
    met.insert(values_of(outputs));
    return 0.0;
  };
  Model model{Network({1, height, width}, {Relu{}})};
  train(model, {image, image}, {.epochs = epochs, .loss = note, .augmentation = augmentation},
        Workspace(1));
  CHECK(alike);
  return met;
}

}  // namespace

TEST_CASE("Augmentation gives exactly the symmetries that are asked for") {
  using Forms = std::set<std::vector<float>>;
  CHECK(forms(2, 2, {.rotations = true}, 60) ==
        Forms{{0, 1, 2, 3}, {1, 3, 0, 2}, {3, 2, 1, 0}, {2, 0, 3, 1}});
  CHECK(forms(2, 2, {.flips = true}, 60) ==
        Forms{{0, 1, 2, 3}, {1, 0, 3, 2}, {2, 3, 0, 1}, {3, 2, 1, 0}});
  CHECK(forms(1, 3, {.shifts = true}, 60) == Forms{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}});
  CHECK(forms(2, 3, {.rotations = true}, 60) == Forms{{0, 1, 2, 3, 4, 5}, {5, 4, 3, 2, 1, 0}});
  CHECK(forms(3, 3, {true, true, true}, 800).size() == 8UL * 9);
}

TEST_CASE("Large images move rigidly on their torus") {
  for (const auto& [height, width] : {std::pair<Index, Index>{37, 37}, {278, 278}, {21, 50}}) {
    for (const auto& form : forms(height, width, {true, true, true}, 10)) {
      const auto origin = [&](Index row, Index column) {
        const auto pixel = static_cast<Index>(form[row * width + column]);
        return std::array{pixel / width, pixel % width};
      };
      const auto corner = origin(0, 0);
      const auto down = origin(1, 0);
      const auto right = origin(0, 1);
      Index wrong = 0;
      for (Index i = 0; i < height * width; ++i) {
        for (const int axis : {0, 1}) {
          const Index expected = corner[axis] + i / width * (down[axis] - corner[axis]) +
                                 i % width * (right[axis] - corner[axis]);
          wrong += static_cast<Index>(
              (expected - origin(i / width, i % width)[axis]) % (axis == 0 ? height : width) != 0);
        }
      }
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("Streams, threads and an idle hook change no bit of a trained CNN") {
  const Tensor inputs = random_tensor({21, 2, 96, 96}, 1);
  const Tensor targets = random_tensor({21, 2}, 2);
  const Samples samples{inputs, targets};
  const Network network({2, 96, 96}, {Conv2d{2, 4, 3, 4}, BatchNorm2d{4}, Relu{},
                                      AdaptiveAvgPool2d{2}, Flatten{}, Dropout{}, Linear{16, 2}});
  for (const bool scales : {false, true}) {
    for (const bool moves : {false, true}) {
      TrainingOptions options{.epochs = 2, .batch_size = 18, .augmentation = {moves, moves, moves}};
      const auto trained = [&](const SampleSource& source, int threads) {
        options.validation = source;
        Model model = standardised_model(network, source, {.inputs = scales});
        const auto history = train(model, source, options, Workspace(threads));
        return std::pair{history, model.network.parameters()};
      };
      const auto expected = trained(samples, 1);
      CHECK((trained(samples, 3) == expected));
      CHECK((trained(streamed(samples), 2) == expected));
      options.augmentation.hook = [](MutableView, MutableView, RandomStream&) {};
      CHECK((trained(streamed(samples), 3) == expected));
    }
  }
}

TEST_CASE("A hook works in physical units, and not on validation samples") {
  const Tensor values({1, 1}, {10});
  Model model{Network({1}, {Relu{}}), {{0}, {2}}, {{0}, {2}}};
  const auto add = [](MutableView input, MutableView, RandomStream&) { input[0] += 6; };
  const auto history =
      train(model, {values, values},
            {.epochs = 1, .augmentation = {.hook = add}, .validation = Samples{values, values}},
            Workspace(1));
  CHECK(history == std::vector<Epoch>{{1, 9, 0}});
}

TEST_CASE("A stream is standardised in one pass, and read on the caller's thread") {
  Index reads = 0;
  const SampleSource source{4,
                            {1},
                            {1},
                            [&, caller = std::this_thread::get_id()](
                                Index sample, MutableView input, MutableView target) {
                              reads += static_cast<Index>(std::this_thread::get_id() == caller);
                              input[0] = target[0] = 1e6F + static_cast<float>(sample);
                            }};
  Model model = standardised_model(mlp({1, 1}), source, {.targets = false});
  CHECK(reads == 4);
  CHECK(model.input_scaling.mean[0] == 1e6F + 1.5F);
  CHECK_THAT(model.input_scaling.deviation[0], WithinAbs(std::sqrt(1.25), 1e-6));
  CHECK(model.output_scaling.is_identity());
  train(model, source, {.epochs = 2}, Workspace(2));
  CHECK(reads == 12);
}

TEST_CASE("Bad streams and augmentations are refused") {
  Tensor x = random_tensor({8, 2}, 1);
  Model model{mlp({2, 2})};
  const Workspace workspace(1);
  CHECK_THROWS_WITH(train(model, SampleSource{8, {2}, {2}}, {}, workspace),
                    ContainsSubstring("no function"));
  CHECK_THROWS_WITH(train(model, {x, x}, {.augmentation = {.flips = true}}, workspace),
                    ContainsSubstring("need images"));
  const auto spoil = [](MutableView, MutableView target, RandomStream&) { target[0] = NAN; };
  CHECK_THROWS_WITH(train(model, {x, x}, {.augmentation = {.hook = spoil}}, workspace),
                    ContainsSubstring("hook changed"));
  CHECK_THROWS_WITH(train(model, streamed({x, Tensor({8, 3})}), {}, workspace),
                    ContainsSubstring("targets each have shape (3), but need (2)"));
  x[11] = NAN;
  CHECK_THROWS_WITH(train(model, streamed({x, x}), {}, workspace),
                    ContainsSubstring("input of training sample 5: element (1) is nan"));
}

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <filesystem>

#include "io/files.hpp"
#include "nn/fixtures.hpp"
#include "reion/nn/safetensors.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

namespace {

Network small_cnn(const AnyLayer& activation = Relu{}) {
  return {{1, 6, 6},
          {Conv2d{1, 2}, BatchNorm2d{2}, activation, Flatten{}, Dropout{0.2}, Linear{32, 1}}};
}

/// A run that uses every kind of state and randomness.
struct Job {
  TemporaryFolder folder;
  Tensor inputs = random_tensor({30, 1, 6, 6}, 1);
  Tensor targets = random_tensor({30, 1}, 2);
  Samples training{inputs.rows(0, 22), targets.rows(0, 22)};
  Model model{small_cnn()};
  TrainingOptions options{.epochs = 8,
                          .batch_size = 8,
                          .optimizer = AdamW{0.05},
                          .schedule = CosineSchedule{.epochs = 8},
                          .augmentation = {true, true, true},
                          .validation = Samples{inputs.rows(22, 8), targets.rows(22, 8)},
                          .checkpoint = folder / "run.safetensors"};

  /// From a fresh model, as in a new process.
  auto run(const Network& network = small_cnn()) {
    model = standardised_model(network, training);
    const auto history = train(model, training, options, Workspace(1));
    return std::pair{history, model.network.parameters()};
  }
};

}  // namespace

TEST_CASE("A run that is killed in any epoch resumes to the same bits") {
  for (const bool keep_best : {false, true}) {
    Job job;
    job.options.keep_best = keep_best;
    job.options.checkpoint_interval_seconds = 0;
    // A kill leaves the file as it is in the middle of an epoch.
    std::vector<std::string> remains;
    job.options.progress = [&](Index done, Index) {
      if (done < 3 || done % 3 != 2) return;
      std::filesystem::copy(job.options.checkpoint, remains.emplace_back(job.folder / join(done)));
    };
    const auto expected = job.run();
    REQUIRE(remains.size() == 7);
    for (Index left = 7; const std::string& path : remains) {
      Index batches = 0;
      job.options.progress = [&](Index, Index) { ++batches; };
      job.options.checkpoint = path;
      CHECK((job.run() == expected));
      CHECK(batches == 3 * left--);
    }
  }
}

TEST_CASE("Raising the epochs continues a run, and one out of patience stays stopped") {
  for (const Index patience : {0, 2}) {
    Job job;
    job.options.keep_best = true;
    job.options.patience = patience;
    // Against opposite targets the loss rises as the network learns, however a build rounds.
    Tensor opposite = job.targets;
    for (float& value : opposite) value = -value;
    job.options.validation = Samples{job.inputs.rows(0, 22), opposite.rows(0, 22)};
    const auto path = std::exchange(job.options.checkpoint, {});
    const auto expected = job.run();
    CHECK((expected.first.size() == 8) == (patience == 0));
    job.options.checkpoint = path;
    job.options.epochs = 2;
    job.run();
    job.options.epochs = 8;
    CHECK((job.run() == expected));
    CHECK((job.run() == expected));
    CHECK(job.folder.entries() == 1);
  }
}

TEST_CASE("A NaN loss keeps the last good epoch, in the model and in the checkpoint") {
  Job good;
  good.options.epochs = 3;
  const auto third = good.run();
  good.options.epochs = 8;

  Job job;
  Index calls = 0;
  job.options.loss = [&](ConstView outputs, ConstView targets, MutableView gradient) {
    return ++calls == 14 ? NAN : MeanSquaredError{}(outputs, targets, gradient);
  };
  CHECK_THROWS_WITH(job.run(), ContainsSubstring("loss is nan in batch 2 of epoch 4") &&
                                   ContainsSubstring("up to epoch 3"));
  CHECK((job.model.network.parameters() == third.second));
  CHECK((read_safetensors(job.options.checkpoint).tensors["last.5.bias"] ==
         third.second.back().values));
  CHECK((job.run() == good.run()));
}

TEST_CASE("The checkpoint of another run is refused by name") {
  Job job;
  job.run();
  const auto edit = [&](const auto& change) {
    TensorFile file = read_safetensors(job.options.checkpoint);
    change(file);
    write_safetensors(job.options.checkpoint, file);
  };
  Network network = small_cnn();
  const auto expect = [&](const char* message) {
    CHECK_THROWS_WITH(job.run(network), ContainsSubstring(message));
  };
  SECTION("network") {
    network = small_cnn(Tanh{});
    expect("network's layer 2 is (2, 4, 4) to (2, 4, 4) Relu");
  }
  SECTION("seed") {
    job.options.seed = 2;
    expect("seed is 1 and not 2");
  }
  SECTION("batch size") {
    job.options.batch_size = 4;
    expect("batch_size is 8 and not 4");
  }
  SECTION("data size") {
    job.training = {job.inputs, job.targets};
    expect("training samples is 22 and not 30");
  }
  SECTION("data") {
    job.inputs[0] = 5;
    expect("another input_scaling");
  }
  SECTION("optimizer") {
    job.options.optimizer = Sgd{};
    expect("state_size is 2 and not 1");
  }
  SECTION("fewer epochs") {
    job.options.epochs = 5;
    expect("already holds 8");
  }
  SECTION("version") {
    edit([](TensorFile& file) { file.metadata["reion_checkpoint_version"] = "2"; });
    expect("format version 2");
  }
  SECTION("other file") {
    edit([](TensorFile& file) { file.metadata.clear(); });
    expect("not a training checkpoint");
  }
  SECTION("history") {
    edit([](TensorFile& file) { file.tensors["history"][60] = NAN; });
    expect("damaged history");
  }
  SECTION("tensor") {
    edit([](TensorFile& file) { file.tensors.erase("best.0.bias"); });
    expect("lacks best.0.bias");
  }
  SECTION("truncated") {
    std::filesystem::resize_file(job.options.checkpoint, 100);
    expect("run.safetensors");
  }
}

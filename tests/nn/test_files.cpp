#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <limits>

#include "io/files.hpp"
#include "nn/fixtures.hpp"
#include "reion/core/input_file.hpp"
#include "reion/nn/model_files.hpp"

using namespace reion;
using namespace reion::nn;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

std::string with_header(const std::string& header, std::size_t data_bytes) {
  return bytes_of(std::vector<std::uint64_t>(1, header.size())) + header +
         std::string(data_bytes, '\0');
}

Model small_model(std::uint64_t seed) {
  Network network({2, 4, 5},
                  {{Conv2d{.in_channels = 2, .out_channels = 3, .kernel_size = {1, 3}}, "conv.0"},
                   {BatchNorm2d{.num_features = 3}, "norm"},
                   LeakyRelu{0.3F},
                   MaxPool2d{},
                   Flatten{},
                   Linear{.in_features = 6, .out_features = 2}},
                  seed);
  return standardised_model(std::move(network),
                            {random_tensor({5, 2, 4, 5}, seed), random_tensor({5, 2}, seed + 100)});
}

bool same(const Model& a, const Model& b) {
  const auto numbers = [](const Model& model) {
    return std::tie(model.network.parameters(), model.input_scaling.mean,
                    model.input_scaling.deviation, model.output_scaling.mean,
                    model.output_scaling.deviation);
  };
  return numbers(a) == numbers(b) && describe(a.network) == describe(b.network);
}

/// Cuts the bytes short, or flips one bit.
std::string damaged(std::string bytes, RandomStream& random) {
  const Index at = random.below(std::ssize(bytes));
  if (random.below(5) == 0) return bytes.substr(0, at);
  bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
  return bytes;
}

}  // namespace

TEST_CASE("every dtype that the safetensors package wrote is read") {
  const TensorFile file = read_safetensors(REION_TEST_DATA "/pytorch/dtypes.safetensors");
  REQUIRE(file.tensors.size() == 16);
  for (const auto& [name, tensor] : file.tensors) {
    CAPTURE(name);
    if (name.starts_with("signed/")) CHECK(tensor == Tensor({2, 3}, {0, -1, -2, -3, -100, -127}));
    if (name.starts_with("unsigned/")) CHECK(tensor == Tensor({2, 3}, {0, 1, 2, 3, 100, 127}));
  }
  CHECK(file.tensors.at("half") ==
        Tensor({5}, {0x1p-24F, 0x1p-14F, 1 + 0x1p-10F, 65504, -infinity}));
  CHECK(file.tensors.at("bool") == Tensor({2}, {1, 0}));
  CHECK(file.tensors.at("scalar") == Tensor(Extents{}, {7}));
  CHECK(file.tensors.at("empty").shape() == Extents{0, 3});
  CHECK(file.metadata.at("torch").starts_with("2."));
}

TEST_CASE("safetensors files round-trip, and have the format's bytes") {
  const TemporaryFolder folder;
  TensorFile file = read_safetensors(REION_TEST_DATA "/pytorch/dtypes.safetensors");
  file.tensors["long"] = random_tensor({3, 20'000}, 1);
  write_safetensors(folder / "a", file);
  CHECK(read_safetensors(folder / "a") == file);

  write_safetensors(folder / "a", {.tensors = {{"x", Tensor({1}, {0})}}});
  CHECK(read_file(folder / "a") ==
        with_header(R"({"x":{"data_offsets":[0,4],"dtype":"F32","shape":[1]}}  )", 4));
  CHECK_THROWS_WITH(write_safetensors(folder / "b", {.metadata = {{"a", "\xFF"}}}),
                    ContainsSubstring("UTF-8"));
  CHECK_THROWS_WITH(
      write_safetensors(folder / "b", {.metadata = {{"a", std::string(1 << 20, 'a')}}}),
      ContainsSubstring("1 MB"));
  CHECK(folder.entries() == 1);
}

TEST_CASE("a malformed safetensors file is refused by name") {
  const TemporaryFolder folder;
  const auto refused = [&](const std::string& bytes, const char* cause) {
    CHECK_THROWS_WITH(read_safetensors(folder.write("bad.safetensors", bytes)),
                      ContainsSubstring("bad.safetensors") && ContainsSubstring(cause));
  };
  const auto one = [](const char* type, const char* shape, const char* offsets, std::size_t bytes) {
    return with_header(join(R"({"x":{"dtype":")", type, R"(","shape":)", shape,
                            R"(,"data_offsets":)", offsets, "}}"),
                       bytes);
  };
  refused("", "too few");
  refused("PK\x03\x04 a pickled checkpoint", "another format");
  refused(with_header(std::string(2 << 20, ' '), 0), "1 MB");
  refused(with_header("[]", 0), "not a JSON object");
  refused(with_header(R"({"__metadata__":{"a":1}})", 0), "names to text");
  refused(with_header(R"({"x":3})", 0), "tensor x: it has no dtype");
  refused(one("C64", "[1]", "[0,8]", 8), "C64");
  refused(one("F32", "[-1]", "[0,4]", 4), "none negative");
  refused(one("F32", "[2]", "[0,4]", 4), "takes 8 bytes");
  refused(one("F32", "[1]", "[4,0]", 4), "a start and an end");
  refused(one("F32", "[1]", "[4,8]", 8), "starts at byte 4");
  refused(one("F32", "[1]", "[0,4]", 5), "after its last tensor");
  refused(one("F32", "[1000000000000]", "[0,4000000000000]", 4), "cut short");
  refused(one("F32", "[4294967296,4294967296]", "[0,0]", 0), "too large");
  refused(one("F32", "[1,1,1,1,1,1,1]", "[0,4]", 4), "at most 6 axes");
}

TEST_CASE("weights that do not fit are refused by name, and change nothing") {
  const TemporaryFolder folder;
  const std::string path = folder / "w.safetensors";
  const Network source = small_model(1).network;
  Network network = small_model(2).network;
  const auto refused = [&](const std::string& name, const Tensor& tensor, const char* cause) {
    TensorFile file = weights_of(source);
    file.tensors[name] = tensor;
    if (tensor.size() == 0) file.tensors.erase(name);
    write_safetensors(path, file);
    CHECK_THROWS_WITH(load_weights(network, path), ContainsSubstring(path) &&
                                                       ContainsSubstring(name) &&
                                                       ContainsSubstring(cause));
    CHECK(network.parameters() == small_model(2).network.parameters());
  };
  refused("5.bias", {}, "is missing");
  refused("6.bias", Tensor({2}), "no place");
  refused("5.weight", Tensor({6, 2}), "(6, 2), but its layer needs (2, 6)");
  refused("5.bias", Tensor({2}, {0, infinity}), "finite");
  refused("norm.running_var", Tensor({3}, {1, -1, 1}), "negative");

  save_weights(source, path);
  load_weights(network, path);
  CHECK(network.parameters() == source.parameters());
}

TEST_CASE("a saved model comes back bit for bit") {
  const TemporaryFolder folder;
  const Model model = small_model(1);
  const Json metadata = {{"labels", {"z_mid", "Δz"}}};
  save_model(folder / "a/b", model, metadata);
  for (const char* path : {"a/b", "a/b/", "a/b/model.json"}) {
    const SavedModel saved = load_model(folder / path);
    CHECK(same(saved.model, model));
    CHECK(saved.metadata == metadata);
  }
  Network network = read_network(read_json(folder / "a/b/model.json"), {2, 4, 5}, 9);
  load_weights(network, folder / "a/b/weights.safetensors");
  CHECK(network.parameters() == model.network.parameters());

  // Floats of every size, and one whose shortest decimal reads back as its neighbour via a double.
  Model wide{Network({2000}, {Tanh{}})};
  RandomStream random(3);
  for (float& mean : wide.input_scaling.mean) {
    mean = std::bit_cast<float>(static_cast<std::uint32_t>(random.below(0x7F800000)));
  }
  wide.input_scaling.deviation[0] = 7.038531e-26F;
  save_model(folder / "wide", wide);
  CHECK(same(load_model(folder / "wide").model, wide));
}

TEST_CASE("a save that stops leaves the older model or the new one") {
  const TemporaryFolder folder;
  const std::string path = folder / "";
  const Model older = small_model(1);
  Model newer = small_model(2);
  save_model(path, older, "older");
  const std::string older_description = read_file(folder / "model.json");

  with_full_disk(older_description.size() + 100, [&] { CHECK_THROWS(save_model(path, newer)); });
  newer.network.parameter("5.bias")[0] = infinity;
  CHECK_THROWS_WITH(save_model(path, newer), ContainsSubstring("5.bias"));
  newer = small_model(2);
  newer.output_scaling.mean.pop_back();
  CHECK_THROWS_WITH(save_model(path, newer), ContainsSubstring("output_scaling"));
  CHECK_THROWS_WITH(save_model(path, older, "\xFF"), ContainsSubstring("UTF-8"));
  CHECK(same(load_model(path).model, older));
  CHECK(folder.entries() == 2);

  // As after a kill between the two renames.
  save_model(path, small_model(2), "newer");
  folder.write("model.json", older_description);
  CHECK(same(load_model(path).model, small_model(2)));
  CHECK(load_model(path).metadata == "newer");
}

TEST_CASE("a model's description can be edited, and its weights replaced") {
  const TemporaryFolder folder;
  const std::string path = folder / "";
  Model model = small_model(1);
  save_model(path, model);
  const Json original = read_json(folder / "model.json");
  const auto edited = [&](const char* assignment) {
    Json json = original;
    set_value(json, assignment);
    return load_model(folder.write("model.json", json.dump()));
  };
  const auto refused = [&](const char* assignment, const char* cause) {
    CHECK_THROWS_WITH(edited(assignment),
                      ContainsSubstring("model.json") && ContainsSubstring(cause));
  };
  refused("format_version=2", "newer reion");
  refused("output_scalling=1", "did you mean \"output_scaling\"");
  refused("output_scaling.mean=[1]", "need 2 of each");
  refused("output_scaling.mean=[1,1e99]", "finite");
  refused("input_scaling.deviation=[1,0]", "zero");
  refused("input_shape=[3,4,5]", "layer conv.0: in_channels is 2");
  CHECK(edited("output_scaling.mean=[3,4]").model.output_scaling.mean == std::vector<float>{3, 4});

  model.network = small_model(2).network;
  save_weights(model.network, folder / "weights.safetensors");
  CHECK(same(edited("metadata=1").model, model));
  CHECK_THROWS_WITH(load_model(folder / "absent"), ContainsSubstring("absent"));
}

TEST_CASE("a damaged model is refused by name, or still valid") {
  const TemporaryFolder folder;
  const Model model = small_model(1);
  save_model(folder / "", model);
  RandomStream random(5);
  for (const std::string name : {"weights.safetensors", "model.json"}) {
    const std::string whole = read_file(folder / name);
    int refusals = 0;
    for (int trial = 0; trial < 600; ++trial) {
      CAPTURE(name, trial);
      folder.write(name, damaged(whole, random));
      try {
        const Model loaded = load_model(folder / "").model;
        // A changed digit in model.json is an edit like any other.
        CHECK(loaded.network.parameters() == model.network.parameters());
        if (name != "model.json") CHECK(same(loaded, model));
      } catch (const std::invalid_argument& error) {
        CHECK_THAT(error.what(), ContainsSubstring(folder / ""));
        ++refusals;
      }
    }
    CHECK(refusals > 400);
    folder.write(name, whole);
  }
}

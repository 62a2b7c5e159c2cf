#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "nn/fixtures.hpp"
#include "reion/nn/architecture.hpp"

using namespace reion;
using namespace reion::nn;
using Catch::Matchers::ContainsSubstring;

namespace {

Json layers(const std::string& entries) { return Json::parse("{\"layers\": [" + entries + "]}"); }

struct Wave : test::Sine {
  float phase = 0;
  Json notes;
};

}  // namespace

TEST_CASE("an architecture takes sizes from the shapes, and defaults from PyTorch") {
  const Json given = layers(R"(
    {"type": "Conv2d", "name": "conv.0", "out_channels": 4, "kernel_size": [3, 5], "dilation": 2,
     "padding": "same", "groups": 1, "padding_mode": "zeros"},
    {"type": "BatchNorm2d", "track_running_stats": true},
    {"type": "MaxPool2d", "kernel_size": 2, "stride": null, "dilation": 1, "return_indices": false},
    {"type": "Flatten", "start_dim": 1, "end_dim": -1},
    {"type": "Dropout", "inplace": true}, {"type": "Linear"}, {"type": "LeakyReLU"})");
  const Network network = read_network(given, {3, 6, 8}, 1, LayerKinds::built_in(), 5);
  CHECK(describe(network) == layers(R"(
    {"type": "Conv2d", "name": "conv.0", "in_channels": 3, "out_channels": 4, "kernel_size": [3, 5],
     "dilation": 2, "padding": [2, 4], "stride": 1, "bias": true},
    {"type": "BatchNorm2d", "name": "1", "num_features": 4, "eps": 1e-5, "momentum": 0.1,
     "affine": true},
    {"type": "MaxPool2d", "name": "2", "kernel_size": 2, "padding": 0, "ceil_mode": false},
    {"type": "Flatten", "name": "3"}, {"type": "Dropout", "name": "4", "p": 0.5},
    {"type": "Linear", "name": "5", "in_features": 48, "out_features": 5, "bias": true},
    {"type": "LeakyReLU", "name": "6", "negative_slope": 0.01})"));
  CHECK(read_network(describe(network), {3, 6, 8}).parameters() == network.parameters());
  CHECK(read_network(describe(network), {3, 6, 8}, 2).parameters() != network.parameters());
}

TEST_CASE("describing a network keeps every argument that was given") {
  const std::map<std::string, Extents> cases{
      {"pools", {2, 15, 12}}, {"adaptive", {1, 11, 14}}, {"kernels", {3, 13, 10}}};
  for (const auto& [name, shape] : cases) {
    const Json given = read_json(REION_TEST_DATA "/pytorch/" + name + ".json");
    const Json written = describe(read_network(given, shape));
    for (std::size_t i = 0; i < given["layers"].size(); ++i) {
      for (const auto& [key, value] : given["layers"][i].items()) {
        if (key != "padding" || !value.is_string()) CHECK(written["layers"][i].at(key) == value);
      }
    }
  }
}

TEST_CASE("a layer that is wrong is refused with its name and the cause") {
  const auto refused = [](const std::string& rest, const char* cause) {
    const Json given = layers(R"({"type": "ReLU"}, {"name": "it", "type": )" + rest + "}");
    CHECK_THROWS_WITH(read_network(given, {3, 6, 8}),
                      ContainsSubstring("layer it: ") && ContainsSubstring(cause));
  };
  const std::string conv = R"("Conv2d", "out_channels": 2, "kernel_size": )";
  refused("null", "needs a \"type\"");
  refused(R"("Conv3d")", "did you mean \"Conv2d\"");
  refused(R"("Linear", "out_feature": 2)", "did you mean \"out_features\"");
  refused(R"("Linear")", "out_features is missing");
  refused(R"("Linear", "out_features": 2.5)", "whole number");
  refused(R"("Linear", "out_features": 9223372036854775807)", "2^31");
  refused(R"("Linear", "out_features": 2, "in_features": 7)", "in_features is 7");
  refused(conv + "[1, 2, 3]", "one number or a pair");
  refused(conv + "[1, null]", "kernel_size holds a null");
  refused(conv + R"(3, "groups": 3)", "groups is 3, but only 1");
  refused(conv + R"(3, "padding_mode": "circular")", "padding_mode");
  refused(conv + R"(3, "padding": "full")", "\"same\" or \"valid\"");
  refused(conv + R"(3, "padding": "same", "stride": 2)", "stride of 1");
  refused(conv + R"(2, "padding": "same")", "one side");
  refused(R"("BatchNorm2d", "momentum": null)", "momentum");
  refused(R"("BatchNorm2d", "track_running_stats": false)", "track_running_stats");
  refused(R"("MaxPool2d", "kernel_size": 2, "dilation": 2)", "dilation");
  refused(R"("AvgPool2d", "kernel_size": 2, "divisor_override": 1)", "divisor_override");
  refused(R"("Flatten", "start_dim": 2)", "start_dim");
  refused(R"("ELU", "alpha": 1e99)", "alpha");

  CHECK_THROWS_WITH(read_network(layers("3"), {1}), ContainsSubstring("layer 0"));
  CHECK_THROWS_WITH(read_network(layers(""), {1}), ContainsSubstring("at least one layer"));
  CHECK_THROWS_WITH(read_network(Json::array(), {1}), ContainsSubstring("\"layers\""));
  CHECK_THROWS_WITH(read_network(layers(R"({"type": "Linear"}, {"type": "Linear"})"), {1}, 1,
                                 LayerKinds::built_in(), 2),
                    ContainsSubstring("layer 0: out_features is missing"));
}

TEST_CASE("a user's layer gets a name and arguments in JSON") {
  LayerKinds kinds = LayerKinds::built_in();
  kinds.add<Wave>("Wave", [](Wave& layer, Arguments& arguments) {
    arguments.required("phase", layer.phase);
    arguments.optional("notes", layer.notes);
  });
  const Json given = layers(R"({"type": "Wave", "name": "w", "phase": 0.1, "notes": [-1, "a"]})");
  const Network network = read_network(given, {2}, 1, kinds);
  CHECK(network.stages()[0].layer.as<Wave>()->phase == 0.1F);
  CHECK(weights_of(network).tensors.contains("w.frequency"));
  CHECK(describe(network, kinds) == given);

  CHECK_THROWS_WITH(describe(network), ContainsSubstring("layer w: its type has no name"));
  CHECK_THROWS_WITH(read_network(given, {2}), ContainsSubstring("\"Wave\""));
  CHECK_THROWS_WITH(kinds.add<Wave>("Other"), ContainsSubstring("already there as Wave"));
  CHECK_THROWS_WITH(kinds.add<test::Sine>("relu"), ContainsSubstring("already there as ReLU"));
}

#include <memory>
#include <thread>

#include "reion/c/reion.h"
#include "reion/pipeline/simulate.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/fields.hpp"

#if REION_WITH_LEARNING
#include "io/files.hpp"
#include "reion/nn/nn.hpp"
#endif

using namespace reion;
using namespace reion::test;

namespace {

const std::string setting = R"({"box": {"cells": [10, 12, 15], "length_mpc": [40, 48, 60]},
                                "seed": 3, "redshift": 7.5, "model": )";

auto context_for(const std::string& model) {
  reion_context* context = nullptr;
  REQUIRE(reion_create((setting + model + '}').c_str(), 2, &context) == REION_OK);
  return std::unique_ptr<reion_context, decltype(&reion_destroy)>(context, reion_destroy);
}

reion_field field_for(Field<float>& cells) { return reion_float_field(cells.data(), 10, 12, 15); }
reion_field field_for(Field<double>& cells) { return reion_double_field(cells.data(), 10, 12, 15); }

void check_refusal(reion_status status, const std::string& cause) {
  CHECK(status == REION_BAD_INPUT);
  CHECK_THAT(reion_last_error(), ContainsSubstring(cause));
}

}  // namespace

TEMPLATE_TEST_CASE("C gives the bits of C++", "", float, double) {
  const std::string model = GENERATE("{}", R"({"kind": "radiative_transfer"})");
  const Configuration configuration(Json::parse(setting + model + '}'));
  const Box& box = configuration.box;
  Workspace workspace(1);
  const auto expected = std::get<0>(simulate<TestType>(configuration, workspace));

  const auto context = context_for(model);
  auto density = make_field<TestType>(box.cells);
  auto result = density;
  const reion_field in = field_for(density);
  const reion_field out = field_for(result);
  double mean = 0;
  REQUIRE(reion_density(context.get(), 7.5, &in) == REION_OK);
  REQUIRE(reion_ionize(context.get(), 7.5, &in, &out, &mean) == REION_OK);
  CHECK(result == expected.neutral_fraction);
  CHECK(mean == expected.mean_x_hi);

  std::vector<double> values(5);
  REQUIRE(reion_bubble_sizes(context.get(), &out, 1000, 5, nullptr, values.data(), &mean) == 0);
  const Region ionized(result, box, {.side = Side::at_or_below}, workspace);
  CHECK(values == mean_free_path(ionized, {.rays = 1000, .seed = 3, .bins = 5}, workspace).r_dp_dr);

  REQUIRE(reion_brightness(context.get(), 7.5, &in, &out, &out) == REION_OK);
  CHECK(result == expected.brightness_mk);
  const WavenumberBins bins{{0.1, 0.2, 0.3, 0.4, 0.6, 1}};
  REQUIRE(reion_power_spectrum(context.get(), &out, 5, bins.edges_per_mpc.data(), nullptr,
                               values.data(), nullptr) == REION_OK);
  CHECK(values == power_spectrum(result, box, bins, workspace).delta2);
}

TEST_CASE("C gets a status and a cause for bad input, and can go on") {
  reion_context* none = nullptr;
  check_refusal(reion_create(R"({"sed": 1})", 0, &none), "seed");
  check_refusal(reion_create(nullptr, 0, &none), "NULL");
  CHECK(none == nullptr);

  const auto context = context_for(R"({"kind": "zreion"})");
  auto density = white_noise<float>({10, 12, 15}, 1, 0.1);
  auto x_hi = density;
  const reion_field in = field_for(density);
  const reion_field out = field_for(x_hi);
  double before = 0;
  REQUIRE(reion_ionize(context.get(), 8, &in, &out, &before) == REION_OK);

  reion_field wrong = out;
  wrong.type = REION_DOUBLE;
  check_refusal(reion_ionize(context.get(), 8, &in, &wrong, nullptr), "another type");
  wrong = reion_float_field(x_hi.data(), 15, 12, 10);
  check_refusal(reion_ionize(context.get(), 8, &in, &wrong, nullptr), "15x12x10");
  check_refusal(reion_ionize(nullptr, 8, &in, &out, nullptr), "context");
  check_refusal(reion_ionize(context.get(), 8, &in, nullptr, nullptr), "NULL");
  check_refusal(reion_ionize(context.get(), 8, &in, &in, nullptr), "overwrite");
  check_refusal(reion_ionize(context.get(), -1, &in, &out, nullptr), "redshift");
  check_refusal(reion_brightness(context.get(), 8, &in, &in, &out), "neutral fraction");
  check_refusal(reion_power_spectrum(context.get(), &in, 0, nullptr, nullptr, nullptr, nullptr),
                "bins");
  const std::array halo{1e11, 20.0, 20.0, 20.0};
  REQUIRE(reion_set_halos(context.get(), 1, halo.data()) == REION_OK);
  check_refusal(reion_ionize(context.get(), 8, &in, &out, nullptr), "halos");
  REQUIRE(reion_set_halos(context.get(), -1, nullptr) == REION_OK);

  std::string elsewhere = "unread";
  std::thread([&] { elsewhere = reion_last_error(); }).join();
  CHECK(elsewhere.empty());
  double after = 0;
  REQUIRE(reion_ionize(context.get(), 8, &in, &out, &after) == REION_OK);
  CHECK(after == before);
}

#if REION_WITH_LEARNING
TEST_CASE("C predicts as C++ does") {
  const TemporaryFolder folder;
  const nn::Model model{nn::mlp({3, 8, 2})};
  nn::save_model(folder / "model", model);
  const nn::Tensor inputs({2, 3}, {1, 2, 3, -1, 0, 0.5});
  const Workspace workspace(1);

  reion_network* network = nullptr;
  check_refusal(reion_network_load((folder / "absent").c_str(), 1, &network), "absent");
  REQUIRE(reion_network_load((folder / "model").c_str(), 1, &network) == REION_OK);
  nn::Tensor outputs({2, reion_network_outputs(network)});
  CHECK(reion_predict(network, inputs.data(), 2, inputs.shape().begin(), outputs.data()) == 0);
  CHECK(outputs == nn::Predictor(model, workspace).predict(inputs));
  check_refusal(reion_predict(network, inputs.data(), 2, outputs.shape().begin(), outputs.data()),
                "shape");
  reion_network_destroy(network);
}
#endif

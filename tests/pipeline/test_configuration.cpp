#include "io/files.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/pipeline/simulate.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

Configuration configuration_of(std::string_view text) {
  return Configuration(parse_json(text, "the text"));
}

Coeval<float> coeval_of(Json json, const Registry& registry = Registry::built_in()) {
  json["box"] = {{"cells", {12, 9, 10}}, {"length_mpc", 40}};
  Workspace workspace(1);
  return std::get<0>(simulate<float>(Configuration(json, registry), workspace));
}

struct Uniform {
  double x_hi = 0.5;

  void ionize(Snapshot<float>& /*snapshot*/, View<float> field) const {
    std::fill_n(field.data(), field.size(), static_cast<float>(x_hi));
  }
};

}  // namespace

TEST_CASE("Every key reaches its parameter, and the resolved configuration repeats the run") {
  const auto [text, model] = GENERATE(
      std::pair<const char*, AnyModel<float>>{
          R"({"flagging": "Full-Sphere", "filter": "top_hat", "max_radius_mpc": 9, "sources": {"f_star10": 0.04,
              "alpha_star": 0.4, "f_esc10": 0.12, "alpha_esc": -0.3, "m_turn_msun": 4e8}})",
          ExcursionSet<>{
              {0.04, 0.4, 0.12, -0.3, 4e8}, Flagging::full_sphere, Smoothing::top_hat, 9}},
      std::pair<const char*, AnyModel<float>>{
          R"({"sources": {"kind": "constant", "zeta": 20, "t_vir_min_k": 3e4}})",
          ExcursionSet<ConstantZeta>{{20, 3e4}}},
      std::pair<const char*, AnyModel<float>>{
          R"({"kind": "zreion", "z_mean": 9, "alpha": -0.1, "k0_h_per_mpc": 0.5, "b0": 0.7, "smoothing_mpc_per_h": 2,
              "deconvolve_cic": false})",
          Zreion{9, -0.1, 0.5, 0.7, 2, false}});
  Json json =
      R"({"cosmology": {"h": 0.7, "omega_m": 0.28, "omega_b": 0.045, "sigma_8": 0.85, "n_s": 0.95}, "seed": 18446744073709551615,
                  "redshift": 8.5, "density": {"order": 1, "refinement": 2}, "redshift_space": "cell_moving"})"_json;
  json["model"] = Json::parse(text);
  const Coeval<float> found = coeval_of(json);

  Workspace workspace(1);
  const InitialConditions<float> initial(Cosmology({0.7, 0.28, 0.045, 0.85, 0.95}), found.box,
                                         ~0ULL, workspace, {1, 2});
  const auto expected =
      simulate_coeval(model, initial, {8.5, RedshiftSpace::cell_moving}, workspace);
  CHECK(difference(found.brightness_mk, expected.brightness_mk).max == 0);
  CHECK(difference(coeval_of(Configuration(json).resolved).brightness_mk, expected.brightness_mk)
            .max == 0);
}

TEST_CASE("A bad configuration gets a message that names the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {R"({"boxx": {}})", R"(unknown key "boxx"; did you mean "box"?)"},
      {R"({"box": {"length": 5}})", R"(did you mean "length_mpc"?)"},
      {R"({"model": {"sources": {"zeta": 5}}})", R"(unknown key "model.sources.zeta")"},
      {R"({"model": {"kind": "zrion"}})", R"(did you mean "zreion"?)"},
      {R"({"model": "zreion"})", "model is \"zreion\", but must be an object"},
      {R"({"box": {"cells": 10.5}})", "box.cells is 10.5, but must be a whole number"},
      {R"({"box": {"cells": [8, 8]}})", "one number or three"},
      {R"({"density": {"order": 4294967297}})", "density.order is 4294967297"},
      {R"({"seed": -1})", "seed is -1"},
      {R"({"redshift": "8"})", "must be a number"},
      {R"({"redshift": -2})", "redshift is -2"},
      {R"({"redshift": 8, "lightcone": {}})", "only one"},
      {R"({"seed": 1, "seed": 2})", "\"seed\" twice"},
      {R"({"redshift": NaN})", "line 1, column 14"},
      {R"({"model": {"max_radius_mpc": 0}})", "max_radius_mpc is 0"},
      {R"({"model": {"sources": {"m_turn_msun": 8.7}}})", "m_turn_msun is 8.7"},
      {R"({"cosmology": {"power_table": {"file": "a.txt"}}})", "units"},
      {"[1]", "must be an object"},
      {std::string(100000, '['), "nested more than 64"},
  }));
  CHECK_THROWS_WITH(configuration_of(text), ContainsSubstring(cause));
}

TEST_CASE("Comments, a byte-order mark and whole numbers written as decimals are read") {
  CHECK(configuration_of("\xEF\xBB\xBF// a box\r\n{\"box\": {\"cells\": 1.6e1 /* a side */}}")
            .box.cells == Shape{16, 16, 16});
}

TEST_CASE("Overrides make sections, take bare words as text, and swap redshift for lightcone") {
  Json json = R"({"lightcone": {"z_min": 7}})"_json;
  for (const char* assignment : {"model.kind=zreion", "box.cells=[4,5,6]", "redshift=9"})
    override_configuration(json, assignment);
  CHECK(json ==
        R"({"model": {"kind": "zreion"}, "box": {"cells": [4, 5, 6]}, "redshift": 9})"_json);
  override_configuration(json, "lightcone.z_max=12");
  CHECK_FALSE(json.contains("redshift"));
  CHECK_THROWS_WITH(override_configuration(json, "model.kind.x=1"),
                    ContainsSubstring("not a section"));
  CHECK_THROWS_WITH(override_configuration(json, "seed"), ContainsSubstring("dotted.key=value"));
}

TEST_CASE("A power table may be in h units, and in either order") {
  const Cosmology built_in;
  const double h = built_in.parameters().h;
  std::string text = "k [h/Mpc], P\n";
  for (const double k : {10.0, 1.0, 0.1, 0.01})
    text += join(k, ", ", 2 * built_in.linear_power_mpc3(k * h) * h * h * h, '\n');
  const TemporaryFolder folder;
  const Json table{{"file", folder.write("power.csv", text)}, {"units", "mpc_per_h"}};
  const Configuration configuration(Json{{"cosmology", {{"power_table", table}}}});
  CHECK_THAT(configuration.cosmology.linear_power_mpc3(0.3),
             WithinRel(2 * built_in.linear_power_mpc3(0.3), 1e-5));
}

TEST_CASE("A user's model enters by the registry") {
  Registry registry = Registry::built_in();
  const auto read = [](Section& section, const Registry&) {
    Uniform model;
    section.read("x_hi", model.x_hi);
    return model;
  };
  registry.models.add("uniform", read);
  const Json json = R"({"model": {"kind": "uniform", "x_hi": 0.25}})"_json;
  CHECK(coeval_of(json, registry).mean_x_hi == 0.25);
  CHECK_THROWS_WITH(Configuration(json, registry).model.in_precision<double>(),
                    ContainsSubstring("double"));
  CHECK_THROWS_WITH(registry.models.add("uniform", read), ContainsSubstring("already"));
}

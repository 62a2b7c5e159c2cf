#pragma once

#include <map>
#include <string>

#include "reion/pipeline/simulate.hpp"
#include "support/fields.hpp"

namespace reion::test {

/// A model, and the widest priors in use for it, by dotted key.
struct ModelCase {
  const char* model;
  std::map<std::string, std::array<double, 2>> priors;

  [[nodiscard]] Json configuration(const Box& box) const {
    return {{"model", Json::parse(model)},
            {"box", {{"cells", box.cells}, {"length_mpc", box.length_mpc}}}};
  }
};

inline std::vector<ModelCase> model_cases() {
  const decltype(ModelCase::priors) galaxies{{"model.sources.f_star10", {0.001, 1}},
                                             {"model.sources.alpha_star", {-0.5, 1}},
                                             {"model.sources.f_esc10", {0.001, 1}},
                                             {"model.sources.alpha_esc", {-1, 0.5}},
                                             {"model.sources.m_turn_msun", {1e8, 1e10}}};
  const decltype(galaxies) constant{{"model.sources.zeta", {10, 250}},
                                    {"model.sources.t_vir_min_k", {1e4, 1e6}}};
  const decltype(galaxies) stellar{{"model.sources.zeta", {0.01, 100}},
                                   {"model.sources.m_min_msun", {1e9, 1e11}}};
  return {
      {"{}", galaxies},
      {R"({"flagging": "full_sphere"})", galaxies},
      {R"({"filter": "top_hat", "sources": {"kind": "constant"}})", constant},
      {R"({"sources": {"kind": "stellar"}})", stellar},
      {R"({"kind": "zreion"})",
       {{"model.z_mean", {7, 13}}, {"model.alpha", {-0.5, 0.5}}, {"model.k0_h_per_mpc", {0.1, 1}}}},
      {R"({"kind": "radiative_transfer", "sources": {"kind": "power_law"}})",
       {{"model.sources.photons_per_s_at_1e10_msun", {3e51, 3e53}},
        {"model.sources.alpha", {-2, 2}},
        {"model.sources.m_min_msun", {1e8, 1e10}}}},
      {R"({"kind": "radiative_transfer", "sources": {"kind": "stellar"}})", stellar},
      {R"({"kind": "radiative_transfer", "sources": {"kind": "constant"}})", constant}};
}

inline Field<float> brightness_of(const Json& json, Workspace& workspace) {
  return std::visit([](const auto& product) { return product.brightness_mk; },
                    simulate<float>(Configuration(json), workspace));
}

}  // namespace reion::test

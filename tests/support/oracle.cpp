#include "support/oracle.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <fstream>

#include "reion/ionization/excursion_set.hpp"
#include "reion/sources/constant_zeta.hpp"

namespace reion::test {
namespace {

Oracle open(const std::filesystem::path& folder) {
  return {.folder = folder, .cases = Json::parse(std::ifstream(folder / "cases.json"))};
}

}  // namespace

Oracle Oracle::bundled(const std::string& peer) {
  return open(std::filesystem::path(REION_TEST_DATA) / peer);
}

Oracle Oracle::reference(const std::string& peer) {
  const char* root = std::getenv("REION_REFERENCE_DIR");
  if (root == nullptr) SKIP("REION_REFERENCE_DIR is not set");
  return open(std::filesystem::path(root) / peer);
}

Oracle Oracle::each(const std::string& peer) {
  return GENERATE(true, false) ? bundled(peer) : reference(peer);
}

Cosmology cosmology_of(const Json& entry) {
  const Json& c = entry.at("cosmology");
  return Cosmology({.h = c["h"],
                    .omega_m = c["omega_m"],
                    .omega_b = c["omega_b"],
                    .sigma_8 = c["sigma_8"],
                    .n_s = c["n_s"]});
}

Box box_of(const Json& entry) { return Box::cube(entry.at("cells"), entry.at("box_mpc")); }

MassDependentZeta park_sources(const std::array<double, 5>& peer) {
  return {.f_star10 = std::pow(10, peer[0]),
          .alpha_star = peer[1],
          .f_esc10 = std::pow(10, peer[2]),
          .alpha_esc = peer[3],
          .m_turn_msun = std::pow(10, peer[4])};
}

template <Real T>
AnyModel<T> model_of(const Json& entry) {
  const auto with = [&]<class Sources>(const Sources& sources) {
    return ExcursionSet<Sources>{
        .sources = sources,
        .flagging = entry["model"] == "FS" ? Flagging::full_sphere : Flagging::central_voxel,
        .filter = entry["filter"] == "tophat" ? Smoothing::top_hat : Smoothing::sharp_k,
        .max_radius_mpc = entry["r_max_mpc"]};
  };
  const Json& a = entry.at("astro");
  if (entry["model"] == "MI") {
    return with(ConstantZeta{.efficiency = a["HII_EFF_FACTOR"],
                             .t_vir_min_k = std::pow(10, a["ION_Tvir_MIN"].get<double>())});
  }
  return with(
      park_sources({a["F_STAR10"], a["ALPHA_STAR"], a["F_ESC10"], a["ALPHA_ESC"], a["M_TURN"]}));
}

template AnyModel<float> model_of(const Json&);
template AnyModel<double> model_of(const Json&);

}  // namespace reion::test

#include "reion/pipeline/registry.hpp"

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/sources/constant_zeta.hpp"

namespace reion {
namespace {

MassDependentZeta read_mass_dependent(Section& section) {
  MassDependentZeta sources;
  section.read("f_star10", sources.f_star10);
  section.read("alpha_star", sources.alpha_star);
  section.read("f_esc10", sources.f_esc10);
  section.read("alpha_esc", sources.alpha_esc);
  section.read("m_turn_msun", sources.m_turn_msun);
  return sources;
}

ConstantZeta read_constant(Section& section) {
  ConstantZeta sources;
  section.read("zeta", sources.efficiency);
  section.read("t_vir_min_k", sources.t_vir_min_k);
  return sources;
}

ExcursionSet<AnySources> read_excursion_set(Section& section, const Registry& registry) {
  ExcursionSet<AnySources> model{
      .sources = registry.sources.read(section, "sources"),
      .flagging = section.choose<Flagging>("flagging", {{"central_voxel", Flagging::central_voxel},
                                                        {"full_sphere", Flagging::full_sphere}}),
      .filter = section.choose<Smoothing>(
          "filter", {{"sharp_k", Smoothing::sharp_k}, {"top_hat", Smoothing::top_hat}})};
  section.read("max_radius_mpc", model.max_radius_mpc);
  return model;
}

Zreion read_zreion(Section& section, const Registry& /*registry*/) {
  Zreion model;
  section.read("z_mean", model.z_mean);
  section.read("alpha", model.alpha);
  section.read("k0_h_per_mpc", model.k0_h_per_mpc);
  section.read("b0", model.b0);
  section.read("smoothing_mpc_per_h", model.smoothing_mpc_per_h);
  section.read("deconvolve_cic", model.deconvolve_cic);
  return model;
}

}  // namespace

Registry Registry::built_in() {
  Registry registry;
  registry.models.add("excursion_set", read_excursion_set);
  registry.models.add("zreion", read_zreion);
  registry.sources.add("mass_dependent", read_mass_dependent);
  registry.sources.add("constant", read_constant);
  return registry;
}

}  // namespace reion

#include "reion/pipeline/registry.hpp"

#include "pipeline/spectrum.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/radiative_transfer.hpp"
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

AnyHaloLaw applied(Section& section, AnyHaloLaw law) {
  section.read("per_cell", law.per_cell);
  return law;
}

AnyHaloLaw read_power_law(Section& section) {
  PowerLawHalos law;
  section.read("photons_per_s_at_1e10_msun", law.photons_per_s_at_1e10_msun);
  section.read("alpha", law.alpha);
  section.read("m_min_msun", law.m_min_msun);
  return applied(section, law);
}

AnyHaloLaw read_stellar(Section& section) {
  StellarHalos law;
  section.read("zeta", law.zeta);
  section.read("m_min_msun", law.m_min_msun);
  section.read("f_star", law.f_star);
  return applied(section, law);
}

template <class Excursion>
Excursion with_ladder(Section& section, Excursion model) {
  model.flagging = section.choose<Flagging>("flagging", {{"central_voxel", Flagging::central_voxel},
                                                         {"full_sphere", Flagging::full_sphere}});
  model.filter = static_cast<Smoothing>(
      section.choose("filter", {"sharp_k", "top_hat"}, static_cast<std::size_t>(model.filter)));
  section.read("max_radius_mpc", model.max_radius_mpc);
  return model;
}

Model read_excursion_set(Section& section, const Registry& registry) {
  const Emitters sources = registry.sources.read(section, "sources", "mass_dependent");
  if (const auto* collapsed = std::get_if<AnySources>(&sources)) {
    return with_ladder(section, ExcursionSet<AnySources>{.sources = *collapsed});
  }
  HaloExcursionSet model{.sources = std::get<AnyHaloLaw>(sources)};
  section.read("age_myr", model.age_myr);
  return with_ladder(section, model);
}

RadiativeTransfer read_radiative_transfer(Section& section, const Registry& registry) {
  RadiativeTransfer model{.sources = registry.sources.read(section, "sources", "power_law")};
  Transport& transport = model.transport;
  section.read("age_myr", model.age_myr);
  section.read("recombinations", transport.recombinations);
  section.read("clumping", transport.clumping);
  transport.spectrum = read_spectrum(section, "spectrum");
  transport.assembly = section.choose<Assembly>(
      "assembly", {{"merged", Assembly::merged}, {"source_by_source", Assembly::source_by_source}});
  if (section.has("ionized_fraction")) {
    section.read("ionized_fraction", model.ionized_fraction.emplace());
    section.read("tolerance", model.tolerance);
  }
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
  registry.models.add("radiative_transfer", read_radiative_transfer);
  registry.sources.add("mass_dependent", read_mass_dependent);
  registry.sources.add("constant", read_constant);
  registry.sources.add("power_law", read_power_law);
  registry.sources.add("stellar", read_stellar);
  return registry;
}

}  // namespace reion

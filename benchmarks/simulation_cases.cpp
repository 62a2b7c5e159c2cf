#include "cases.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/ionization/radiative_transfer.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/sources/constant_zeta.hpp"

namespace reion::bench {
namespace {

Setup lightcone(const AnyModel<float>& model, Index cells) {
  return [=](Workspace& workspace) -> Work {
    return [=, &workspace] {
      const InitialConditions<float> initial(Cosmology{}, box_of(cells), 1, workspace);
      std::ignore = simulate_lightcone(model, initial, {}, workspace);
    };
  };
}

/// Times `work(snapshot, output)` on a given density, its Fourier transform included.
Setup on_density(const std::function<void(Snapshot<float>&, View<float>)>& work) {
  return [=](Workspace& workspace) -> Work {
    const Box box = box_of(256);
    return [=, &workspace, density = new_density(box, workspace),
            output = make_field<float>(box.cells)]() mutable {
      Snapshot snapshot(Cosmology{}, box, redshift, density, workspace);
      work(snapshot, output);
    };
  };
}

}  // namespace

void add_simulation_cases(Cases& all) {
  const std::vector<std::pair<std::string, AnyModel<float>>> models{
      {"cv", ExcursionSet<>{}},
      {"mi", ExcursionSet<ConstantZeta>{}},
      {"fs", ExcursionSet<>{.flagging = Flagging::full_sphere}}};
  for (const Index cells : {256, 160, 64}) {
    for (const auto& [name, model] : models) {
      all.emplace_back(join("lightcone_", name, cells == 256 ? "" : join("_", cells)),
                       lightcone(model, cells));
    }
  }
  all.emplace_back("lightcone_cv_top_hat",
                   lightcone(ExcursionSet<>{.filter = Smoothing::top_hat}, 256));
  for (const Index cells : {256, 64}) {
    all.emplace_back(join("lightcone_rt", cells == 256 ? "" : "_64"),
                     lightcone(RadiativeTransfer{.sources = StellarHalos{.zeta = 0.2}}, cells));
  }
  all.emplace_back("lightcone_zreion", lightcone(Zreion{}, 256));
  for (const auto& [name, model] : models) {
    all.emplace_back("ionize_" + name, on_density([model](auto& snapshot, auto output) {
                       ionize(model, snapshot, output);
                     }));
  }
  all.emplace_back("initial_conditions", [](Workspace& workspace) -> Work {
    return [&] { new_density(box_of(256), workspace); };
  });
  all.emplace_back("zreion", on_density([](auto& snapshot, auto output) {
                     Zreion{}.reionization_redshift(snapshot, output);
                   }));
}

}  // namespace reion::bench

#include "reion/pipeline/simulate.hpp"

namespace reion {

template <Real T>
double simulation_bytes(const Configuration& configuration) {
  const Configuration& c = configuration;
  const AnyModel<T>& model = c.model.in_precision<T>();
  const double products = c.lightcone ? lightcone_bytes<T>(model, c.cosmology, c.box, *c.lightcone)
                                      : coeval_bytes<T>(model, c.box);
  return InitialConditions<T>::stored_bytes(c.box, c.density) +
         std::max(InitialConditions<T>::scratch_bytes(c.box, c.density), products);
}

template <Real T>
Simulation<T> simulate(const Configuration& configuration, Workspace& workspace,
                       std::optional<ViewOf<const T>> linear_field) {
  using Initial = InitialConditions<T>;
  const Configuration& c = configuration;
  require(c.linear_field.empty() || linear_field, "density.linear_field is ", c.linear_field,
          ", but that field was not passed in");
  const AnyModel<T>& model = c.model.in_precision<T>();
  workspace.require_memory("a box of " + to_string(c.box.cells) + " cells", simulation_bytes<T>(c));

  const Initial initial =
      linear_field ? Initial(c.cosmology, c.box, *linear_field, workspace, c.density, c.seed)
                   : Initial(c.cosmology, c.box, c.seed, workspace, c.density);
  // A fine grid's scratch memory is too large for anything that follows.
  if (c.density.refinement > 1) workspace.trim();
  if (c.lightcone) return simulate_lightcone(model, initial, *c.lightcone, workspace);
  return simulate_coeval(model, initial, c.coeval_options(), workspace);
}

template double simulation_bytes<float>(const Configuration&);
template double simulation_bytes<double>(const Configuration&);
template Simulation<float> simulate(const Configuration&, Workspace&,
                                    std::optional<ViewOf<const float>>);
template Simulation<double> simulate(const Configuration&, Workspace&,
                                     std::optional<ViewOf<const double>>);

}  // namespace reion

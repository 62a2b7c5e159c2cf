#include "reion/signal/coeval.hpp"

#include "reion/density/perturb.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"

namespace reion {

template <Real T>
Coeval<T> simulate_coeval(const ModelOf<T>& model, const InitialConditions<T>& initial,
                          const CoevalOptions& options, Workspace& workspace) {
  const Box& box = initial.box();
  require_redshift("redshift", options.redshift);
  require_memory("a box of " + to_string(box.cells) + " cells",
                 InitialConditions<T>::stored_bytes(box, initial.options()) + coeval_bytes<T>(box));
  Coeval<T> coeval{.box = box,
                   .redshift = options.redshift,
                   .density = make_field<T>(box.cells),
                   .neutral_fraction = make_field<T>(box.cells),
                   .brightness_mk = make_field<T>(box.cells)};
  const auto snapshot_at = [&](double z) {
    perturb(initial, z, coeval.density, workspace);
    return Snapshot<T>(initial.cosmology(), box, z, coeval.density, workspace);
  };

  if (model.reionization_redshift) {
    Snapshot<T> seed = snapshot_at(model.density_redshift);
    Field<T>& z_re = coeval.reionization_redshift.emplace(make_field<T>(box.cells));
    reionization_redshift(model, seed, z_re);
    coeval.mean_x_hi = neutral_at<T>(options.redshift, z_re, coeval.neutral_fraction, workspace);
  }
  Snapshot<T> snapshot = snapshot_at(options.redshift);
  if (!model.reionization_redshift)
    coeval.mean_x_hi = ionize(model, snapshot, coeval.neutral_fraction);
  brightness_temperature(snapshot, coeval.neutral_fraction, coeval.brightness_mk,
                         {.velocity_gradient = options.velocity_gradient});
  return coeval;
}

template Coeval<float> simulate_coeval(const ModelOf<float>&, const InitialConditions<float>&,
                                       const CoevalOptions&, Workspace&);
template Coeval<double> simulate_coeval(const ModelOf<double>&, const InitialConditions<double>&,
                                        const CoevalOptions&, Workspace&);

}  // namespace reion

#include "reion/signal/coeval.hpp"

#include <utility>

#include "reion/density/perturb.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"

namespace reion {
namespace {

/// Fills in a box that has its density, and may have its redshifts of reionization.
template <Real T>
void complete(Coeval<T>& coeval, const AnyModel<T>& model, const Cosmology& cosmology,
              const CoevalOptions& options, Workspace& workspace,
              std::optional<View<const T>> velocity = {}) {
  Snapshot<T> snapshot(cosmology, coeval.box, coeval.redshift, coeval.density, workspace);
  if (model.reionization_redshift && !coeval.reionization_redshift) {
    reionization_redshift(model, snapshot,
                          coeval.reionization_redshift.emplace(make_field<T>(coeval.box.cells)));
  }
  Field<T>& x_hi = coeval.neutral_fraction = make_field<T>(coeval.box.cells);
  coeval.mean_x_hi =
      coeval.reionization_redshift
          ? neutral_at<T>(coeval.redshift, *coeval.reionization_redshift, x_hi, workspace)
          : ionize(model, snapshot, x_hi);
  if (!options.brightness) return;
  coeval.brightness_mk = make_field<T>(coeval.box.cells);
  if (velocity && options.velocity_gradient) {
    brightness_temperature(snapshot, x_hi, *velocity, coeval.brightness_mk);
  } else {
    brightness_temperature(snapshot, x_hi, coeval.brightness_mk,
                           {.velocity_gradient = options.velocity_gradient});
  }
}

}  // namespace

template <Real T>
Coeval<T> simulate_coeval(const ModelOf<T>& model, const InitialConditions<T>& initial,
                          const CoevalOptions& options, Workspace& workspace) {
  const Box& box = initial.box();
  require_redshift("redshift", options.redshift);
  require_memory("a box of " + to_string(box.cells) + " cells",
                 InitialConditions<T>::stored_bytes(box, initial.options()) + coeval_bytes<T>(box));
  Coeval<T> coeval{.box = box, .redshift = options.redshift, .density = make_field<T>(box.cells)};
  if (model.reionization_redshift) {
    perturb(initial, model.density_redshift, coeval.density, workspace);
    Snapshot<T> snapshot(initial.cosmology(), box, model.density_redshift, coeval.density,
                         workspace);
    reionization_redshift(model, snapshot,
                          coeval.reionization_redshift.emplace(make_field<T>(box.cells)));
  }
  perturb(initial, options.redshift, coeval.density, workspace);
  complete(coeval, model, initial.cosmology(), options, workspace);
  return coeval;
}

template <Real T>
Coeval<T> ionize_density(const ModelOf<T>& model, const Cosmology& cosmology, const Box& box,
                         Field<T> density, const CoevalOptions& options, Workspace& workspace,
                         std::optional<ViewOf<const T>> velocity_mpc_per_s) {
  box.validate();
  require_memory("a box of " + to_string(box.cells) + " cells", coeval_bytes<T>(box));
  if (velocity_mpc_per_s) require_shape("the velocity", velocity_mpc_per_s->shape(), box.cells);
  Coeval<T> coeval{.box = box, .redshift = options.redshift, .density = std::move(density)};
  complete(coeval, model, cosmology, options, workspace, velocity_mpc_per_s);
  return coeval;
}

#define REION_INSTANTIATE(T)                                                                   \
  template Coeval<T> simulate_coeval(const ModelOf<T>&, const InitialConditions<T>&,           \
                                     const CoevalOptions&, Workspace&);                        \
  template Coeval<T> ionize_density(const ModelOf<T>&, const Cosmology&, const Box&, Field<T>, \
                                    const CoevalOptions&, Workspace&,                          \
                                    std::optional<ViewOf<const T>>);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

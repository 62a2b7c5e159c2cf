#include "reion/signal/coeval.hpp"

#include <utility>

#include "core/product.hpp"
#include "reion/density/perturb.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"

namespace reion {
namespace {

template <Real T>
Product<T> find_reionization_redshift(const AnyModel<T>& model, Snapshot<T>& snapshot) {
  Product<T> z_re(snapshot.box().cells, snapshot.workspace());
  reionization_redshift(model, snapshot, z_re.view());
  return z_re;
}

/// Everything but the density. A reionization-time model has already given `z_re`.
template <Real T>
Coeval<T> coeval_of(const AnyModel<T>& model, Snapshot<T>& snapshot, std::optional<Product<T>> z_re,
                    const CoevalOptions& options, std::optional<Velocity<T>> velocity = {}) {
  Workspace& workspace = snapshot.workspace();
  require_spin_temperature(options.spin_temperature, model);
  const bool absorbing = options.brightness && options.spin_temperature == SpinTemperature::gas;
  Coeval<T> coeval{.box = snapshot.box(),
                   .redshift = snapshot.redshift(),
                   .redshift_space = options.redshift_space};
  Product<T> x_hi(coeval.box.cells, workspace);
  if (z_re) {
    coeval.mean_x_hi = neutral_at<T>(coeval.redshift, z_re->view(), x_hi.view(), workspace);
    coeval.reionization_redshift = z_re->take();
  } else if (model.ionize_and_heat) {
    std::optional<Product<T>> temperature;
    if (options.gas_temperature || absorbing) temperature.emplace(coeval.box.cells, workspace);
    coeval.photons =
        model.ionize_and_heat(snapshot, x_hi.view(), temperature ? temperature->view() : View<T>{});
    coeval.mean_x_hi = checked_mean_neutral_fraction<T>(x_hi.view(), workspace);
    if (temperature) coeval.gas_temperature_k = temperature->take();
  } else {
    coeval.mean_x_hi = ionize(model, snapshot, x_hi.view());
  }
  snapshot.require_halos_used();
  if (options.brightness) {
    coeval.brightness_mk = make_field<T>(coeval.box.cells);
    View<const T> emitting = x_hi.view();
    if (absorbing) {
      emitting_fraction(snapshot, emitting, coeval.gas_temperature_k.value(), coeval.brightness_mk);
      emitting = coeval.brightness_mk;
    }
    if (velocity) {
      brightness_temperature(snapshot, emitting, *velocity, coeval.brightness_mk,
                             options.redshift_space);
    } else {
      brightness_temperature(snapshot, emitting, coeval.brightness_mk,
                             {.redshift_space = options.redshift_space});
    }
  }
  coeval.neutral_fraction = x_hi.take();
  return coeval;
}

}  // namespace

template <Real T>
Coeval<T> simulate_coeval(const ModelOf<T>& model, const InitialConditions<T>& initial,
                          const CoevalOptions& options, Workspace& workspace) {
  const Box& box = initial.box();
  require_redshift("redshift", options.redshift);
  workspace.require_memory(
      "a box of " + to_string(box.cells) + " cells",
      InitialConditions<T>::stored_bytes(box, initial.options()) + coeval_bytes<T>(model, box));
  Product<T> density(box.cells, workspace);
  const auto snapshot_at = [&](double z) {
    perturb(initial, z, density.view(), workspace);
    Snapshot<T> snapshot(initial.cosmology(), box, z, density.view(), workspace);
    snapshot.set_halo_seed(initial.seed());
    return snapshot;
  };
  std::optional<Product<T>> z_re;
  if (model.reionization_redshift) {
    Snapshot<T> early = snapshot_at(model.density_redshift);
    z_re = find_reionization_redshift(model, early);
  }
  Snapshot<T> snapshot = snapshot_at(options.redshift);
  Coeval<T> coeval = coeval_of(model, snapshot, std::move(z_re), options);
  coeval.density = density.take();
  return coeval;
}

template <Real T>
Coeval<T> ionize_snapshot(const ModelOf<T>& model, Snapshot<T>& snapshot,
                          const CoevalOptions& options, std::optional<Velocity<T>> velocity) {
  if (velocity) require_shape("the velocity", velocity->cells.shape(), snapshot.box().cells);
  std::optional<Product<T>> z_re;
  if (model.reionization_redshift) z_re = find_reionization_redshift(model, snapshot);
  return coeval_of<T>(model, snapshot, std::move(z_re), options, velocity);
}

template <Real T>
Coeval<T> ionize_density(const ModelOf<T>& model, const Cosmology& cosmology, const Box& box,
                         ViewOf<const T> density, const CoevalOptions& options,
                         Workspace& workspace, const Companions<T>& companions) {
  box.validate();
  workspace.require_memory("a box of " + to_string(box.cells) + " cells",
                           coeval_bytes<T>(model, box));
  Snapshot<T> snapshot(cosmology, box, options.redshift, density, workspace);
  snapshot.set_halo_seed(companions.seed);
  if (companions.halos) snapshot.set_halos(*companions.halos);
  return ionize_snapshot<T>(model, snapshot, options, companions.velocity);
}

#define REION_INSTANTIATE(T)                                                                \
  template Coeval<T> simulate_coeval(const ModelOf<T>&, const InitialConditions<T>&,        \
                                     const CoevalOptions&, Workspace&);                     \
  template Coeval<T> ionize_snapshot(const ModelOf<T>&, Snapshot<T>&, const CoevalOptions&, \
                                     std::optional<Velocity<T>>);                           \
  template Coeval<T> ionize_density(const ModelOf<T>&, const Cosmology&, const Box&,        \
                                    View<const T>, const CoevalOptions&, Workspace&,        \
                                    const Companions<T>&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

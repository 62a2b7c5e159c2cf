#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "reion/ionization/model.hpp"

namespace reion {

/// Any ionization model, behind one type. Models convert to it, so the drivers are compiled once;
/// the indirection costs one call per box. The parts that a model lacks are empty.
template <Real T>
struct AnyModel {
  std::function<Calibration(Snapshot<T>&, View<T>)> ionize_box;
  std::function<void(Snapshot<T>&, const Calibration&, Index, View<T>)> ionize_planes;
  std::function<PhotonCount(Snapshot<T>&, View<T>, View<T>)> ionize_and_heat;
  std::function<double(const Cosmology&, double)> photons_per_baryon;
  std::function<void(Snapshot<T>&, View<T>)> reionization_redshift;
  double density_redshift = 0;
  bool runs_on_gpu = false;
  /// For estimates of memory: how many whole fields it holds beyond the excursion set's. A model
  /// may say so, with a member function of this name.
  double extra_fields = 0;

  AnyModel() = default;

  /// Checks the model's parameters, if it has `validate()`.
  template <IonizationModel<T> Model>
  AnyModel(Model original) : runs_on_gpu(GpuModel<Model>) {
    validate_if_possible(original);
    if constexpr (requires { original.extra_fields(); }) extra_fields = original.extra_fields();
    const auto model = std::make_shared<const Model>(std::move(original));
    const auto for_snapshot = [model](Snapshot<T>& snapshot) -> const Model& {
      require(GpuModel<Model> || !snapshot.workspace().on_gpu(),
              "the ionization model does not declare runs_on_gpu, so it needs the CPU");
      return *model;
    };
    if constexpr (ThermalModel<Model, T>) {
      ionize_and_heat = [=](auto& snapshot, auto... views) {
        return for_snapshot(snapshot).ionize(snapshot, views...);
      };
    }
    if constexpr (SlabModel<Model, T>) {
      ionize_box = [=](auto& snapshot, auto view) {
        return for_snapshot(snapshot).ionize(snapshot, view);
      };
      ionize_planes = [=](auto& snapshot, auto&&... rest) {
        for_snapshot(snapshot).ionize_planes(snapshot, rest...);
      };
      photons_per_baryon = [model](auto&&... where) { return model->photons_per_baryon(where...); };
    } else if constexpr (SnapshotModel<Model, T>) {
      ionize_box = [=](auto& snapshot, auto view) {
        for_snapshot(snapshot).ionize(snapshot, view);
        return Calibration{};
      };
    } else {
      density_redshift = model->density_redshift();
      reionization_redshift = [=](auto& snapshot, auto view) {
        for_snapshot(snapshot).reionization_redshift(snapshot, view);
      };
    }
  }
};

/// An `AnyModel<T>` parameter whose `T` is deduced elsewhere, so that models convert to it.
template <Real T>
using ModelOf = std::type_identity_t<AnyModel<T>>;

}  // namespace reion

#include "python/engine.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/pipeline/simulate.hpp"
#include "reion/signal/brightness.hpp"

namespace reion::python {
namespace {

using HaloRows = nb::ndarray<const double, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

template <Real T>
nb::object filled(Field<T> field) {
  return field.size() > 0 ? array_of(std::move(field)) : nb::none();
}

template <Real T>
nb::dict record_of(Coeval<T>& coeval, const Configuration& configuration) {
  nb::dict photons;
  if (coeval.photons) {
    for (const auto& [name, value] : coeval.photons->named()) photons[name] = value;
  }
  return record("configuration"_a = configuration.resolved.dump(),
                "box_mpc"_a = coeval.box.length_mpc, "redshift"_a = coeval.redshift,
                "mean_x_hi"_a = coeval.mean_x_hi, "density"_a = filled(std::move(coeval.density)),
                "neutral_fraction"_a = filled(std::move(coeval.neutral_fraction)),
                "brightness_mk"_a = filled(std::move(coeval.brightness_mk)),
                "reionization_redshift"_a = array_of(std::move(coeval.reionization_redshift)),
                "gas_temperature_k"_a = array_of(std::move(coeval.gas_temperature_k)),
                "photons"_a = photons);
}

template <Real T>
nb::dict record_of(Lightcone<T>& cone, const Configuration& configuration) {
  nb::dict entries =
      record("configuration"_a = configuration.resolved.dump(), "box_mpc"_a = cone.box.length_mpc,
             "redshifts"_a = array_of(cone.geometry.slice_redshift),
             "history_redshift"_a = array_of(cone.history.redshift),
             "history_x_hi"_a = array_of(cone.history.mean_x_hi),
             "brightness_mk"_a = array_of(std::move(cone.brightness_mk)),
             "neutral_fraction"_a = array_of(std::move(cone.neutral_fraction)),
             "density"_a = array_of(std::move(cone.density)));
  for (const auto& [name, value] : cone.history.milestones().named()) entries[name] = value;
  return entries;
}

template <Real T>
nb::dict simulate_in(Engine& engine, Configuration& configuration,
                     const std::optional<Cells>& linear) {
  std::optional<View<const T>> field;
  if (linear) configuration.set_linear_cells(field.emplace(view_of<T>(*linear)).shape());
  Simulation<T> result = engine.run(
      [&](Workspace& workspace) { return simulate<T>(configuration, workspace, field); });
  return std::visit([&](auto& product) { return record_of(product, configuration); }, result);
}

nb::dict run_simulate(Engine& engine, const std::string& text, const std::optional<Cells>& linear,
                      bool all_fields) {
  Configuration configuration = engine.configuration(text);
  configuration.keep_every_field(all_fields);
  return configuration.double_precision.value_or(false)
             ? simulate_in<double>(engine, configuration, linear)
             : simulate_in<float>(engine, configuration, linear);
}

nb::dict run_ionize(Engine& engine, const std::string& text, const Cells& density,
                    const std::optional<Cells>& velocity, VelocityUnit unit,
                    const std::optional<HaloRows>& halos, bool all_fields) {
  Configuration configuration = engine.configuration(text);
  configuration.set_cells(shape_of(density));
  CoevalOptions options = configuration.coeval_options();
  options.brightness = options.gas_temperature = all_fields;
  return with_view(density, [&]<Real T>(View<const T> cells) {
    Companions<T> companions{.seed = configuration.seed};
    if (velocity) companions.velocity = {view_of<T>(*velocity), unit};
    Coeval<T> coeval = engine.run([&](Workspace& workspace) {
      if (halos) {
        companions.halos.emplace(configuration.box, halos_of({halos->data(), halos->size()}));
      }
      return ionize_density<T>(configuration.model.in_precision<T>(), configuration.cosmology,
                               configuration.box, cells, options, workspace, companions);
    });
    return record_of(coeval, configuration);
  });
}

/// Has `write(result, box, configuration, workspace)` fill a field like `cells`.
template <class Write>
nb::object transformed(Engine& engine, const std::string& text, const Cells& cells,
                       const Write& write) {
  const Configuration configuration = engine.configuration(text);
  const Box box = box_of(cells, configuration.box.length_mpc);
  return with_view(cells, [&]<Real T>(View<const T> /*cells*/) {
    Field<T> result = make_field<T>(box.cells);
    engine.run(
        [&](Workspace& workspace) { write(View<T>(result), box, configuration, workspace); });
    return array_of(std::move(result));
  });
}

nb::object run_brightness(Engine& engine, const std::string& text, const Cells& density,
                          const Cells& x_hi, int line_of_sight) {
  const auto write = [&]<Real T>(View<T> out, const Box& box, const Configuration& c,
                                 Workspace& workspace) {
    Snapshot<T> snapshot(c.cosmology, box, c.redshift, view_of<T>(density), workspace);
    brightness_of_own_fraction(snapshot, view_of<T>(x_hi), out, {c.redshift_space, line_of_sight});
  };
  return transformed(engine, text, density, write);
}

nb::object run_move_cells(Engine& engine, const std::string& text, const Cells& field,
                          const Cells& velocity, VelocityUnit unit, int line_of_sight,
                          const std::vector<double>& redshifts) {
  const auto write = [&]<Real T>(View<T> out, const Box& box, const Configuration& c,
                                 Workspace& workspace) {
    move_cells(RealSpace<T>(view_of<T>(field)), {view_of<T>(velocity), unit, line_of_sight}, box,
               c.cosmology, redshifts, out, workspace);
  };
  return transformed(engine, text, field, write);
}

nb::object run_observe(Engine& engine, const std::string& text, const Cells& field,
                       const std::vector<double>& redshifts) {
  const auto write = [&]<Real T>(View<T> out, const Box& box, const Configuration& c,
                                 Workspace& workspace) {
    const auto& [telescope, errors, mock] = c.telescope;
    copy(view_of<T>(field), out, workspace);
    if (redshifts.size() == 1)
      return observe_box(out, box, redshifts[0], telescope, c.cosmology, mock, workspace);
    observe_lightcone(out, box, redshifts, telescope, c.cosmology, mock, workspace);
  };
  return transformed(engine, text, field, write);
}

}  // namespace

void bind_simulation(nb::module_& module) {
  nb::enum_<VelocityUnit>(module, "VelocityUnit")
      .value("mpc_per_s", VelocityUnit::mpc_per_s)
      .value("km_per_s", VelocityUnit::km_per_s);
  module.def("simulate", run_simulate, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("ionize", run_ionize, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none(), nb::arg());
  module.def("brightness", run_brightness);
  module.def("move_cells", run_move_cells);
  module.def("observe", run_observe);
  module.def("memory_bytes", [](Engine& engine, const std::string& text, bool all_fields) {
    Configuration configuration = engine.configuration(text);
    configuration.keep_every_field(all_fields);
    return configuration.double_precision.value_or(false) ? simulation_bytes<double>(configuration)
                                                          : simulation_bytes<float>(configuration);
  });
  module.def("read_field", [](Engine& engine, const std::string& name) {
    const auto read = [&]<Real T>(T /*precision*/) {
      return array_of(engine.run([&](Workspace&) { return io::read_field<T>(name); }));
    };
    return io::field_is_double(name) ? read(0.0) : read(0.0F);
  });
}

}  // namespace reion::python

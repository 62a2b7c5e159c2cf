#include <nanobind/stl/map.h>

#include "python/engine.hpp"
#include "reion/datasets/generate.hpp"
#include "reion/datasets/given_brightness.hpp"
#include "reion/learning/estimator.hpp"
#include "reion/learning/examples.hpp"
#include "reion/learning/training_job.hpp"

namespace reion::python {
namespace {

using Path = std::filesystem::path;
using Batch = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

nn::ConstView view_of_batch(const Batch& batch) {
  return {batch.data(), extents_of({batch.shape_ptr(), batch.ndim()})};
}

/// Also calls `report(done, total)`, unless that is None.
Progress reporting(Engine& engine, const nb::object& report) {
  return [&report, check = engine.progress()](Index done, Index total) {
    check(done, total);
    if (report.is_none()) return;
    const nb::gil_scoped_acquire held;
    report(done, total);
  };
}

void make_data_set(Engine& engine, const std::string& text, const Path& folder, Index shard,
                   Index shards, const nb::object& report) {
  const DataSetPlan plan(parse_json(text, "the configuration"));
  const GenerationOptions options{.shard = {shard, shards}, .progress = reporting(engine, report)};
  engine.run([&](Workspace& workspace) { generate_data_set(plan, folder, workspace, options); });
}

void train(Engine& engine, const std::string& text, const Path& beside, const Path& folder,
           const std::map<std::string, Batch>& batches, const nb::object& report) {
  NamedBatches arrays;
  for (const auto& [name, batch] : batches) arrays[name] = view_of_batch(batch);
  const Progress progress = reporting(engine, report);
  engine.run([&](Workspace& workspace) {
    run_training(parse_json(text, "the configuration"), beside, folder, workspace, progress,
                 arrays);
  });
}

/// It keeps the GIL, since a data set serves one thread at a time.
nb::object read_rows(const DataSet& set, const std::string& name, const std::vector<Index>& rows) {
  const nn::Extents sample = extents_of(set.shape_of(name));
  nn::Tensor values(sample.batched(std::ssize(rows)));
  for (float* next = values.data(); const Index row : rows) {
    set.read(row, name, {next, next + sample.size()});
    next += sample.size();
    if (PyErr_CheckSignals() != 0) throw Interrupted{};
  }
  return array_of(std::move(values));
}

std::map<std::string, std::vector<double>> columns_of(const DataSet& set,
                                                      NamedValues SampleHeader::* part) {
  std::map<std::string, std::vector<double>> columns;
  for (const SampleHeader& header : set.headers()) {
    for (const auto& [name, value] : header.*part) columns[name].push_back(value);
  }
  return columns;
}

void bind_data_set(nb::module_& module) {
  nb::class_<DataSet>(module, "DataSet")
      .def(nb::init<const Path&>())
      .def("count", &DataSet::count)
      .def("checksum", &DataSet::checksum)
      .def("configuration", [](const DataSet& set) { return set.configuration().dump(); })
      .def("parameters",
           [](const DataSet& set) { return columns_of(set, &SampleHeader::parameters); })
      .def("labels", [](const DataSet& set) { return columns_of(set, &SampleHeader::labels); })
      .def("arrays",
           [](const DataSet& set) {
             std::vector<std::string> names;
             for (const auto& entry : set.arrays()) names.push_back(entry.first);
             return names;
           })
      .def("read", read_rows);
}

nb::object predict_field(const Estimator& estimator, Engine& engine, const Cells& field,
                         std::optional<Lengths> length_mpc, std::optional<double> redshift,
                         bool observed) {
  return array_of(engine.run([&](Workspace& workspace) {
    const GivenBrightness given(view_of<float>(field), estimator.setting(), {length_mpc, redshift});
    return estimator.predict(estimator.input_from("the field", given.sky(1), observed, workspace),
                             workspace);
  }));
}

void bind_estimator(nb::module_& module) {
  nb::class_<Estimator>(module, "Estimator")
      .def_static("load", [](const Path& folder) { return Estimator::load(folder); })
      .def_ro("targets", &Estimator::targets)
      .def("error_bars",
           [](const Estimator& estimator) {
             std::vector<std::array<double, 2>> bars;
             bars.reserve(estimator.error_bars.size());
             for (const auto& [narrow, wide] : estimator.error_bars) bars.push_back({narrow, wide});
             return bars;
           })
      .def("predict_field", predict_field, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg())
      .def("predict_batch",
           [](const Estimator& estimator, Engine& engine, const Batch& batch) {
             const nn::ConstView inputs = view_of_batch(batch);
             return array_of(engine.run([&](Workspace& workspace) {
               return estimator.predict_product(inputs, workspace);
             }));
           })
      .def("predict_set", [](const Estimator& estimator, Engine& engine, const Path& set) {
        return array_of(engine.run(
            [&](Workspace& workspace) { return estimator.predict(DataSet(set), workspace); }));
      });
}

}  // namespace

void bind_learning(nb::module_& module) {
  module.def("make_data_set", make_data_set, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("train", train, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  bind_data_set(module);
  bind_estimator(module);
}

}  // namespace reion::python

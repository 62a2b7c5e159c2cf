#include "python/engine.hpp"

#include <omp.h>

namespace reion::python {

Engine::Engine(int threads, bool cuda) : workspace_(cuda ? Workspace(Cuda{}) : Workspace(threads)) {
  workspace_.set_interruption([this] { check_signals(); });
}

void Engine::check_signals() {
  if (std::this_thread::get_id() != owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  // Taking the GIL from a busy thread costs 5 ms.
  next_check_ = now + std::chrono::milliseconds(100);
  const nb::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw Interrupted{};
}

Configuration Engine::configuration(const std::string& text) {
  const Json json = parse_json(text, "the configuration");
  const Json cosmology = json.value("cosmology", Json());
  // A table's file may have changed.
  const bool same = last_ && cosmology == last_cosmology_ && !cosmology.contains("power_table");
  last_ = Configuration(json, Registry::built_in(), same ? &*last_ : nullptr);
  last_cosmology_ = cosmology;
  return *last_;
}

}  // namespace reion::python

// NOLINTNEXTLINE(performance-unnecessary-value-param, readability-identifier-naming)
NB_MODULE(_core, module) {
  using namespace reion::python;
  // Threads that outlive the interpreter keep their engines.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
    try {
      std::rethrow_exception(error);
    } catch (const Interrupted&) {
      return;
    } catch (const std::filesystem::filesystem_error& failure) {
      PyErr_SetString(PyExc_OSError, failure.what());
    }
  });
  module.attr("version") = std::string(reion::version());
  nb::class_<Engine>(module, "Engine").def(nb::init<int, bool>());
  module.def("stop_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  module.def("read_json",
             [](const std::filesystem::path& path) { return reion::read_json(path).dump(); });
  bind_simulation(module);
  bind_statistics(module);
  bind_learning(module);
  bind_inference(module);
}

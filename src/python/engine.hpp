#pragma once

#include <chrono>
#include <thread>

#include "python/arrays.hpp"
#include "reion/pipeline/configuration.hpp"

namespace reion::python {

/// A signal's handler has raised, and Python's error is set. It is no `std::exception`, so that the
/// library does not take it for one failed draw.
struct Interrupted {};

/// What the calls of one Python thread share.
class Engine {
 public:
  Engine(int threads, bool cuda);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&&) = delete;
  Engine& operator=(Engine&&) = delete;
  ~Engine() = default;

  /// Returns `work(workspace)`, which runs without the GIL.
  template <class Work>
  auto run(const Work& work) {
    const nb::gil_scoped_release released;
    return work(workspace_);
  }

  /// Honours Ctrl-C in work that has no workspace.
  [[nodiscard]] Progress progress() {
    return [this](Index, Index) { check_signals(); };
  }

  /// Keeps the tables of the last cosmology.
  [[nodiscard]] Configuration configuration(const std::string& text);

 private:
  void check_signals();

  Workspace workspace_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_check_;
  std::optional<Configuration> last_;
  Json last_cosmology_;
};

void bind_simulation(nb::module_& module);
void bind_statistics(nb::module_& module);
void bind_learning(nb::module_& module);
void bind_inference(nb::module_& module);

}  // namespace reion::python

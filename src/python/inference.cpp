#include "python/engine.hpp"
#include "reion/inference/sampler.hpp"
#include "reion/learning/gas_inference.hpp"

namespace reion::python {
namespace {

using Path = std::filesystem::path;
using Numbers = std::vector<double>;
/// The edges of k, Δ², its error, and 1 for an upper limit.
using BandRow = std::array<double, 5>;

nb::dict record_of(const Chain& chain, const Diagnostics& diagnostics) {
  Numbers samples;
  for (Index step = diagnostics.burn_in + 1; step <= chain.steps(); ++step)
    std::ranges::copy(chain.positions(step), std::back_inserter(samples));
  const std::size_t width = chain.names().size();
  const std::size_t rows = samples.size() / width;
  return record("names"_a = chain.names(),
                "samples"_a = array_of(std::move(samples), {rows, width}),
                "effective_samples"_a = array_of(diagnostics.effective_samples),
                "r_hat"_a = array_of(diagnostics.r_hat), "converged"_a = diagnostics.converged,
                "statement"_a = diagnostics.statement);
}

std::vector<BandRow> read_bands(const SpectrumEmulator& model, const Path& path,
                                std::optional<io::WavenumberUnit> unit) {
  std::vector<BandRow> rows;
  for (const auto& [low, high, delta2, error, limit] : io::read_band_table(path, model.h(), unit))
    rows.push_back({low, high, delta2, error, limit ? 1.0 : 0.0});
  return rows;
}

nb::dict infer(const SpectrumEmulator& model, Engine& engine, const std::vector<BandRow>& bands,
               double redshift, const Numbers& covariance, const Numbers& window, Index samples,
               std::uint64_t seed) {
  Observation observation{.redshift = redshift, .covariance = covariance, .window = window};
  for (const auto& [low, high, delta2, error, limit] : bands)
    observation.bands.push_back({low, high, delta2, error, limit != 0});
  const GasEstimate estimate = engine.run([&](Workspace&) {
    return model.infer(observation,
                       {.effective_samples = samples, .seed = seed, .progress = engine.progress()});
  });
  nb::dict entries = record_of(estimate.posterior.chain, estimate.posterior.diagnostics);
  entries.update(record("unconstrained"_a = estimate.unconstrained,
                        "unlike_training"_a = estimate.unlike_training,
                        "fitted_delta2_mk2"_a = array_of(estimate.fitted_mk2),
                        "assumptions"_a = model.assumptions(), "warnings"_a = estimate.warnings()));
  return entries;
}

/// It keeps the GIL, since its time goes to the likelihood. That takes (points, parameters), and
/// gives a value for each point.
nb::dict sample(const nb::callable& log_likelihood, const std::vector<std::string>& names,
                const std::vector<Prior>& priors, Index walkers, Index samples, Index max_steps,
                std::uint64_t seed) {
  // The sampler forgives a likelihood that throws, but Ctrl-C must get through.
  std::exception_ptr stop;
  const BatchLogPosterior batch = [&](std::span<const double> points, std::span<double> values) {
    if (stop) std::rethrow_exception(stop);
    try {
      const auto results = nb::cast<Numbers>(log_likelihood(
          array_of(Numbers(points.begin(), points.end()), {values.size(), priors.size()})));
      require(results.size() == values.size(), "the likelihood gave ", results.size(),
              " values for ", values.size(), " points");
      std::ranges::copy(results, values.begin());
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) stop = std::current_exception();
      throw;
    }
  };
  const Progress check = [&](Index, Index) {
    if (stop) std::rethrow_exception(stop);
  };
  const BatchLogPosterior posterior = with_priors(priors, batch);
  try {
    Chain chain = start_chain(names, draw_start(priors, walkers, posterior, seed), posterior);
    const Diagnostics result =
        sample_until_converged(chain, posterior, samples, max_steps, seed, {}, check);
    return record_of(chain, result);
  } catch (const std::invalid_argument&) {
    check(0, 0);
    throw;
  }
}

}  // namespace

void bind_inference(nb::module_& module) {
  nb::enum_<io::WavenumberUnit>(module, "WavenumberUnit")
      .value("per_mpc", io::WavenumberUnit::per_mpc)
      .value("h_per_mpc", io::WavenumberUnit::h_per_mpc);
  nb::class_<Prior>(module, "Prior", "The distribution of one parameter, between finite bounds.")
      .def_static("uniform", Prior::uniform, "low"_a, "high"_a)
      .def_static("log_uniform", Prior::log_uniform, "low"_a, "high"_a)
      .def_static("truncated_normal", Prior::truncated_normal, "mean"_a, "sigma"_a, "low"_a,
                  "high"_a);
  nb::class_<SpectrumEmulator>(module, "SpectrumEmulator")
      .def_static("load", [](const Path& folder) { return SpectrumEmulator(Emulator(folder)); })
      .def("read_bands", read_bands, nb::arg(), nb::arg().none())
      .def("infer", infer);
  module.def("sample", sample);
}

}  // namespace reion::python

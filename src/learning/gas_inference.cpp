#include "reion/learning/gas_inference.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "reion/inference/scores.hpp"

namespace reion {
namespace {

Measurements measurements_of(const Observation& observation,
                             const std::vector<double>& band_weights) {
  const std::size_t bands = observation.bands.size();
  const std::size_t grid = band_weights.size() / bands;
  Measurements data{.covariance = observation.covariance, .window = band_weights};
  for (const io::Band& band : observation.bands) {
    require(band.k_low_per_mpc <= band.k_high_per_mpc, "band ", data.values.size() + 1,
            " has its edges in the wrong order");
    require(band.upper_limit || band.error_mk2 > 0 || !data.covariance.empty(), "band ",
            data.values.size() + 1,
            " has no error: give it one, mark it as an upper limit, or give a covariance");
    data.values.push_back(band.delta2_mk2);
    data.errors.push_back(band.error_mk2);
    data.upper_limit.push_back(band.upper_limit);
  }
  if (observation.window.empty()) return data;
  require(observation.window.size() == bands * bands,
          "the window needs a row and a column for each of the ", bands, " bands");
  std::ranges::fill(data.window, 0);
  for (std::size_t i = 0; i < bands; ++i) {
    for (std::size_t j = 0; j < bands; ++j) {
      for (std::size_t k = 0; k < grid; ++k)
        data.window[i * grid + k] += observation.window[i * bands + j] * band_weights[j * grid + k];
    }
  }
  return data;
}

/// The least χ² of the known models near the redshift.
double nearest_chi_squared(const Emulator& emulator, const Measurements& data, double redshift) {
  constexpr double allowance = 0.15;
  const Index grid = emulator.outputs();
  ModelError loose{std::vector<double>(grid * grid)};
  for (Index k = 0; k < grid; ++k)
    loose.relative_covariance[k * (grid + 1)] = allowance * allowance;
  const GaussianLikelihood likelihood(data, loose);
  const auto [parameters, spectra] = emulator.known_models();
  double least = std::numeric_limits<double>::infinity();
  for (Index row = 0; row < spectra.shape()[0]; ++row) {
    if (std::abs(*(parameters.rows(row, 1).end() - 1) - redshift) > 1) continue;
    least = std::min(least, likelihood.chi_squared(std::vector<double>(
                                spectra.rows(row, 1).begin(), spectra.rows(row, 1).end())));
  }
  return least;
}

/// A few hundred points, spread over the chain, each followed by the redshift.
std::vector<double> thinned(const Posterior& posterior, double redshift) {
  constexpr std::size_t count = 400;
  const std::size_t size = posterior.marginals.size() + 1;
  std::vector<double> points(count * size, redshift);
  for (std::size_t i = 0; i + 1 < size; ++i) {
    const std::vector<double> samples =
        posterior.chain.samples(static_cast<Index>(i), posterior.diagnostics.burn_in);
    for (std::size_t n = 0; n < count; ++n)
      points[n * size + i] = samples[RandomStream(n).below(std::ssize(samples))];
  }
  return points;
}

}  // namespace

bool GasEstimate::all_unconstrained() const {
  return std::ranges::all_of(unconstrained, std::identity());
}

std::vector<std::string> GasEstimate::warnings() const {
  std::vector<std::string> found;
  if (all_unconstrained())
    found.emplace_back(
        "unconstrained: the posterior is the prior, so these data say nothing of the gas");
  if (unlike_training)
    found.push_back(join(
        "this spectrum is unlike any in training (the nearest has chi^2 = ", std::setprecision(3),
        nearest_chi_squared, " for ", fitted_mk2.size(), " bands), so do not trust the intervals"));
  if (far_share > 0.2)
    found.push_back(join(std::lround(100 * far_share),
                         "% of the posterior lies far from every training model, where the "
                         "emulator is untested"));
  if (!posterior.diagnostics.converged) found.push_back(posterior.diagnostics.statement);
  return found;
}

SpectrumEmulator::SpectrumEmulator(Emulator emulator) : emulator_(std::move(emulator)) {
  try {
    emulator_.about.at("k_per_mpc").get_to(k_per_mpc_);
    emulator_.about.at("redshift_range").get_to(redshift_range_);
    emulator_.about.at("h").get_to(h_);
    emulator_.about.at("assumptions").get_to(assumptions_);
  } catch (const Json::exception& error) {
    fail("the model is not an emulator of power spectra: ", error.what());
  }
  require(std::ssize(k_per_mpc_) == emulator_.outputs() && k_per_mpc_.size() > 1 &&
              std::ranges::is_sorted(k_per_mpc_),
          "the model's k_per_mpc must rise, with one for each output");
}

std::vector<double> SpectrumEmulator::band_weights(std::span<const io::Band> bands) const {
  constexpr int steps = 200;
  const std::vector<double>& grid = k_per_mpc_;
  std::vector<double> weights(bands.size() * grid.size());
  for (std::size_t n = 0; n < bands.size(); ++n) {
    const double low = bands[n].k_low_per_mpc;
    const double high = bands[n].k_high_per_mpc;
    // Few of a wide band's modes lie near its lower edge, and the grid's ends stand for bins.
    const double below = (std::pow(grid.front() / 1.1, 3) - std::pow(low, 3)) /
                         (std::pow(high, 3) - std::pow(low, 3));
    require((low >= grid.front() / 1.1 || (low < high && below < 0.2)) && high <= 1.1 * grid.back(),
            "band ", n + 1, " reaches from k = ", low, " to ", high, " /Mpc, but the model covers ",
            grid.front() / 1.1, " to ", 1.1 * grid.back(), " /Mpc (", grid.front() / 1.1 / h_,
            " to ", 1.1 * grid.back() / h_, " h/Mpc): check the units of k, or leave the band out");
    for (int step = 0; step < steps; ++step) {
      // Equal steps in k³ hold equal numbers of modes.
      const double k = std::clamp(
          std::cbrt(std::lerp(std::pow(low, 3), std::pow(high, 3), (step + 0.5) / steps)),
          grid.front(), grid.back());
      const std::size_t left =
          std::min<std::size_t>(std::ranges::upper_bound(grid, k) - grid.begin(), grid.size() - 1) -
          1;
      const double along = std::log(k / grid[left]) / std::log(grid[left + 1] / grid[left]);
      weights[n * grid.size() + left] += (1 - along) / steps;
      weights[n * grid.size() + left + 1] += along / steps;
    }
  }
  return weights;
}

GasEstimate SpectrumEmulator::infer(const Observation& observation,
                                    PosteriorOptions options) const {
  require_between("the redshift", observation.redshift, redshift_range_[0], redshift_range_[1]);
  require(!observation.bands.empty(), "there are no bands");
  const Measurements data = measurements_of(observation, band_weights(observation.bands));
  const GaussianLikelihood likelihood(data, emulator_.error());
  options.fixed = {observation.redshift};
  GasEstimate estimate{
      .posterior = sample_posterior(emulator_, &likelihood, options),
      .prior = sample_posterior(emulator_, nullptr, options).marginals,
      .nearest_chi_squared = nearest_chi_squared(emulator_, data, observation.redshift)};
  // About the 99.9th percentile of χ², by Wilson and Hilferty's cube.
  const auto bands = static_cast<double>(data.values.size());
  estimate.unlike_training =
      estimate.nearest_chi_squared >
      bands * std::pow(1 - 2 / (9 * bands) + 3.09 * std::sqrt(2 / (9 * bands)), 3);
  for (std::size_t i = 0; i < estimate.prior.size(); ++i) {
    const Marginal& before = estimate.prior[i];
    const Marginal& after = estimate.posterior.marginals[i];
    estimate.unconstrained.push_back(after.width() > 0.85 * before.width() &&
                                     std::abs(after.median - before.median) <
                                         0.15 * before.width());
  }

  const std::vector<double> points = thinned(estimate.posterior, observation.redshift);
  const std::size_t size = emulator_.names().size();
  const std::size_t count = points.size() / size;
  for (std::size_t n = 0; n < count; ++n) {
    if (emulator_.is_far(std::span(points).subspan(n * size, size)))
      estimate.far_share += 1 / static_cast<double>(count);
  }
  Emulator::Session session(emulator_);
  const std::span<const double> spectra = session(points);
  for (auto row = data.window.begin(); row != data.window.end(); row += emulator_.outputs()) {
    std::vector<double> values(count);
    for (std::size_t n = 0; n < count; ++n)
      values[n] =
          std::inner_product(row, row + emulator_.outputs(), &spectra[n * k_per_mpc_.size()], 0.0);
    estimate.fitted_mk2.push_back(quantile(values, 0.5));
  }
  return estimate;
}

}  // namespace reion

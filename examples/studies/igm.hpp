#pragma once

/// The parts of the igm study. Each adds to the results, and to the data of the figures.

#include "reion/learning/estimator.hpp"
#include "studies/gas_models.hpp"

namespace reion::study {

struct Findings {
  Json results;
  Json figures;
};

/// Test models are on the training fields, or on fields of their own.
struct GasSplit {
  GasModels training;
  GasModels validation;
  GasModels seen;
  GasModels unseen;
};

inline constexpr std::array gas_names{"a", "mu", "sigma", "x_hii"};

/// As in Choudhury et al., with μ for r in Mpc/h.
[[nodiscard]] inline Row gas_of(const GasModel& model) {
  return {model.gas[0], model.gas[1] + std::log(hubble), model.gas[2], model.gas[3]};
}

/// Noise can make a band negative, and this is the logarithm above 0.1 mK².
[[nodiscard]] inline Row compressed_power(const GasModel& model) {
  Row row = model.delta2;
  for (double& value : row) value = std::asinh(value / 0.05);
  return row;
}

/// Each model `copies` times, with Gaussian noise of the given deviations in its bands.
[[nodiscard]] GasModels with_noise(const GasModels& models, const Columns& deviations, Index copies,
                                   std::uint64_t seed);
[[nodiscard]] inline Row twenty_per_cent(const GasModel& model) {
  Row row = model.delta2;
  for (double& value : row) value *= 0.2;
  return row;
}

[[nodiscard]] Estimator fit_on(const Study& study, const Recipe& recipe, const GasModels& training,
                               const GasModels& validation, const Columns& inputs,
                               const Columns& targets);

/// Returns the estimator of the gas, and the emulator that takes measured sizes.
std::array<Estimator, 2> train_networks(const Study& study, const GasSplit& first,
                                        const GasSplit& second, Findings& findings);
void run_chains(const Study& study, const GasSplit& set, const Estimator& gas_estimator,
                Findings& findings);
void leave_families_out(const Study& study, const std::array<GasModels, 3>& families,
                        Findings& findings);
[[nodiscard]] Row sizes_and_fraction(const GasModel& model);

}  // namespace reion::study

#pragma once

#include <filesystem>

#include "cli/report.hpp"
#include "reion/learning/gas_inference.hpp"

namespace reion::cli {

/// A folder of the user's, or else the model of that name that is installed with the program.
[[nodiscard]] std::filesystem::path find_model(const std::string& name);

[[nodiscard]] Report report_of(const SpectrumEmulator& model, const Observation& observation,
                               const GasEstimate& estimate);

}  // namespace reion::cli

#pragma once

#include <array>
#include <chrono>
#include <filesystem>

#include "reion/core/workspace.hpp"

namespace reion::demo {

inline constexpr std::array model_names{"Central voxel", "Full sphere", "Constant zeta", "zreion",
                                        "Radiative transfer"};

/// Runs the five models on one density field, prints their histories and draws them.
void compare_models(const std::filesystem::path& picture, Workspace& workspace);

/// Draws small lightcones from the priors, trains a network on their spectra and scores it.
void learn_histories(const std::filesystem::path& predictions, const Workspace& workspace);

/// Simulates a box, measures its spectrum with errors, and infers its gas with the shipped model.
void infer_gas(Workspace& workspace);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace reion::demo

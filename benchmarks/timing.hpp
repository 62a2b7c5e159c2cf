#pragma once

#include <chrono>
#include <functional>
#include <numeric>
#include <vector>

#include "reion/core/field.hpp"
#include "reion/density/perturb.hpp"

namespace reion::bench {

inline constexpr double redshift = 8;

/// A cube of 3.9 Mpc cells: 1000 Mpc for 256.
inline Box box_of(Index cells) { return Box::cube(cells, 3.90625 * static_cast<double>(cells)); }

inline void density_from_seed(const Box& box, View<float> density, Workspace& workspace) {
  perturb(InitialConditions<float>(Cosmology{}, box, 1, workspace), redshift, density, workspace);
}

/// The seconds of each call, for at least `calls` calls and `total_seconds` in all.
inline std::vector<double> time_calls(const std::function<void()>& work, std::size_t calls,
                                      double total_seconds) {
  std::vector<double> seconds;
  while (seconds.size() < calls || std::reduce(seconds.begin(), seconds.end()) < total_seconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return seconds;
}

}  // namespace reion::bench

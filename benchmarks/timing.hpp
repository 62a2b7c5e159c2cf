#pragma once

#include <chrono>
#include <functional>
#include <utility>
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

/// The seconds between one `lap` and the next, starting from its construction.
class Stopwatch {
 public:
  void lap() {
    const Clock::time_point now = Clock::now();
    seconds_.push_back(std::chrono::duration<double>(now - std::exchange(last_, now)).count());
    total_seconds_ += seconds_.back();
  }

  [[nodiscard]] bool has(std::size_t laps, double total_seconds) const {
    return seconds_.size() >= laps && total_seconds_ >= total_seconds;
  }
  [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<double> seconds_;
  double total_seconds_ = 0;
  Clock::time_point last_ = Clock::now();
};

/// The seconds of each call, for at least `calls` calls and `total_seconds` in all.
inline std::vector<double> time_calls(const std::function<void()>& work, std::size_t calls,
                                      double total_seconds) {
  Stopwatch watch;
  for (; !watch.has(calls, total_seconds); watch.lap()) work();
  return watch.seconds();
}

}  // namespace reion::bench

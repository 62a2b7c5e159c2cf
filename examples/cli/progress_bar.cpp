#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <memory>

namespace reion::cli {

Progress progress_bar(const std::string& label) {
  if (isatty(STDERR_FILENO) == 0) return {};
  namespace option = indicators::option;
  const auto bar = std::make_shared<indicators::ProgressBar>(
      option::PrefixText{label + ' '}, option::BarWidth{30}, option::ShowPercentage{true},
      option::ShowElapsedTime{true}, option::ShowRemainingTime{true}, option::Stream{std::cerr});
  return [bar](Index done, Index total) { bar->set_progress(100 * done / total); };
}

Progress progress_log(const std::string& label) {
  if (Progress bar = progress_bar(label)) return bar;
  using Clock = std::chrono::steady_clock;
  return [label, start = Clock::now(), last = Clock::now()](Index done, Index total) mutable {
    if (done <= 1) start = Clock::now();
    if (Clock::now() - last < std::chrono::seconds(30)) return;
    last = Clock::now();
    const double seconds = std::chrono::duration<double>(last - start).count();
    fmt::print(stderr, "{}: {} of {}, {} to go\n", label, done, total,
               duration_text(seconds * static_cast<double>(total - done) /
                             static_cast<double>(std::max<Index>(done - 1, 1))));
  };
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.1f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace reion::cli

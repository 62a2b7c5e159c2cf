#include "cli/progress_bar.hpp"

#include <unistd.h>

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

}  // namespace reion::cli

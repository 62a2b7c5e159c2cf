#pragma once

#include <string>

#include "reion/core/types.hpp"

namespace reion::cli {

/// A bar on standard error, or nothing if that is not a terminal.
[[nodiscard]] Progress progress_bar(const std::string& label);

/// The same on a terminal. Elsewhere, as in a batch job's log, it prints a line every half minute.
[[nodiscard]] Progress progress_log(const std::string& label);

/// "3.2 s", "14 min" or "2.5 h".
[[nodiscard]] std::string duration_text(double seconds);

}  // namespace reion::cli

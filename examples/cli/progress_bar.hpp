#pragma once

#include <string>

#include "reion/core/types.hpp"

namespace reion::cli {

/// A bar on standard error, or nothing if that is not a terminal.
[[nodiscard]] Progress progress_bar(const std::string& label);

}  // namespace reion::cli

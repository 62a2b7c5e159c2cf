#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reion/nn/train.hpp"

namespace reion::nn {

/// The history of which `history_csv` gives exactly this text, if there is one.
[[nodiscard]] std::optional<std::vector<Epoch>> parse_history(const std::string& csv);

}  // namespace reion::nn

#pragma once

#include <stdexcept>
#include <string>

#include "reion/core/error.hpp"

namespace reion::nn {

/// Returns `work()`, and puts the file or layer that it concerns before any refusal.
template <class Work>
auto naming(const std::string& subject, const Work& work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    fail(subject, ": ", error.what());
  }
}

}  // namespace reion::nn

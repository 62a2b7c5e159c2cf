#include "c/guard.hpp"

#include <array>
#include <cstdio>

namespace {

/// Of fixed size, so that it can report a lack of memory.
thread_local std::array<char, 2048> last_error{};

}  // namespace

reion_status reion::c::remember(reion_status status, const char* text) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

const char* reion_last_error() { return last_error.data(); }

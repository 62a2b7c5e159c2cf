#pragma once

#include <new>

#include "reion/c/reion.h"
#include "reion/core/error.hpp"

namespace reion::c {

/// Keeps the text for `reion_last_error`, and returns the status.
reion_status remember(reion_status status, const char* text) noexcept;

template <class Work>
reion_status guard(const Work& work) noexcept {
  try {
    work();
    return REION_OK;
  } catch (const std::invalid_argument& error) {
    return remember(REION_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return remember(REION_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return remember(REION_FAILED, error.what());
  } catch (...) {
    return remember(REION_FAILED, "an unknown exception");
  }
}

template <class T>
T* given(const char* name, T* pointer) {
  require(pointer != nullptr, name, " is NULL");
  return pointer;
}

}  // namespace reion::c

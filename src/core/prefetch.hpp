#pragma once

#include <cstdint>

#include "reion/core/types.hpp"

namespace reion {

/// Asks for `count` elements, `ahead` elements past `data`, to be brought into the L2 cache. They
/// need not exist.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* data, Index count, Index ahead = 0) {
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(data) + ahead * sizeof(T);
  for (std::uintptr_t at = 0; at < count * sizeof(T); at += 64) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + at), 0, 2);  // NOLINT(*-int-to-ptr)
  }
}

}  // namespace reion

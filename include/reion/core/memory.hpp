#pragma once

#include <cstddef>
#include <string_view>

namespace reion {

/// Uninitialised memory on a cache-line boundary; large blocks ask for huge pages.
[[nodiscard]] void* allocate(std::size_t bytes);
void deallocate(void* memory) noexcept;

/// The memory that this process may use: the machine's, or a lower limit set by the process's
/// address-space limit or control group (as containers and batch systems do).
[[nodiscard]] double memory_limit_bytes();

/// Refuses `work`, with its estimate, if `bytes` exceeds `memory_limit_bytes()`.
void require_memory(std::string_view work, double bytes);

/// A standard allocator on `allocate`.
template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class U>
  Allocator(const Allocator<U>& /*other*/) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(reion::allocate(count * sizeof(T)));
  }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { reion::deallocate(memory); }
  friend bool operator==(Allocator, Allocator) = default;
};

}  // namespace reion

/// conda-forge's oneDNN and Highway each call one function that only a newer C++ runtime has. A
/// wheel must use the system's runtime, so it brings those two along.

#include <bit>
#include <cstdint>
#include <exception>

/// Called when an exception leaves a `noexcept` function.
[[noreturn]] void call_terminate(void* exception) asm("__cxa_call_terminate");
void call_terminate(void* /*exception*/) { std::terminate(); }

/// From bfloat16, which arrives in the low bits of a floating-point register.
float widen(float narrow) asm("__extendbfsf2");
float widen(float narrow) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(narrow) << 16U);
}

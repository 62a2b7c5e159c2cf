#pragma once

/// Kernels are compiled once per instruction set, inside `HWY_NAMESPACE`, and chosen at run time.
/// They mix Highway's vectors with plain loops over the per-cell functions of the public headers,
/// which the compiler vectorises for each set.

/// The body of a function that forwards to the best build of the template `kernel`.
#define REION_DISPATCH(kernel, ...) \
  HWY_EXPORT_T(Builds, kernel);     \
  return HWY_DYNAMIC_DISPATCH_T(Builds)(__VA_ARGS__)

#pragma once

#include "reion/core/workspace.hpp"

namespace reion::test {

/// A workspace on the GPU. Skips the test if there is none.
[[nodiscard]] Workspace gpu_workspace();

/// A workspace on the CPU, or on the GPU if `REION_TEST_DEVICE` is "cuda". Tests that use it are
/// tagged [device].
[[nodiscard]] Workspace device_workspace();

}  // namespace reion::test

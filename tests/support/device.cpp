#include "support/device.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace reion::test {

Workspace gpu_workspace() {
  try {
    return Workspace(Cuda{});
  } catch (const std::invalid_argument& refusal) {
    SKIP(refusal.what());
  }
  return Workspace();
}

Workspace device_workspace() {
  const char* device = std::getenv("REION_TEST_DEVICE");
  return device != nullptr && std::string_view(device) == "cuda" ? gpu_workspace() : Workspace();
}

}  // namespace reion::test

#include "reion/core/types.hpp"

namespace reion {

std::string_view version() { return REION_VERSION; }

}  // namespace reion

#include "cases.hpp"

namespace reion::bench {

void add_telescope_cases(Cases& /*all*/) {}

}  // namespace reion::bench

#include "cases.hpp"

namespace reion::bench {

void add_bubble_cases(Cases& /*all*/) {}

}  // namespace reion::bench

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reion/io/hdf5/writer.hpp"

namespace reion {

using NamedValues = std::map<std::string, double>;

/// Numbers in C order.
struct SampleArray {
  std::vector<Index> shape;
  std::vector<float> values;
  io::Labels labels;
};

/// A draw that did not become a sample.
struct Rejection {
  NamedValues parameters;
  /// Starts with "rejected" if the rule refused it, or with "failed" and the error.
  std::string reason;
};

/// All but the arrays.
struct SampleHeader {
  Index index = 0;
  std::uint64_t density_seed = 0;
  /// What was drawn, by dotted key.
  NamedValues parameters;
  /// What came of it, such as `delta_z`; NaN where that is not defined.
  NamedValues labels;
  /// The draws for this index that came before it.
  std::vector<Rejection> rejected;
};

struct Sample : SampleHeader {
  std::map<std::string, SampleArray> arrays;
};

}  // namespace reion

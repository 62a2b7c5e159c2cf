#pragma once

#include <highfive/H5Exception.hpp>
#include <highfive/H5Utility.hpp>
#include <string>
#include <string_view>

#include "reion/core/error.hpp"

namespace reion::io {

/// The deepest of HDF5's chain of errors, which is the one that names the cause.
[[nodiscard]] inline std::string root_cause(const HighFive::Exception& error) {
  const HighFive::Exception* deepest = &error;
  while (deepest->nextException() != nullptr) deepest = deepest->nextException();
  return deepest->what();
}

/// Runs `work` with HDF5's error printing off, then restores the host's setting. A failure becomes
/// a refusal that starts with `context`.
template <class Work>
auto quietly(std::string_view context, const Work& work) {
  const HighFive::SilenceHDF5 silence;
  try {
    return work();
  } catch (const HighFive::Exception& error) {
    fail(context, ": ", root_cause(error));
  }
}

}  // namespace reion::io

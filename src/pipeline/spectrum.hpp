#pragma once

#include "reion/core/section.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"

namespace reion {

/// Reads the sources' spectrum under `key`.
[[nodiscard]] SourceSpectrum read_spectrum(Section& parent, const std::string& key);

}  // namespace reion

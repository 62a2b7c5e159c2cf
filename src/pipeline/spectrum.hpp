#pragma once

#include "reion/ionization/profile/source_spectrum.hpp"
#include "reion/pipeline/section.hpp"

namespace reion {

/// Reads the sources' spectrum under `key`.
[[nodiscard]] SourceSpectrum read_spectrum(Section& parent, const std::string& key);

}  // namespace reion

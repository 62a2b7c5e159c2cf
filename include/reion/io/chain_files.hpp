#pragma once

/// A chain in GetDist's layout. `ROOT.txt` has a row for each walker at each step, burn-in
/// included: a weight of 1, minus the log posterior, and the parameters. `ROOT.paramnames` names
/// them.

#include <filesystem>

#include "reion/inference/chain.hpp"

namespace reion::io {

/// Each file appears whole or not at all. The first line of `ROOT.txt` is a comment with the
/// format's version, the names, the counts and the start, so that file alone restores the chain.
void write_chain(const std::filesystem::path& root, const Chain& chain);

/// Gives back the bits that were written, and refuses a file that has lost or gained rows.
[[nodiscard]] Chain read_chain(const std::filesystem::path& root);

}  // namespace reion::io

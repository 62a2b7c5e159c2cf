#pragma once

#include "reion/nn/tensor.hpp"

namespace reion {

/// How unlike two simulators are, with no training: the energy distance 2⟨|x − y|⟩ − ⟨|x − x′|⟩ −
/// ⟨|y − y′|⟩ between two batches of summaries, such as spectra. Each column is first scaled to
/// unit variance over both, and lengths are rms over columns. It is near 0 for one distribution.
/// The time grows as the square of the samples, of which a few hundred are enough.
[[nodiscard]] double energy_distance(nn::ConstView first, nn::ConstView second);

}  // namespace reion

#pragma once

#include <cstdint>

#include "reion/core/fft.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// The modes of a Gaussian field with zero mean and the linear power spectrum at z = 0.
template <Real T>
[[nodiscard]] Spectrum<T> gaussian_field(const Cosmology& cosmology, const Box& box,
                                         std::uint64_t seed, Workspace& workspace);

}  // namespace reion

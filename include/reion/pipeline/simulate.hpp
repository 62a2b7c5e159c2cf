#pragma once

#include <optional>
#include <variant>

#include "reion/pipeline/configuration.hpp"
#include "reion/signal/coeval.hpp"

namespace reion {

template <Real T>
using Simulation = std::variant<Coeval<T>, Lightcone<T>>;

/// The estimate of `simulate`'s peak memory.
template <Real T>
[[nodiscard]] double simulation_bytes(const Configuration& configuration);

/// Runs a configuration from its seed, or from the `linear_field` that it names, which the caller
/// reads. A run that cannot fit in memory is refused before any work.
template <Real T>
[[nodiscard]] Simulation<T> simulate(const Configuration& configuration, Workspace& workspace,
                                     std::optional<ViewOf<const T>> linear_field = {});

}  // namespace reion

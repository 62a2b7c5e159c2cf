#pragma once

#include "ionization/transfer/budget.hpp"
#include "reion/ionization/radiative_transfer.hpp"

namespace reion {

/// The recombination times that pass in `age_myr` for gas of mean density.
[[nodiscard]] double recombination_times(const Transport& transport, const Cosmology& cosmology,
                                         double z, double age_myr);

/// Spends a budget whose photons were emitted in `age_myr`, and may outnumber its demand. Its hard
/// photons and arrivals are this function's to set. `temperature_k` may be empty.
template <Real T>
PhotonCount transport_photons(const Transport& transport, double age_myr, Snapshot<T>& snapshot,
                              Budget<T> budget, View<T> temperature_k);

}  // namespace reion

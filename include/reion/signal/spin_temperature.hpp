#pragma once

#include <cstdint>

#include "reion/ionization/any_model.hpp"

namespace reion {

enum class SpinTemperature : std::uint8_t {
  /// Far above the CMB's.
  saturated,
  /// Equal to the gas temperature of a `ThermalModel`. Cold gas is then seen in absorption.
  gas,
};

template <Real T>
void require_spin_temperature(SpinTemperature spin_temperature, const AnyModel<T>& model) {
  require(spin_temperature == SpinTemperature::saturated || model.ionize_and_heat,
          R"(spin_temperature is "gas", but this model gives no gas temperature: radiative )",
          "transfer does");
}

}  // namespace reion

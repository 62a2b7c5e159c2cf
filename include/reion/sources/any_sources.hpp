#pragma once

#include <functional>

#include "reion/core/error.hpp"
#include "reion/sources/source_model.hpp"

namespace reion {

/// Any source model, behind one type that is itself a source model.
struct AnySources {
  std::function<double(double)> zeta;
  std::function<double(double, double)> weight;
  std::function<double(const Cosmology&, double)> min_mass_msun;

  /// Checks the model's parameters, if it has `validate()`.
  template <SourceModel Sources>
    requires(!std::same_as<Sources, AnySources>)
  AnySources(const Sources& sources)
      : zeta([sources](double z) { return sources.zeta(z); }),
        weight([sources](double mass, double z) { return sources.weight(mass, z); }),
        min_mass_msun([sources](const Cosmology& cosmology, double z) {
          return sources.min_mass_msun(cosmology, z);
        }) {
    validate_if_possible(sources);
  }
};

}  // namespace reion

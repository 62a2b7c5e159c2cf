#pragma once

#include <cmath>

namespace reion::profile {

/// The exact solution of dy/dt = s - u y over unit time, in the limits of small and large u too.
/// For a slab of optical depth u, `end` is the transmission, and u × `mean` the absorption.
struct Decay {
  explicit Decay(double u) {
    if (u < 0.03) {
      source_mean = 1.0 / 2 - u * (1.0 / 6 - u * (1.0 / 24 - u * (1.0 / 120)));
      mean = 1 - u * source_mean;
      end = 1 - u * mean;
    } else {
      const double inverse = 1 / u;
      end = u < 100 ? std::exp(-u) : 0;
      mean = (1 - end) * inverse;
      source_mean = (1 - mean) * inverse;
    }
  }

  /// y(1) = `end` y(0) + `mean` s, and y averages `mean` y(0) + `source_mean` s.
  double end;
  double mean;
  double source_mean;
};

}  // namespace reion::profile

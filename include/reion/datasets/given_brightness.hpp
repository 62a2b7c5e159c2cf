#pragma once

#include <optional>
#include <string>

#include "reion/datasets/products.hpp"
#include "reion/io/description.hpp"

namespace reion {

/// Someone's brightness [mK], with its box and redshifts. What the caller says of them comes first,
/// then what the file does, and last the configuration.
class GivenBrightness {
 public:
  struct Said {
    std::optional<std::array<double, 3>> length_mpc;
    /// Of a box, or of a lightcone's first slice.
    std::optional<double> redshift;
  };

  View<const float> brightness_mk;
  Box box;
  std::vector<double> redshifts;
  bool is_lightcone = false;

  GivenBrightness(const std::string& field, const Configuration& configuration,
                  const Said& said = {});
  /// From memory that outlives it.
  GivenBrightness(View<const float> field, const Configuration& configuration, const Said& said);

  [[nodiscard]] Sky sky(std::uint64_t seed) const {
    return {.box = box,
            .redshifts = redshifts,
            .is_lightcone = is_lightcone,
            .brightness_mk = brightness_mk,
            .seed = seed};
  }

 private:
  void place(const io::Description& about, const Configuration& configuration, const Said& said);

  std::shared_ptr<const Field<float>> read_;
};

}  // namespace reion

#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "reion/core/box.hpp"
#include "reion/io/npy.hpp"
#include "reion/ionization/any_model.hpp"
#include "reion/sources/mass_dependent_zeta.hpp"

namespace reion::test {

using Json = nlohmann::json;

/// A folder of another code's outputs, with its cases.json.
struct Oracle {
  std::filesystem::path folder;
  Json cases;

  [[nodiscard]] static Oracle bundled(const std::string& peer);
  /// The larger set. Skips the test if `REION_REFERENCE_DIR` is not set.
  [[nodiscard]] static Oracle reference(const std::string& peer);
  /// Runs the test once on each of the two.
  [[nodiscard]] static Oracle each(const std::string& peer);

  template <Real T>
  [[nodiscard]] Field<T> field(const Json& name) const {
    return io::read_npy_field<T>(folder / name.get<std::string>());
  }
  [[nodiscard]] xt::xarray<double> table(const Json& name) const {
    return io::read_npy<double>(folder / name.get<std::string>());
  }
};

/// The parts of a 21cmFAST case.
[[nodiscard]] Cosmology cosmology_of(const Json& entry);
[[nodiscard]] Box box_of(const Json& entry);
template <Real T>
[[nodiscard]] AnyModel<T> model_of(const Json& entry);

/// From 21cmFAST's F_STAR10, ALPHA_STAR, F_ESC10, ALPHA_ESC and M_TURN.
[[nodiscard]] MassDependentZeta park_sources(const std::array<double, 5>& peer);

}  // namespace reion::test

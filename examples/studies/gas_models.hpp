#pragma once

/// Coeval models of the gas, and their power spectra, for the igm study and the shipped emulator.

#include <vector>

#include "reion/learning/recipe.hpp"
#include "studies/study.hpp"

namespace reion::study {

inline constexpr double hubble = 0.7;

struct GasModel {
  /// The density field's seed.
  std::uint64_t field = 0;
  /// Whether the sizes have a log-normal fit, and whether it peaks beyond one cell.
  bool fitted = false;
  bool resolved = false;
  /// a, μ for r in Mpc, σ and x_HII.
  std::array<double, 4> gas{};
  double redshift = 0;
  /// R dP/dR, with unit area in r [Mpc/h].
  std::vector<double> sizes;
  std::vector<double> delta2;
  /// Of set II.
  double m_min_msun = 0;
  double zeta = 0;
};

using GasModels = std::vector<GasModel>;
using Row = std::vector<double>;
using Columns = std::function<Row(const GasModel&)>;

/// A data set's plan in the cosmology of Choudhury et al., with ionized fractions from 0.2 to 0.9.
/// `physics` is one of gas/*.json, or of simulators/*.json, whose model and priors it takes.
[[nodiscard]] Json gas_plan(const std::string& physics, Index cells, double length_mpc, Index count,
                            Index fields, std::uint64_t seed);

[[nodiscard]] GasModels gas_models(const DataSet& set);

/// The models of all excursion sets, of zreion and of radiative transfer, each thinned to a flat
/// distribution of x_HII. `changes` are merged into every plan.
[[nodiscard]] std::array<GasModels, 3> gas_families(const Study& study, const std::string& name,
                                                    Index cells, double length_mpc, Index count,
                                                    const Json& changes);
inline constexpr std::array family_names{"excursion_set", "zreion", "radiative_transfer"};

[[nodiscard]] GasModels where(GasModels models, const std::function<bool(const GasModel&)>& keep);
/// Takes every `period`th model out of `models`.
[[nodiscard]] GasModels take_every(GasModels& models, std::size_t period);
[[nodiscard]] nn::Tensor table_of(const GasModels& models, const Columns& columns);

/// An ELU network of `depth` hidden layers, trained for `epochs` at the larger scales.
[[nodiscard]] Recipe mlp_recipe(const Study& study, Index depth, Index width, Index epochs,
                                Index mixture_components = 0);

}  // namespace reion::study

#include "python/engine.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/spherical_average.hpp"

namespace reion::python {
namespace {

using Numbers = std::vector<double>;

nb::dict run_power(Engine& engine, const Cells& field, const Cells& other, bool cross,
                   const Lengths& length_mpc, Index count, const Numbers& edges, Taper taper,
                   int line_of_sight, bool is_map) {
  const Box box = box_of(field, length_mpc);
  const auto bins = edges.empty() ? WavenumberBins::logarithmic(box, count) : WavenumberBins{edges};
  PowerSpectrum spectrum = with_view(field, [&]<Real T>(View<const T> cells) {
    return engine.run([&](Workspace& workspace) {
      const PowerOptions options{taper, line_of_sight};
      return cross ? cross_spectrum(cells, view_of<T>(other), box, bins, workspace, options)
                   : power_spectrum(cells, box, bins, workspace, options);
    });
  });
  if (is_map) spectrum = as_map_spectrum(std::move(spectrum), box);
  return record("edges_per_mpc"_a = array_of(spectrum.edges_per_mpc),
                "k_per_mpc"_a = array_of(spectrum.k_per_mpc), "power"_a = array_of(spectrum.power),
                "delta2"_a = array_of(spectrum.delta2), "modes"_a = array_of(spectrum.modes),
                "power_error"_a = array_of(spectrum.power_error),
                "delta2_error"_a = array_of(spectrum.delta2_error));
}

nb::dict run_cylindrical(Engine& engine, const Cells& field, const Cells& other, bool cross,
                         const Lengths& length_mpc, Index count, const Numbers& across,
                         const Numbers& along, Taper taper, int line_of_sight) {
  const Box box = box_of(field, length_mpc);
  const auto bins = CylindricalBins{{across}, {along}}.or_logarithmic(box, count, line_of_sight);
  const CylindricalSpectrum spectrum = with_view(field, [&]<Real T>(View<const T> cells) {
    return engine.run([&](Workspace& workspace) {
      const PowerOptions options{taper, line_of_sight};
      return cross ? cylindrical_cross_spectrum(cells, view_of<T>(other), box, bins, workspace,
                                                options)
                   : cylindrical_spectrum(cells, box, bins, workspace, options);
    });
  });
  return record("k_perp_edges_per_mpc"_a = bins.across.edges_per_mpc,
                "k_par_edges_per_mpc"_a = bins.along.edges_per_mpc,
                "k_perp_per_mpc"_a = spectrum.k_perp_per_mpc,
                "k_par_per_mpc"_a = spectrum.k_par_per_mpc, "power"_a = spectrum.power,
                "power_error"_a = spectrum.power_error, "modes"_a = spectrum.modes);
}

Region select(Engine& engine, const Cells& field, const Lengths& length_mpc, double threshold,
              bool below) {
  return with_view(field, [&](auto cells) {
    return engine.run([&](Workspace& workspace) {
      return Region(cells, box_of(field, length_mpc),
                    {threshold, below ? Side::at_or_below : Side::at_or_above}, workspace);
    });
  });
}

nb::dict run_rays(Engine& engine, const Region& region, RayEstimator estimator, Index rays,
                  std::uint64_t seed, bool periodic, Index bins) {
  const BubbleSizes sizes = engine.run([&](Workspace& workspace) {
    return mean_free_path(region, {estimator, rays, seed, periodic, bins}, workspace);
  });
  const auto [curve, converged, residual] = fit_lognormal(sizes);
  return record("r_mpc"_a = array_of(sizes.r_mpc), "r_dp_dr"_a = array_of(sizes.r_dp_dr),
                "mean_r_mpc"_a = sizes.mean_r_mpc, "capped_fraction"_a = sizes.capped_fraction,
                "volume_fraction"_a = region.volume_fraction(), "a"_a = curve.a, "mu"_a = curve.mu,
                "sigma"_a = curve.sigma, "fit_converged"_a = converged);
}

nb::dict run_spheres(Engine& engine, const Cells& field, const Lengths& length_mpc,
                     double threshold, const Numbers& radii_mpc, bool periodic) {
  const SphereSizes sizes = with_view(field, [&](auto cells) {
    return engine.run([&](Workspace& workspace) {
      return spherical_average(cells, box_of(field, length_mpc), {threshold, radii_mpc, periodic},
                               workspace);
    });
  });
  return record("r_mpc"_a = array_of(sizes.r_mpc), "fraction"_a = array_of(sizes.fraction),
                "mean_r_mpc"_a = sizes.mean_r_mpc, "volume_fraction"_a = sizes.volume_fraction);
}

nb::dict run_sensitivity(Engine& engine, const std::string& text, const Numbers& edges,
                         const Numbers& k_per_mpc, const Numbers& delta2_mk2) {
  const Configuration c = engine.configuration(text);
  SensitivityOptions options = c.telescope.sensitivity;
  options.edges_per_mpc = edges;
  if (!k_per_mpc.empty()) options.signal = interpolate_signal(k_per_mpc, delta2_mk2);
  const Sensitivity errors = engine.run([&](Workspace& workspace) {
    return sensitivity(c.telescope.telescope, c.cosmology, c.redshift, options, workspace);
  });
  return record("k_per_mpc"_a = array_of(errors.k_per_mpc),
                "thermal_mk2"_a = array_of(errors.thermal_mk2),
                "sample_variance_mk2"_a = array_of(errors.sample_variance_mk2),
                "total_mk2"_a = array_of(errors.total_mk2), "modes"_a = array_of(errors.modes));
}

}  // namespace

void bind_statistics(nb::module_& module) {
  nb::enum_<Taper>(module, "Taper")
      .value("none", Taper::none)
      .value("hann", Taper::hann)
      .value("blackman_harris", Taper::blackman_harris);
  nb::enum_<RayEstimator>(module, "RayEstimator")
      .value("exact", RayEstimator::exact)
      .value("tools21cm", RayEstimator::tools21cm);
  std::ignore = nb::class_<Region>(module, "Region");
  module.def("power_spectrum", run_power);
  module.def("cylindrical_spectrum", run_cylindrical);
  module.def("select", select);
  module.def("mean_free_path", run_rays);
  module.def("spherical_average", run_spheres);
  module.def("sensitivity", run_sensitivity);
  module.def("friends_of_friends", [](Engine& engine, const Region& region, bool periodic) {
    return array_of(engine.run([&](Workspace& workspace) {
      return friends_of_friends(region, {periodic}, workspace).volume_mpc3;
    }));
  });
}

}  // namespace reion::python

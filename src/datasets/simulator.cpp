#include "datasets/simulator.hpp"

#include <algorithm>
#include <cmath>

#include "reion/density/perturb.hpp"

namespace reion {
namespace {

constexpr Index most_rejections = 100'000;
constexpr Index most_failures = 1000;

bool needs(const DataSetPlan& plan, DataProduct::Of field) {
  return std::ranges::any_of(plan.products(), [&](const DataProduct& product) {
    return product.kind != DataProduct::Kind::history && product.field == field;
  });
}

LightconeOptions lightcone_options(const DataSetPlan& plan, const Configuration& configuration) {
  LightconeOptions options = configuration.lightcone.value();
  options.keep_neutral_fraction = needs(plan, DataProduct::Of::neutral_fraction);
  options.keep_density = needs(plan, DataProduct::Of::density);
  return options;
}

Index planes_of(const Configuration& c) {
  if (!c.lightcone) return c.box.cells[2];
  const LightconeOptions& cone = *c.lightcone;
  return LightconeGeometry(c.cosmology, c.box, cone.z_min, cone.z_max, cone.step).slices();
}

/// Whether the error says nothing about the draw, so that another machine would not have met it.
bool is_the_machines(const std::exception& error, const Workspace& workspace) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return true;
  if (dynamic_cast<const std::invalid_argument*>(&error) == nullptr) return workspace.on_gpu();
  return std::string_view(error.what()).find(" memory") != std::string_view::npos;
}

View<const float> view_of(const std::optional<Field<float>>& field) {
  return field ? View<const float>(*field) : View<const float>();
}

}  // namespace

const InitialConditions<float>& Simulator::Universe::initial(const Configuration& configuration,
                                                             const Box& box, std::uint64_t seed,
                                                             Workspace& workspace) {
  const Json& resolved = configuration.resolved;
  const Json key{resolved["cosmology"], resolved["density"], box.cells, box.length_mpc, seed};
  if (!initial_ || key != key_) {
    snapshot_.reset();
    initial_.emplace(configuration.cosmology, box, seed, workspace, configuration.density);
    key_ = key;
  }
  return initial_.value();
}

Coeval<float> Simulator::Universe::coeval(const AnyModel<float>& model,
                                          const CoevalOptions& options, bool with_density,
                                          Workspace& workspace) {
  const InitialConditions<float>& initial = initial_.value();
  if (model.reionization_redshift || with_density)
    return simulate_coeval(model, initial, options, workspace);
  if (!snapshot_ || snapshot_->redshift() != options.redshift) {
    snapshot_.reset();
    const View<float> density = density_.emplace(initial.box().cells, workspace).view();
    perturb(initial, options.redshift, density, workspace);
    snapshot_ = std::make_unique<Snapshot<float>>(initial.cosmology(), initial.box(),
                                                  options.redshift, density, workspace);
    snapshot_->set_halo_seed(initial.seed());
  }
  return ionize_snapshot(model, *snapshot_, options);
}

void Simulator::check(const DataSetPlan& plan, const Workspace& workspace) {
  const Configuration& c = plan.typical();
  const AnyModel<float>& model = c.model.in_precision<float>();
  require_spin_temperature(c.spin_temperature, model);
  if (!model.runs_on_gpu) workspace.require_cpu("this ionization model");
  if (c.redshift_space == RedshiftSpace::cell_moving) workspace.require_cpu("cell moving");
  const Index planes = planes_of(c);
  for (const DataProduct& product : plan.products()) product.require_planes(planes);
}

double Simulator::bytes(const DataSetPlan& plan) {
  const Configuration& c = plan.typical();
  const bool observed = std::ranges::any_of(plan.products(), &DataProduct::telescope);
  const AnyModel<float>& model = c.model.in_precision<float>();
  const double fields =
      c.lightcone ? lightcone_bytes<float>(model, c.cosmology, c.box, lightcone_options(plan, c))
                  : coeval_bytes<float>(model, c.box);
  double cubes = 0;
  for (const DataProduct& product : plan.products()) {
    if (product.kind == DataProduct::Kind::cube)
      cubes += static_cast<double>(product.planes > 0 ? product.planes : planes_of(c));
  }
  cubes *= c.box.field_bytes<float>() / static_cast<double>(c.box.cells[2]);
  return InitialConditions<float>::stored_bytes(c.box, c.density) + cubes +
         std::max(InitialConditions<float>::scratch_bytes(c.box, c.density),
                  fields * (observed ? 1.6 : 1));
}

Sample Simulator::make(Index index) {
  Sample sample{{.index = index, .density_seed = plan_.density_seed(index)}};
  for (Index attempt = 0, failures = 0;; ++attempt) {
    sample.parameters = plan_.draw(index, attempt);
    std::string reason;
    try {
      const Configuration configuration = plan_.configuration(sample.parameters);
      reason = try_small_box(configuration, sample.density_seed);
      if (reason.empty()) reason = try_whole(configuration, sample);
    } catch (const std::exception& error) {
      if (is_the_machines(error, workspace_)) throw;
      reason = join("failed: ", error.what());
      ++failures;
    }
    if (reason.empty()) return sample;
    // With no priors, every draw is the same.
    require(!plan_.priors().empty() && attempt + 1 < most_rejections && failures < most_failures,
            "none of ", attempt + 1, " draws made sample ", index, ". The last one ",
            reason.starts_with("failed") ? "" : "was ", reason);
    sample.rejected.push_back({sample.parameters, reason});
    sample.arrays.clear();
  }
}

std::string Simulator::try_small_box(const Configuration& configuration,
                                     std::uint64_t density_seed) {
  // The ionized fraction of this many cells is within the margin of a large box's.
  constexpr Index side = 32;
  constexpr double margin = 0.1;
  Box box = configuration.box;
  for (int axis = 0; axis < 3; ++axis) {
    box.cells[axis] = std::min(box.cells[axis], side);
    box.length_mpc[axis] = configuration.box.cell_mpc(axis) * static_cast<double>(box.cells[axis]);
  }
  // A small box of small cells is no fair sample, so the sample's own is tried in its place.
  const bool own = box.volume_mpc3() < 1e6 || box == configuration.box;
  if (plan_.accepted().empty() || (own && !configuration.lightcone)) return {};
  Universe& trial = own ? whole_ : small_;
  trial.initial(configuration, own ? configuration.box : box,
                own ? density_seed : plan_.typical().seed, workspace_);
  const auto ionized = [&](double z) {
    return 1 - trial
                   .coeval(configuration.model.in_precision<float>(),
                           {.redshift = z, .brightness = false}, false, workspace_)
                   .mean_x_hi;
  };
  // The bounds that the rule sets on the ionized fraction at each redshift.
  std::map<double, DataSetPlan::Range> bounds;
  const auto crosses = [&](double level, const DataSetPlan::Range& z) {
    const LightconeOptions& cone = configuration.lightcone.value();
    // The labels are interpolated, so only the nodes beyond the range's ends are bound.
    const auto steps = [&](double redshift) {
      return std::log((1 + std::max(redshift, cone.z_min)) / (1 + cone.z_min)) /
             std::log(cone.step);
    };
    const auto node = [&](double n) {
      return n > 0 ? (1 + cone.z_min) * std::pow(cone.step, n) - 1 : cone.z_min;
    };
    double& least = bounds[node(std::floor(steps(std::min(z.low, cone.z_max))))].low;
    least = std::max(least, level);
    double& most =
        bounds[std::min(node(std::ceil(steps(z.high))), (1 + cone.z_max) * cone.step - 1)].high;
    most = std::min(most, level);
  };
  for (const auto& [label, range] : plan_.accepted()) {
    if (label == "mean_x_hi") {
      bounds[configuration.redshift] = {1 - range.high, 1 - range.low};
    } else if (label == "delta_z") {
      crosses(0.25, {});
      crosses(0.75, {});
    } else {
      crosses(std::stod(label.substr(1)) / 100, range);
    }
  }
  for (const auto& [z, range] : bounds) {
    const double found = ionized(z);
    if (found < range.low - margin || found > range.high + margin) {
      return join("rejected: a trial box is ", std::round(100 * found), "% ionized at z = ", z);
    }
  }
  return {};
}

std::string Simulator::try_whole(const Configuration& configuration, Sample& sample) {
  const AnyModel<float>& model = configuration.model.in_precision<float>();
  const auto& initial =
      whole_.initial(configuration, configuration.box, sample.density_seed, workspace_);
  const std::uint64_t seed = plan_.sample_seed(sample.index);
  if (configuration.lightcone) {
    const Lightcone<float> cone =
        simulate_lightcone(model, initial, lightcone_options(plan_, configuration), workspace_);
    for (const auto& [name, value] : cone.history.milestones().named())
      sample.labels[name] = value.value_or(NAN);
    return finish({cone.box, cone.geometry.slice_redshift, true, cone.brightness_mk,
                   view_of(cone.neutral_fraction), view_of(cone.density), &cone.history,
                   configuration.box.cells[2], seed},
                  configuration, sample);
  }
  CoevalOptions options = configuration.coeval_options();
  options.brightness = needs(plan_, DataProduct::Of::brightness);
  const Coeval<float> box =
      whole_.coeval(model, options, needs(plan_, DataProduct::Of::density), workspace_);
  sample.labels["mean_x_hi"] = box.mean_x_hi;
  if (box.photons) sample.labels["amplitude"] = box.photons->amplitude;
  return finish({box.box,
                 {&box.redshift, 1},
                 false,
                 box.brightness_mk,
                 box.neutral_fraction,
                 box.density,
                 nullptr,
                 0,
                 seed},
                configuration, sample);
}

std::string Simulator::finish(const Sky& sky, const Configuration& configuration,
                              Sample& sample) const {
  for (const auto& [label, range] : plan_.accepted()) {
    const double value = sample.labels.at(label);
    if (std::isnan(value)) return join("rejected: ", label, " is not reached");
    if (value < range.low || value > range.high) return join("rejected: ", label, " is ", value);
  }
  measure_products(plan_.products(), sky, configuration, host_, sample);
  return {};
}

}  // namespace reion

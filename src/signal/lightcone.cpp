#include "reion/signal/lightcone.hpp"

#include <algorithm>
#include <array>

#include "core/cell_loops.hpp"
#include "core/product.hpp"
#include "reion/density/perturb.hpp"
#include "reion/density/velocity.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"
#include "signal/slices.hpp"
#include "signal/survey.hpp"

namespace reion {
namespace {

/// Builds a lightcone node by node, in any order. It works with the line of sight first.
template <Real T>
class Builder {
 public:
  Builder(const AnyModel<T>& model, const InitialConditions<T>& initial,
          const LightconeOptions& options, Workspace& workspace)
      : model_(model),
        initial_(initial),
        options_(options),
        workspace_(workspace),
        turned_(initial.box().permuted(line_of_sight_first)),
        density_(turned_.cells, workspace),
        cone_{.box = initial.box(),
              .geometry = {initial.cosmology(), initial.box(), options.z_min, options.z_max,
                           options.step}} {
    require_spin_temperature(options.spin_temperature, model);
    cone_.box.cells[2] = geometry().slices();
    cone_.box.length_mpc[2] = static_cast<double>(geometry().slices()) * turned_.cell_mpc(0);
    cone_.history = {geometry().node_redshift, std::vector<double>(geometry().nodes())};
    start(brightness_);
    if (options.keep_neutral_fraction) start(neutral_fraction_);
    if (options.keep_density || (options.times_from_lightcone && model.reionization_redshift))
      start(kept_density_);
    cone_.redshift_space = options.redshift_space;
    if (options.redshift_space == RedshiftSpace::cell_moving) {
      workspace.require_cpu("cell moving");
      start(velocity_);
    }
  }

  Lightcone<T> build() && {
    if (model_.reionization_redshift) {
      from_reionization_times();
    } else if (model_.ionize_planes && !options_.whole_boxes &&
               options_.spin_temperature == SpinTemperature::saturated) {
      from_slabs();
    } else {
      for (Index node = 0; node < geometry().nodes(); ++node) add_whole_box(node);
    }
    if (velocity_) {
      move_cells(RealSpace<T>(brightness_->view()), {velocity_->view()}, cone_.box,
                 initial_.cosmology(), geometry().slice_redshift, brightness_->view(), workspace_);
    }
    cone_.brightness_mk = brightness_->take();
    if (neutral_fraction_) cone_.neutral_fraction = neutral_fraction_->take();
    if (kept_density_ && options_.keep_density) cone_.density = kept_density_->take();
    return std::move(cone_);
  }

 private:
  [[nodiscard]] const LightconeGeometry& geometry() const { return cone_.geometry; }

  void start(std::optional<Product<T>>& field) const {
    fill(field.emplace(cone_.box.cells, workspace_).view(), 0, workspace_);
  }

  [[nodiscard]] Snapshot<T> turned_snapshot(double z) const {
    perturb(initial_, z, density_.view().permuted(line_of_sight_last), workspace_);
    Snapshot<T> snapshot(initial_.cosmology(), turned_, z, density_.view(), workspace_);
    snapshot.set_halo_seed(initial_.seed());
    return snapshot;
  }

  /// Runs a model that expects the user's axes, and turns what it writes into `turned`.
  template <class Run>
  void run_unturned(const Snapshot<T>& snapshot, View<T> turned, const Run& run) const {
    Snapshot<T> unturned(initial_.cosmology(), initial_.box(), snapshot.redshift(),
                         snapshot.density().permuted(line_of_sight_last), workspace_);
    unturned.set_halo_seed(initial_.seed());
    write_contiguous(turned.permuted(line_of_sight_last), workspace_,
                     [&](View<T> field) { run(unturned, field); });
  }

  /// Adds a node's share to the slices. `ionize_slab(first_plane, slab)` gives its neutral
  /// fraction. `emitting` is the whole box's emitting fraction, if that is not the same.
  template <class IonizeSlab>
  void add_node(Index node, Snapshot<T>& snapshot, const IonizeSlab& ionize_slab,
                View<const T> emitting = {}) {
    const LightconeGeometry::Share share = geometry().share_of(node);
    if (!share.weights.empty()) {
      const Index planes = std::min(std::ssize(share.weights), turned_.cells[0]);
      const ScratchField<T> scratch({planes, turned_.cells[1], turned_.cells[2]}, workspace_);
      const View<T> slab = scratch.view();
      ionize_slab(share.first_slice, slab);
      if (checked_mean_neutral_fraction<T>(slab, workspace_) > 0) {
        if (neutral_fraction_) add_to_slices<T>(slab, share, neutral_fraction_->view(), workspace_);
        if (emitting.data() != nullptr) copy_planes(emitting, share.first_slice, slab, workspace_);
        brightness_temperature(
            snapshot, slab, slab,
            {.redshift_space = velocity_ ? RedshiftSpace::none : options_.redshift_space,
             .line_of_sight = 0,
             .first_plane = share.first_slice});
        add_to_slices<T>(slab, share, brightness_->view(), workspace_);
      }
      if (velocity_) {
        inverse_transform(snapshot.spectrum(), velocity_filter(snapshot, 0), slab, workspace_,
                          share.first_slice);
        add_to_slices<T>(slab, share, velocity_->view(), workspace_);
      }
      if (kept_density_) {
        copy_planes(snapshot.density(), share.first_slice, slab, workspace_);
        add_to_slices<T>(slab, share, kept_density_->view(), workspace_);
      }
    }
    count_node();
  }

  /// Adds a node whose slices all have one neutral fraction. With no neutral gas it is nearly free.
  void add_uniform_node(Index node, T neutral_fraction) {
    if (neutral_fraction == 0 && !kept_density_ && !velocity_) return count_node();
    Snapshot<T> snapshot = turned_snapshot(geometry().node_redshift[node]);
    add_node(node, snapshot, [&](Index /*first_plane*/, View<T> slab) {
      fill(slab, neutral_fraction, workspace_);
    });
  }

  void count_node() {
    ++nodes_done_;
    if (options_.progress) options_.progress(nodes_done_, geometry().nodes());
  }

  Calibration add_whole_box(Index node) {
    Snapshot<T> snapshot = turned_snapshot(geometry().node_redshift[node]);
    const ScratchField<T> neutral(turned_.cells, workspace_);
    Calibration calibration;
    std::optional<ScratchField<T>> emitting;
    if (options_.spin_temperature == SpinTemperature::gas) {
      const ScratchField<T> temperature(initial_.box().cells, workspace_);
      run_unturned(snapshot, neutral.view(), [&](Snapshot<T>& unturned, View<T> field) {
        model_.ionize_and_heat(unturned, field, temperature.view());
      });
      emitting_fraction(snapshot, neutral.view(), temperature.view().permuted(line_of_sight_first),
                        emitting.emplace(turned_.cells, workspace_).view());
    } else if (model_.ionize_planes) {
      calibration = model_.ionize_box(snapshot, neutral.view());
    } else {
      run_unturned(snapshot, neutral.view(), model_.ionize_box);
    }
    cone_.history.mean_x_hi[node] = checked_mean_neutral_fraction<T>(neutral.view(), workspace_);
    ++cone_.whole_boxes;
    add_node(
        node, snapshot,
        [&](Index first_plane, View<T> slab) {
          copy_planes(neutral.view(), first_plane, slab, workspace_);
        },
        emitting ? emitting->view() : View<T>{});
    return calibration;
  }

  void from_slabs() {
    std::vector<double> photons(geometry().nodes());
    std::ranges::transform(geometry().node_redshift, photons.begin(), [&](double z) {
      return model_.photons_per_baryon(initial_.cosmology(), z);
    });
    Survey survey(geometry().node_redshift, photons);
    while (const std::optional<Index> node = survey.next()) {
      Calibration calibration = add_whole_box(*node);
      survey.record(*node, cone_.history.mean_x_hi[*node], std::move(calibration));
    }

    for (Index node = 0; node < geometry().nodes(); ++node) {
      if (survey.is_anchor(node)) continue;
      const Survey::Estimate estimate = survey.estimate(node);
      double& mean_x_hi = cone_.history.mean_x_hi[node];
      mean_x_hi = estimate.mean_x_hi;
      if (mean_x_hi == 0) {
        add_uniform_node(node, 0);
        continue;
      }
      Snapshot<T> snapshot = turned_snapshot(geometry().node_redshift[node]);
      add_node(node, snapshot, [&](Index first_plane, View<T> slab) {
        model_.ionize_planes(snapshot, estimate.calibration, first_plane, slab);
        // Before reionization begins, any slab is as good as the box.
        if (photons[node] < negligible_photons_per_baryon) {
          mean_x_hi = checked_mean_neutral_fraction<T>(slab, workspace_);
        }
      });
    }
  }

  void from_reionization_times() {
    ScratchField<T> z_re(turned_.cells, workspace_);
    double last_ionized = 0;
    run_unturned(turned_snapshot(model_.density_redshift), z_re.view(),
                 [&](Snapshot<T>& snapshot, View<T> field) {
                   last_ionized = reionization_redshift(model_, snapshot, field).min;
                 });
    cone_.history = history_of<T>(z_re.view(), geometry().node_redshift, workspace_);

    if (options_.times_from_lightcone) last_ionized = 0;

    // The nodes shine as if neutral, and then the ionized cells of each slice are put out.
    for (Index node = 0; node < geometry().nodes(); ++node) {
      const bool dark =
          node + 1 < geometry().nodes() && geometry().node_redshift[node + 1] < last_ionized;
      add_uniform_node(node, dark ? 0 : 1);
    }
    if (options_.times_from_lightcone) {
      Snapshot<T> whole(initial_.cosmology(), cone_.box, model_.density_redshift,
                        kept_density_.value().view(), workspace_);
      z_re = {cone_.box.permuted(line_of_sight_first).cells, workspace_};
      reionization_redshift(model_, whole, z_re.view().permuted(line_of_sight_last));
    }
    ionize_slices<T>(z_re.view(), geometry().slice_redshift, brightness_->view(),
                     neutral_fraction_ ? neutral_fraction_->view() : View<T>{}, workspace_);
  }

  const AnyModel<T>& model_;
  const InitialConditions<T>& initial_;
  const LightconeOptions& options_;
  Workspace& workspace_;
  Box turned_;
  ScratchField<T> density_;
  Lightcone<T> cone_;
  std::optional<Product<T>> brightness_;
  std::optional<Product<T>> neutral_fraction_;
  std::optional<Product<T>> kept_density_;
  std::optional<Product<T>> velocity_;
  Index nodes_done_ = 0;
};

}  // namespace

template <Real T>
double lightcone_bytes(const ModelOf<T>& model, const Cosmology& cosmology, const Box& box,
                       const LightconeOptions& options) {
  const LightconeGeometry geometry(cosmology, box, options.z_min, options.z_max, options.step);
  const int fields = 1 + int{options.keep_neutral_fraction} + int{options.keep_density} +
                     4 * int{options.times_from_lightcone} +
                     int{options.redshift_space == RedshiftSpace::cell_moving};
  const double depth = static_cast<double>(geometry.slices()) / static_cast<double>(box.cells[2]);
  return box.field_bytes<T>() * (7 + model.extra_fields + fields * depth);
}

template <Real T>
Lightcone<T> simulate_lightcone(const ModelOf<T>& model, const InitialConditions<T>& initial,
                                const LightconeOptions& options, Workspace& workspace) {
  const Box& box = initial.box();
  workspace.require_memory("a lightcone from a box of " + to_string(box.cells) + " cells",
                           InitialConditions<T>::stored_bytes(box, initial.options()) +
                               lightcone_bytes<T>(model, initial.cosmology(), box, options));
  return Builder<T>(model, initial, options, workspace).build();
}

#define REION_INSTANTIATE(T)                                                               \
  template double lightcone_bytes<T>(const ModelOf<T>&, const Cosmology&, const Box&,      \
                                     const LightconeOptions&);                             \
  template Lightcone<T> simulate_lightcone(const ModelOf<T>&, const InitialConditions<T>&, \
                                           const LightconeOptions&, Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

#include "reion/ionization/radiative_transfer.hpp"

#include <cmath>

#include "ionization/transfer/cell_kernels.hpp"
#include "ionization/transfer/transport.hpp"
#include "reion/ionization/emission.hpp"

namespace reion {
namespace {

/// Calls `ionized_at(spent)` until it returns `target` to within `tolerance`. Both are shares, of
/// the demand and of the volume, so they meet at 0 and 1 and are never far apart. `scatter` is the
/// demand's deviation over its mean.
void solve_for_share(double target, double tolerance, double scatter,
                     const std::function<double(double)>& ionized_at) {
  struct Point {
    double spent;
    double excess;
  };
  Point low{0, -target};
  Point high{1, 1 - target};
  Point last = target < 0.5 ? low : high;
  // Dense gas is ionized first, and so takes more than its share.
  double spent = target + std::min(scatter, 0.9) * target * (1 - target);
  for (int round = 0; round < 60; ++round) {
    const Point point{spent, ionized_at(spent) - target};
    if (std::abs(point.excess) <= tolerance) return;
    (point.excess < 0 ? low : high) = point;
    spent -= point.excess * (point.spent - last.spent) / (point.excess - last.excess);
    if (!(spent > low.spent && spent < high.spent)) spent = (low.spent + high.spent) / 2;
    last = point;
  }
  fail("no amplitude ionizes ", target, " of the volume to within model.tolerance = ", tolerance,
       ": the map jumps from ", target + low.excess, " to ", target + high.excess);
}

}  // namespace

void RadiativeTransfer::validate() const {
  require_age(age_myr);
  transport.validate();
  if (ionized_fraction) require_between("model.ionized_fraction", *ionized_fraction, 0, 1);
  require_between("model.tolerance", tolerance, 1e-6, 1);
}

template <Real T>
PhotonCount RadiativeTransfer::ionize(Snapshot<T>& snapshot, ViewOf<T> neutral_fraction,
                                      ViewOf<T> temperature_k) const {
  validate();
  const Box& box = snapshot.box();
  Workspace& workspace = snapshot.workspace();
  workspace.require_cpu("radiative transfer");
  require_shape("the neutral fraction", neutral_fraction.shape(), box.cells);
  const bool heated = temperature_k.data() != nullptr;
  if (heated) require_shape("the temperature", temperature_k.shape(), box.cells);

  const ScratchField<T> photons(box.cells, workspace);
  emit_photons(sources, age_myr, snapshot, photons.view());
  const ScratchField<T> demand(box.cells, workspace);
  find_demand(snapshot.density(),
              recombination_times(transport, snapshot.cosmology(), snapshot.redshift(), age_myr),
              demand.view(), workspace);

  PhotonCount count;
  const auto write = [&](View<T> neutral, View<T> temperature) {
    const auto mean = [&](View<T> field) { return summarise<T>("a field", field, workspace).mean; };
    const auto map_at = [&](double amplitude) {
      count = transport_photons<T>(transport, age_myr, snapshot,
                                   {box, photons.view(), amplitude, demand.view(), neutral},
                                   temperature);
    };
    if (!ionized_fraction) return map_at(1);
    const double need = mean(demand.view());
    // With the demand d as its own unmet share, this sums d - d².
    const double square = need - demand_met<T>(demand.view(), demand.view(), workspace) /
                                     static_cast<double>(box.size());
    const double scatter = std::sqrt(std::max(square / (need * need) - 1, 0.0));
    const double saturating = need / mean(photons.view());
    require(saturating < 1e30, "no amplitude can give model.ionized_fraction, as no source shines");
    solve_for_share(*ionized_fraction, tolerance, scatter, [&](double spent) {
      map_at(spent * saturating);
      return 1 - mean(neutral);
    });
  };
  write_contiguous(neutral_fraction, workspace, [&](View<T> neutral) {
    if (!heated) return write(neutral, {});
    write_contiguous(temperature_k, workspace, [&](View<T> field) { write(neutral, field); });
  });
  return count;
}

template PhotonCount RadiativeTransfer::ionize(Snapshot<float>&, View<float>, View<float>) const;
template PhotonCount RadiativeTransfer::ionize(Snapshot<double>&, View<double>, View<double>) const;

}  // namespace reion

#include "ionization/transfer/cell_kernels.hpp"

#include <numeric>
#include <vector>

#include "core/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ionization/transfer/cell_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Beyond this, e^-x is lost beside 1.
constexpr int deepest = 60;

template <Real T>
void demand_loop(const T* density, T recombinations, T* demand, Index count) {
  for (Index i = 0; i < count; ++i) demand[i] = gas_of(density[i]);
  if (recombinations == 0) return;
  const hn::ScalableTag<T> d;
  for (Index i = 0; i < count; i += hn::Lanes(d)) {
    const auto gas = hn::LoadN(d, demand + i, count - i);
    const auto theta = hn::Max(gas * hn::Set(d, recombinations), hn::Set(d, T{1e-20F}));
    const auto lost = hn::Neg(hn::Expm1(d, hn::Neg(hn::Min(theta, hn::Set(d, deepest)))));
    hn::StoreN(gas * (theta / lost), d, demand + i, count - i);
  }
}

template <Real T>
void collapse_loop(const CollapseFit<T> fit, const T* smoothed, const T* density, T* mass,
                   Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    mass[i] =
        std::max(1 + density[i], T{0}) * CollapseFit<T>::relative_fraction(fit.root(smoothed[i]));
  }
}

template <Real T>
double met_loop(const T* demand, const T* unmet, Index count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) sum += double{demand[i]} * (1 - double{unmet[i]});
  return sum;
}

template <Real T>
Absorption exposure_loop(const T* demand, const T* unmet, const T* exposure, T strength, T* after,
                         Index count) {
  const hn::ScalableTag<T> d;
  for (Index i = 0; i < count; i += hn::Lanes(d)) {
    const auto depth =
        hn::Min(hn::LoadN(d, exposure + i, count - i) * hn::Set(d, strength), hn::Set(d, deepest));
    hn::StoreN(hn::LoadN(d, unmet + i, count - i) * hn::Exp(d, hn::Neg(depth)), d, after + i,
               count - i);
  }
  double photons = 0;
  double slope = 0;
#pragma omp simd reduction(+ : photons, slope)
  for (Index i = 0; i < count; ++i) {
    photons += double{demand[i]} * (double{unmet[i]} - double{after[i]});
    slope += double{demand[i]} * after[i] * exposure[i];
  }
  return {photons, slope};
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void find_demand(View<const T> density, double recombinations, View<T> demand,
                 const Workspace& workspace) {
  workspace.parallel_for(demand.shape()[0], [&](Index i, int) {
    REION_DISPATCH(demand_loop<T>, density.plane(i), static_cast<T>(recombinations),
                   demand.plane(i), demand.plane_size());
  });
}

template <Real T>
void find_collapsed_mass(const CollapseFit<T>& fit, View<const T> smoothed, View<const T> density,
                         View<T> mass, const Workspace& workspace) {
  workspace.parallel_for(mass.shape()[0], [&](Index i, int) {
    REION_DISPATCH(collapse_loop<T>, fit, smoothed.plane(i), density.plane(i), mass.plane(i),
                   mass.plane_size());
  });
}

template <Real T>
double demand_met(View<const T> demand, View<const T> unmet, const Workspace& workspace) {
  const auto of_plane = [&](Index i) {
    REION_DISPATCH(met_loop<T>, demand.plane(i), unmet.plane(i), demand.plane_size());
  };
  std::vector<double> sums(demand.shape()[0]);
  workspace.parallel_for(std::ssize(sums), [&](Index i, int) { sums[i] = of_plane(i); });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <Real T>
Absorption expose(View<const T> demand, View<const T> unmet, View<const T> exposure,
                  double strength, View<T> after, const Workspace& workspace) {
  const auto of_plane = [&](Index i) {
    REION_DISPATCH(exposure_loop<T>, demand.plane(i), unmet.plane(i), exposure.plane(i),
                   static_cast<T>(strength), after.plane(i), after.plane_size());
  };
  std::vector<Absorption> sums(after.shape()[0]);
  workspace.parallel_for(std::ssize(sums), [&](Index i, int) { sums[i] = of_plane(i); });
  Absorption total;
  for (const Absorption& sum : sums) total = {total.photons + sum.photons, total.slope + sum.slope};
  return total;
}

#define REION_INSTANTIATE(T)                                                                      \
  template void find_demand(View<const T>, double, View<T>, const Workspace&);                    \
  template void find_collapsed_mass(const CollapseFit<T>&, View<const T>, View<const T>, View<T>, \
                                    const Workspace&);                                            \
  template double demand_met(View<const T>, View<const T>, const Workspace&);                     \
  template Absorption expose(View<const T>, View<const T>, View<const T>, double, View<T>,        \
                             const Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif

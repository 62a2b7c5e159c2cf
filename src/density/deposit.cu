/// Particles add to whole-number counters, so the order of the atomics cannot change the result.

#include "core/cell_loops.cuh"
#include "density/particles.hpp"

namespace reion::gpu {
namespace {

using Counter = unsigned long long;
/// Counts to the mean cell's mass. A cell can then hold 10⁸ times that.
constexpr double counts_per_mass = 0x1p36;

template <Real T>
struct DepositParticle {
  Particles<T> particles;
  View<Counter> counters;

  __device__ void operator()(Index i, Index j, Index k) const {
    const Index at = &counters(i, j, k) - counters.data();
    const std::array shifts{particles.motion[0].shift(at), particles.motion[1].shift(at),
                            particles.motion[2].shift(at)};
    for_each_share<T>(
        particles, {i, j, k}, shifts, particles.mass_of(at) * static_cast<T>(counts_per_mass),
        [&](Index plane, Index row, Index column, T mass) {
          if (mass == 0) return;
          const auto counts = static_cast<Counter>(llrint(mass));
          atomicAdd(&counters(wrap_nearby(plane, counters.shape()[0]), row, column), counts);
        });
  }
};

template <Real T>
struct CollectCounts {
  const Counter* counters;
  Deposit mode;
  T* density;

  __device__ void operator()(Index i) const {
    const double mass = static_cast<double>(static_cast<long long>(counters[i])) / counts_per_mass;
    density[i] = static_cast<T>(mass + (mode == Deposit::start ? -1 : density[i]));
  }
};

}  // namespace

template <Real T>
void deposit(const Particles<T>& particles, Deposit mode, View<T> density, Workspace& workspace) {
  const ScratchField<Counter> counters(particles.cells, workspace);
  check(cudaMemsetAsync(counters.view().data(), 0, density.size() * sizeof(Counter),
                        workspace.gpu().stream()));
  for_grid(DepositParticle<T>{particles, counters.view()}, particles.cells, workspace);
  gpu::for_cells(CollectCounts<T>{counters.view().data(), mode, density.data()}, density.size(),
                 workspace);
}

template void deposit(const Particles<float>&, Deposit, View<float>, Workspace&);
template void deposit(const Particles<double>&, Deposit, View<double>, Workspace&);

}  // namespace reion::gpu

#include "core/cell_loops.cuh"
#include "density/operations.hpp"
#include "reion/density/cell_physics.hpp"

namespace reion::gpu {
namespace {

template <Real T>
struct DrawMode {
  Box box;
  std::uint64_t seed;
  RadialLookup<T> rms;
  View<T> real_parts;

  __device__ void operator()(Index k0, Index k1, Index k2) const {
    const ModeDraw<T> draw = draw_mode<T>(seed, box.frequency(0, k0), box.frequency(1, k1), k2);
    const T modulus = rms(k0, k1, k2) * sqrt(abs(log(draw.amplitude)));
    T* mode = &real_parts(k0, k1, k2);
    mode[0] = modulus * cospi(2 * draw.phase);
    mode[1] = modulus * sinpi(2 * draw.phase);
  }
};

}  // namespace

template <Real T>
void draw_modes(const Spectrum<T>& modes, std::uint64_t seed, const RadialTable<T>& rms,
                Workspace& workspace) {
  const Scratch<T> table = upload(rms.values, workspace);
  for_grid(DrawMode<T>{modes.box(), seed, rms.lookup(table.get()), modes.real_parts()},
           modes.real_parts().shape(), workspace);
}

template void draw_modes(const Spectrum<float>&, std::uint64_t, const RadialTable<float>&,
                         Workspace&);
template void draw_modes(const Spectrum<double>&, std::uint64_t, const RadialTable<double>&,
                         Workspace&);
REION_GPU_OPERATION(MakeHermitian);
REION_GPU_OPERATION(SubtractTide);

}  // namespace reion::gpu

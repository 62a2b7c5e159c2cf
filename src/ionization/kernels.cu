#include "core/cell_loops.cuh"
#include "ionization/kernels.hpp"

namespace reion::gpu {

REION_GPU_OPERATION(ApplyVerdict);
REION_GPU_OPERATION(Settle);
REION_GPU_OPERATION(SettleUniformly);
REION_GPU_OPERATION(NeutralAt);
template double sum_cells(const NextRadius<float>&, Index, const Workspace&);
template double sum_cells(const NextRadius<double>&, Index, const Workspace&);

}  // namespace reion::gpu

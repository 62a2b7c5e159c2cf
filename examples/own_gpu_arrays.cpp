// A host code ionizes a density that is already on the GPU, on a stream of its own.

#include <cuda_runtime_api.h>

#include <iostream>

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"

int main() {
  const auto box = reion::Box::cube(64, 250);
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess ||
      cudaMalloc(&memory, 2 * box.size() * sizeof(float)) != cudaSuccess) {
    std::cout << "there is no GPU\n";
    return 4;
  }
  auto* cells = static_cast<float*>(memory);
  cudaMemsetAsync(cells, 0, box.size() * sizeof(float), stream);

  reion::Workspace workspace(reion::Cuda{.stream = stream});
  const reion::View<float> density(cells, box.cells);
  const reion::View<float> x_hi(cells + box.size(), box.cells);
  reion::Snapshot snapshot(reion::Cosmology{}, box, /*redshift=*/8, density, workspace);
  const double mean = reion::ionize(reion::ExcursionSet<>{}, snapshot, x_hi);

  std::cout << "mean neutral fraction on " << workspace.device_name() << ": " << mean << '\n';
  cudaFree(memory);
}

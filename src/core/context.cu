#include <cufftXt.h>

#include <stdexcept>

#include "core/context.cuh"

namespace reion::gpu {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(join("CUDA: ", cudaGetErrorString(status)));
}

void check(cufftResult status) {
  require(status != CUFFT_ALLOC_FAILED, "the GPU has too little free memory to plan a transform");
  if (status != CUFFT_SUCCESS)
    throw std::runtime_error(join("cuFFT failed with code ", int{status}));
}

Context::Context(cudaStream_t stream) : stream_(stream) {
  check(cudaHostAlloc(&partials_, partial_bytes, cudaHostAllocMapped));
}

Context::~Context() {
  for (const auto& entry : plans_) cufftDestroy(entry.second.handle);
  cudaFreeHost(partials_);
}

void Context::transform(const PlanShape& shape, const void* input, void* output, int direction,
                        const Workspace& workspace) {
  auto entry = plans_.find(shape);
  if (entry == plans_.end()) {
    Plan plan;
    check(cufftCreate(&plan.handle));
    try {
      std::array lengths = shape.lengths;
      long long* embedding = shape.stride == 1 ? nullptr : lengths.data();
      check(cufftSetAutoAllocation(plan.handle, 0));
      check(cufftMakePlanMany64(plan.handle, shape.rank, lengths.data(), embedding, shape.stride, 1,
                                embedding, shape.stride, 1, shape.type, shape.batch,
                                &plan.work_bytes));
      check(cufftSetStream(plan.handle, stream_));
      entry = plans_.emplace(shape, plan).first;
    } catch (...) {
      cufftDestroy(plan.handle);
      throw;
    }
  }
  const Plan& plan = entry->second;
  const Scratch<char> work = workspace.borrow<char>(std::max<Index>(plan.work_bytes, 256));
  check(cufftSetWorkArea(plan.handle, work.get()));
  check(cufftXtExec(plan.handle, const_cast<void*>(input), output, direction));
}

std::shared_ptr<Context> open(const Cuda& options) {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  require(status == cudaSuccess && devices > 0,
          "there is no usable CUDA GPU: ", cudaGetErrorString(status));
  return std::make_shared<Context>(options.stream);
}

std::string name() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&properties, device));
  return properties.name;
}

double memory_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<double>(total);
}

void synchronize(const Workspace& workspace) {
  check(cudaStreamSynchronize(workspace.gpu().stream()));
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    // Otherwise the next launch would report it.
    cudaGetLastError();
    return nullptr;
  }
  check(status);
  return memory;
}

void deallocate(void* memory) noexcept { cudaFree(memory); }

bool holds(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
}

void transfer(void* to, const void* from, std::size_t bytes, const Workspace& workspace) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, workspace.gpu().stream()));
  synchronize(workspace);
}

}  // namespace reion::gpu

#include "c/guard.hpp"

#if REION_WITH_LEARNING

#include "reion/learning/estimator.hpp"
#include "reion/learning/examples.hpp"

using reion::c::given;

struct reion_network {
  reion::Estimator estimator;
  reion::Workspace workspace;
};

reion_status reion_network_load(const char* folder, int threads, reion_network** network) {
  return reion::c::guard([&] {
    *given("the network", network) = nullptr;
    *network = new reion_network{reion::Estimator::load(given("the folder", folder)),
                                 reion::Workspace(threads)};
  });
}

void reion_network_destroy(reion_network* network) { delete network; }

int64_t reion_network_outputs(const reion_network* network) {
  return network == nullptr ? 0 : std::ssize(network->estimator.targets);
}

reion_status reion_predict(reion_network* network, const float* inputs, int rank,
                           const int64_t* shape, float* outputs) {
  return reion::c::guard([&] {
    reion::require_between("the rank", rank, 2, reion::nn::Extents::max_rank);
    const reion::nn::ConstView batch(given("the inputs", inputs),
                                     reion::extents_of({given("the shape", shape), shape + rank}));
    const auto& [estimator, workspace] = *given("the network", network);
    std::ranges::copy(estimator.predict_product(batch, workspace), given("the outputs", outputs));
  });
}

#else

namespace {

reion_status refuse() {
  return reion::c::remember(REION_FAILED, "networks need a reion built with HDF5 and oneDNN");
}

}  // namespace

reion_status reion_network_load(const char*, int, reion_network** network) {
  if (network != nullptr) *network = nullptr;
  return refuse();
}
void reion_network_destroy(reion_network*) {}
int64_t reion_network_outputs(const reion_network*) { return 0; }
reion_status reion_predict(reion_network*, const float*, int, const int64_t*, float*) {
  return refuse();
}

#endif

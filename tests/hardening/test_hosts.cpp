#include <fftw3.h>
#include <omp.h>

#include <catch2/generators/catch_generators_range.hpp>
#include <cfenv>
#include <thread>

#include "hardening/models.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Calls from host threads, and from a host's OpenMP region, give the serial bits") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  constexpr int hosts = 3;
  // One model serves all, and each plans transforms of its own size.
  const Configuration shared(model.configuration(coarse_box({8, 8, 8})));
  const auto run = [&](int host) {
    Configuration own = shared;
    own.set_cells({6 + host, 8, 9 + 2 * host});
    Workspace workspace(2);
    return std::get<0>(simulate<float>(own, workspace)).brightness_mk;
  };
  std::array<Field<float>, hosts> threaded;
  {
    std::vector<std::jthread> threads;
    threads.reserve(hosts);
    for (int host = 0; host < hosts; ++host)
      threads.emplace_back([&, host] { threaded[host] = run(host); });
  }
  std::array<Field<float>, hosts> nested;
#pragma omp parallel for num_threads(hosts)
  for (int host = 0; host < hosts; ++host) nested[host] = run(host);
  for (int host = 0; host < hosts; ++host) {
    const Field<float> serial = run(host);
    CHECK(threaded[host] == serial);
    CHECK(nested[host] == serial);
  }
}

TEST_CASE("A host keeps its FFTW plans and wisdom, and its OpenMP and rounding settings") {
  const Json json = model_cases().front().configuration(coarse_box({16, 16, 16}));
  Workspace before(2);
  const Field<float> expected = brightness_of(json, before);

  constexpr int n = 16;
  std::vector<float> cells(n, 0);
  std::vector<std::complex<float>> modes(n);
  const auto plan_with = [&](unsigned flags) {
    return fftwf_plan_dft_r2c_1d(n, cells.data(), reinterpret_cast<fftwf_complex*>(modes.data()),
                                 flags);
  };
  fftwf_plan plan = plan_with(FFTW_MEASURE);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(5);
  {
    Workspace after(2);
    CHECK(difference(brightness_of(json, after), expected).max < 1e-3);
  }
  CHECK(omp_get_max_threads() == 5);
  CHECK(std::fegetround() == FE_TONEAREST);
  omp_set_num_threads(threads);

  fftwf_plan wise = plan_with(FFTW_MEASURE | FFTW_WISDOM_ONLY);
  CHECK(wise != nullptr);
  std::ranges::fill(cells, 1);
  fftwf_execute(plan);
  CHECK(modes[0] == std::complex<float>(n));
  fftwf_destroy_plan(plan);
  fftwf_destroy_plan(wise);
  fftwf_forget_wisdom();
}

TEST_CASE("Work can be interrupted at any point, and the next call is right") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  const Json json = model.configuration(coarse_box({6, 5, 8}));
  Workspace workspace(GENERATE(1, 2));
  const Field<float> expected = brightness_of(json, workspace);
  struct Stop {};
  for (const int patience : {0, 3, 8}) {
    workspace.set_interruption([left = patience]() mutable {
      if (left-- == 0) throw Stop{};
    });
    CHECK_THROWS_AS(brightness_of(json, workspace), Stop);
    CHECK(brightness_of(json, workspace) == expected);
  }
}

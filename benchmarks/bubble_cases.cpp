#include <cmath>
#include <tuple>

#include "cases.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/random.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/spherical_average.hpp"

namespace reion::bench {
namespace {

/// The widths of the Gaussians that make small and large bubbles, as in peers/time_tools21cm.py.
constexpr double small_cells = 1.25;
constexpr double large_cells = 4;

/// 1 where smoothed white noise is positive, and 0 in the other half of the box.
Field<float> bubbles(const Box& box, double smoothing_cells, Workspace& workspace) {
  Field<float> field = make_field<float>(box.cells);
  RandomStream random(1);
  for (float& cell : field) cell = static_cast<float>(random.uniform(-1, 1));
  const double width_mpc = smoothing_cells * box.cell_mpc(0);
  const Filter<float> gaussian{
      .radial = {box, [&](double k) { return std::exp(-std::pow(k * width_mpc, 2) / 2); }}};
  inverse_transform(forward_transform<float>(field, box, workspace), gaussian, field, workspace);
  for (float& cell : field) cell = cell > 0 ? 1 : 0;
  return field;
}

/// Times `measure(field, box, workspace)`, so every case pays for its own threshold.
template <class Measure>
Setup on_bubbles(double smoothing_cells, Measure measure) {
  return [=](Workspace& workspace) -> Work {
    const Box box = box_of(256);
    return [=, &workspace, field = bubbles(box, smoothing_cells, workspace)] {
      std::ignore = measure(field, box, workspace);
    };
  };
}

Setup rays(double smoothing_cells, RayEstimator estimator) {
  return on_bubbles(smoothing_cells, [=](const auto& field, const Box& box, Workspace& workspace) {
    return mean_free_path(Region(field, box, {}, workspace), {.estimator = estimator}, workspace);
  });
}

/// Neither of these is periodic, because tools21cm's are not.
BubbleVolumes groups(const Field<float>& field, const Box& box, Workspace& workspace) {
  return friends_of_friends(Region(field, box, {}, workspace), {.periodic = false}, workspace);
}

SphereSizes spheres(const Field<float>& field, const Box& box, Workspace& workspace) {
  return spherical_average(field, box, {.periodic = false}, workspace);
}

}  // namespace

void add_bubble_cases(Cases& all) {
  all.emplace_back("rays_small", rays(small_cells, RayEstimator::exact));
  all.emplace_back("rays_large", rays(large_cells, RayEstimator::exact));
  all.emplace_back("rays_small_tools21cm", rays(small_cells, RayEstimator::tools21cm));
  all.emplace_back("rays_large_tools21cm", rays(large_cells, RayEstimator::tools21cm));
  all.emplace_back("friends_of_friends", on_bubbles(small_cells, groups));
  all.emplace_back("spherical_average", on_bubbles(large_cells, spheres));
}

}  // namespace reion::bench

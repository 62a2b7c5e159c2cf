#include "telescope/wedge.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reion {
namespace {

/// Drops the wedge from the modes of lines of `length` slices.
template <Real T>
LineVisitor<T> wedge_cut(const SliceModes<T>& sky, const Box& box, const Channel& channel,
                         Index length) {
  const double step_per_mpc =
      2 * std::numbers::pi / (box.cell_mpc(2) * static_cast<double>(length));
  return [&, length, step_per_mpc](Index mode, std::complex<T>* modes) {
    const double edge = channel.wedge_edge_per_mpc(across_per_mpc(box, sky.modes()[mode]));
    for (Index f = 0; 2 * f <= length && static_cast<double>(f) * step_per_mpc < edge; ++f) {
      modes[f] = modes[f == 0 ? 0 : length - f] = 0;
    }
  };
}

}  // namespace

template <Real T>
void remove_periodic_wedge(SliceModes<T>& sky, const Box& box, const Channel& channel,
                           Workspace& workspace) {
  const Index slices = box.cells[2];
  filter_lines<T>(
      std::ssize(sky.modes()), slices, workspace,
      [&](Index mode, std::complex<T>* values) { std::copy_n(sky.line(mode), slices, values); },
      wedge_cut(sky, box, channel, slices),
      [&](Index mode, std::complex<T>* values) { std::copy_n(values, slices, sky.line(mode)); });
}

template <Real T>
void remove_evolving_wedge(SliceModes<T>& sky, const Box& box, std::span<const Channel> channels,
                           double depth_mpc, Workspace& workspace) {
  const Index slices = box.cells[2];
  const Index modes = std::ssize(sky.modes());
  const Index half = std::clamp<Index>(std::lround(depth_mpc / box.cell_mpc(2) / 2), 1, slices);
  const Index length = 2 * half;
  std::vector<T> taper(length);
  for (Index i = 0; i < length; ++i) {
    taper[i] = static_cast<T>(
        std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(length)));
  }
  const Scratch<std::complex<T>> sums = workspace.borrow<std::complex<T>>(modes * slices);
  std::fill_n(sums.get(), modes * slices, T{0});

  std::vector<Index> source(length);
  for (Index first = -half; first < slices; first += half) {
    for (Index i = 0; i < length; ++i) {
      const Index slice = wrap(first + i, 2 * slices);
      source[i] = std::min(slice, 2 * slices - 1 - slice);
    }
    filter_lines<T>(
        modes, length, workspace,
        [&](Index mode, std::complex<T>* values) {
          const std::complex<T>* line = sky.line(mode);
          for (Index i = 0; i < length; ++i) values[i] = taper[i] * line[source[i]];
        },
        wedge_cut(sky, box, channels[std::min(first + half, slices - 1)], length),
        [&](Index mode, std::complex<T>* values) {
          std::complex<T>* line = sums.get() + mode * slices;
          const Index end = std::min(length, slices - first);
          for (Index i = std::max<Index>(0, -first); i < end; ++i)
            line[first + i] += taper[i] * values[i];
        });
  }
  std::copy_n(sums.get(), modes * slices, sky.line(0));
}

#define REION_INSTANTIATE(T)                                                                   \
  template void remove_periodic_wedge(SliceModes<T>&, const Box&, const Channel&, Workspace&); \
  template void remove_evolving_wedge(SliceModes<T>&, const Box&, std::span<const Channel>,    \
                                      double, Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion

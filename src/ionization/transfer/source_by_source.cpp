#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "ionization/transfer/budget.hpp"
#include "reion/core/memory.hpp"
#include "reion/core/random.hpp"

namespace reion {
namespace {

/// Every cell of a periodic box, in order of distance from any one. Ties are in a fixed, shuffled
/// order, so that no direction is favoured.
class Neighbours {
 public:
  explicit Neighbours(const Box& box) : cells_(box.cells) {
    RandomStream random(0);
    steps_.reserve(box.size());
    const auto length = [&](int axis, int index) {
      return static_cast<double>(box.frequency(axis, index)) * box.cell_mpc(axis);
    };
    for (int i = 0; i < cells_[0]; ++i) {
      for (int j = 0; j < cells_[1]; ++j) {
        for (int k = 0; k < cells_[2]; ++k) {
          steps_.push_back(
              {static_cast<float>(std::hypot(length(0, i), length(1, j), length(2, k))),
               static_cast<std::uint32_t>(random()),
               {i, j, k}});
        }
      }
    }
    std::ranges::sort(steps_, {}, [](const Step& step) {
      return std::tie(step.distance, step.rank, step.offset);
    });
  }

  /// The index of the `n`th nearest cell to `centre`.
  [[nodiscard]] Index operator()(const Shape& centre, Index n) const {
    Index index = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Index at = centre[axis] + steps_[n].offset[axis];
      index = index * cells_[axis] + (at < cells_[axis] ? at : at - cells_[axis]);
    }
    return index;
  }

 private:
  struct Step {
    float distance;
    std::uint32_t rank;
    std::array<int, 3> offset;
  };

  Shape cells_;
  std::vector<Step> steps_;
};

struct Bubble {
  Shape centre;
  double soft;
  double hard;
  /// How many of the nearest cells it covers whole, and the share that it covers of the next.
  Index whole = 0;
  double share = 0;
  double refund = 0;
};

template <Real T>
std::vector<Bubble> list_sources(const Budget<T>& budget) {
  const Shape& cells = budget.box.cells;
  std::vector<Bubble> bubbles;
  for (Index cell = 0; cell < budget.box.size(); ++cell) {
    const double emitted = budget.amplitude * budget.photons.data()[cell];
    if (emitted == 0) continue;
    const double hard = budget.hard_photons ? budget.hard_photons(emitted) : 0;
    bubbles.push_back(
        {.centre = {cell / (cells[1] * cells[2]), cell / cells[2] % cells[1], cell % cells[2]},
         .soft = emitted - hard,
         .hard = hard});
  }
  return bubbles;
}

}  // namespace

template <Real T>
void spend_source_by_source(const Budget<T>& budget, Workspace& workspace) {
  const Index size = budget.box.size();
  workspace.require_memory("source-by-source assembly", 100 * static_cast<double>(size));
  const Neighbours nearest(budget.box);
  const T* demand = budget.demand.data();
  std::vector<Bubble> bubbles = list_sources(budget);

  // Each bubble as if it were alone.
  std::vector<double> coverage(size);
  for (Bubble& bubble : bubbles) {
    for (double left = bubble.soft; bubble.whole < size; ++bubble.whole) {
      const Index cell = nearest(bubble.centre, bubble.whole);
      if (left < demand[cell]) {
        coverage[cell] += bubble.share = left / demand[cell];
        break;
      }
      coverage[cell] += 1;
      left -= demand[cell];
    }
  }

  // Those that share a cell pay equal parts of it.
  std::vector<Bubble*> growing;
  for (Bubble& bubble : bubbles) {
    for (Index n = 0; n <= std::min(bubble.whole, size - 1); ++n) {
      const Index cell = nearest(bubble.centre, n);
      const double paid = demand[cell] * (n < bubble.whole ? 1 : bubble.share);
      if (coverage[cell] > 1) bubble.refund += paid * (1 - 1 / coverage[cell]);
    }
    if (bubble.refund > 0) growing.push_back(&bubble);
  }

  // By turns, each spends its refund on the next cell that is not full.
  const auto take_turn = [&](Bubble* bubble) {
    for (; bubble->whole < size; ++bubble->whole) {
      const Index cell = nearest(bubble->centre, bubble->whole);
      const double cost = demand[cell] * (1 - coverage[cell]);
      if (cost <= 0) continue;
      const bool spent = bubble->refund <= cost;
      coverage[cell] = spent ? coverage[cell] + bubble->refund / demand[cell] : 1;
      bubble->refund -= cost;
      return spent;
    }
    return true;
  };
  while (!growing.empty()) std::erase_if(growing, take_turn);

  for (Index cell = 0; cell < size; ++cell) {
    budget.unmet.data()[cell] =
        static_cast<T>(demand[cell] > 0 ? std::max(1 - coverage[cell], 0.0) : 0);
  }
  if (!budget.hard_photons) return;
  std::fill_n(budget.arrivals.data(), size, 0);
  for (const Bubble& bubble : bubbles) {
    // The outermost layer of a sphere of n cells holds about 4.8 n^(2/3).
    const Index end = std::min(bubble.whole + 1, size);
    const Index layer = std::min(end, static_cast<Index>(4.8 * std::pow(end, 2.0 / 3)));
    for (Index n = end - layer; n < end; ++n) {
      budget.arrivals.data()[nearest(bubble.centre, n)] +=
          static_cast<T>(bubble.hard / static_cast<double>(layer));
    }
  }
}

template void spend_source_by_source(const Budget<float>&, Workspace&);
template void spend_source_by_source(const Budget<double>&, Workspace&);

}  // namespace reion

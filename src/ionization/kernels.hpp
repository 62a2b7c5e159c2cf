#pragma once

/// The cell operations of the ionization models.

#include <cstdint>

#include "core/cell_loops.hpp"
#include "reion/ionization/cell_physics.hpp"

namespace reion {

/// For each cell, the largest radius at which it is the centre of an ionized sphere: 0 for none,
/// 1 for the smallest radius, and so on up.
using Mark = std::uint8_t;

/// Cells whose root exceeds `threshold` earn `mark`.
template <Real T>
struct Verdict {
  T threshold;
  Mark mark;

  constexpr void apply(T root, Mark& cell) const {
    const bool earned = root > threshold;
#ifdef __CUDA_ARCH__
    // A GPU saves memory traffic by branching, where a CPU needs a selection to vectorise.
    if (!earned) return;
#endif
    const Mark old = cell;
    const Mark own = mark;
    cell = earned && own > old ? own : old;
  }
};

template <Real T>
struct ApplyVerdict {
  Verdict<T> verdict;
  const T* roots;
  Mark* marks;

  constexpr void operator()(Index i) const { verdict.apply(roots[i], marks[i]); }
};

/// Replaces a root by that of `density`, and gives its f/f̄. A threshold is known only once the
/// whole box is summed, so the old root first gets its `verdict`, in the same pass.
template <Real T>
struct NextRadius {
  Verdict<T> verdict;
  CollapseFit<T> fit;
  const T* density;
  T* roots;
  Mark* marks;

  [[nodiscard]] constexpr T replace(T& old_root, Mark& mark, T root) const {
    verdict.apply(old_root, mark);
    old_root = root;
    return CollapseFit<T>::relative_fraction(root);
  }

  constexpr T operator()(Index i) const {
    return replace(roots[i], marks[i], fit.root(density[i]));
  }
};

/// Writes 0 for a marked cell, and the partial ionization of any other.
template <Real T>
struct Settle {
  PartialIonization<T> partial;
  const T* roots;
  const T* density;
  const Mark* marks;
  T* neutral_fraction;

  constexpr void operator()(Index i) const {
    const T neutral = partial.neutral_fraction(roots[i], density[i]);
    neutral_fraction[i] = marks[i] != 0 ? T{0} : neutral;
  }
};

/// Writes 0 for a marked cell, and `neutral` for any other.
template <Real T>
struct SettleUniformly {
  T neutral;
  const Mark* marks;
  T* neutral_fraction;

  constexpr void operator()(Index i) const { neutral_fraction[i] = marks[i] != 0 ? T{0} : neutral; }
};

template <Real T>
struct NeutralAt {
  T redshift;
  const T* z_re;
  T* neutral_fraction;

  constexpr void operator()(Index i) const {
    neutral_fraction[i] = neutral_until(z_re[i], redshift);
  }
};

/// `for_cells` with the CPU's widest vectors, for `ApplyVerdict` and `Settle`.
template <class Operation>
void for_cells_fast(const Operation& operation, Index count, const Workspace& workspace);

/// The sum of the operation over a run.
template <Real T>
double sum_next_radius(const NextRadius<T>& operation, Index count, const Workspace& workspace);

}  // namespace reion

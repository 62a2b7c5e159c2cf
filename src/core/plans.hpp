#pragma once

/// Batches of one-dimensional complex transforms: the only use that the library makes of FFTW.

#include <compare>
#include <complex>
#include <map>
#include <memory>
#include <utility>

#include "reion/core/workspace.hpp"

namespace reion {

/// Lines in a batch. Eight fill a cache line in single precision, and a batch fits in L1.
inline constexpr Index batch_lines = 8;

/// The distance between lines of `length` modes: whole batches, and an odd number of them so that
/// neighbouring lines fall in different cache sets.
[[nodiscard]] constexpr Index line_pitch(Index length) {
  return round_up(length, batch_lines) | batch_lines;
}

/// Where the elements of a batch lie.
struct BatchLayout {
  Index element_stride;
  Index line_stride;

  [[nodiscard]] static BatchLayout rows(Index length) { return {1, line_pitch(length)}; }
  [[nodiscard]] static BatchLayout columns(Index pitch) { return {pitch, 1}; }
  friend auto operator<=>(const BatchLayout&, const BatchLayout&) = default;
};

struct BatchShape {
  Index length;
  /// The sign of the exponent.
  int sign;
  BatchLayout input;
  BatchLayout output;

  friend auto operator<=>(const BatchShape&, const BatchShape&) = default;
};

/// Transforms a batch out of place and keeps its input. Both pointers are on cache-line boundaries.
/// Any number of threads may use one at once.
template <Real T>
class BatchTransform {
 public:
  explicit BatchTransform(const BatchShape& shape);
  void operator()(const std::complex<T>* input, std::complex<T>* output) const;

 private:
  std::shared_ptr<void> plan_;
};

class Workspace::Plans {
 public:
  template <Real T>
  const BatchTransform<T>& get(const BatchShape& shape) {
    return std::get<Cache<T>>(caches_).try_emplace(shape, shape).first->second;
  }

 private:
  template <Real T>
  using Cache = std::map<BatchShape, BatchTransform<T>>;
  std::pair<Cache<float>, Cache<double>> caches_;
};

}  // namespace reion

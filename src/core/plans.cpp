#include "core/plans.hpp"

#include <fftw3.h>

#include <array>
#include <mutex>
#include <stdexcept>

#include "reion/core/error.hpp"

namespace reion {
namespace {

/// FFTW's planner is process-wide and not thread-safe. This is the library's only global.
std::mutex& planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

template <Real T>
struct Fftw;

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <Real T>
auto* as_fftw(const std::complex<T>* modes) {
  return reinterpret_cast<Fftw<T>::Complex*>(const_cast<std::complex<T>*>(modes));
}

}  // namespace

template <Real T>
BatchTransform<T>::BatchTransform(const BatchShape& shape) {
  const fftw_iodim64 line{shape.length, shape.input.element_stride, shape.output.element_stride};
  const fftw_iodim64 batch{batch_lines, shape.input.line_stride, shape.output.line_stride};
  // An estimated plan looks at its arrays' alignment, and never at their contents.
  alignas(64) const std::array<std::complex<T>, 2 * batch_lines> arrays{};
  typename Fftw<T>::Plan plan = nullptr;
  {
    const std::scoped_lock lock(planner_mutex());
    plan = Fftw<T>::plan(1, &line, 1, &batch, as_fftw(arrays.data()), as_fftw(&arrays[batch_lines]),
                         shape.sign, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT);
  }
  if (plan == nullptr) throw std::runtime_error(join("FFTW has no plan of length ", shape.length));
  plan_.reset(plan, [](typename Fftw<T>::Plan finished) {
    const std::scoped_lock lock(planner_mutex());
    Fftw<T>::destroy(finished);
  });
}

template <Real T>
void BatchTransform<T>::operator()(const std::complex<T>* input, std::complex<T>* output) const {
  Fftw<T>::execute(static_cast<Fftw<T>::Plan>(plan_.get()), as_fftw(input), as_fftw(output));
}

template class BatchTransform<float>;
template class BatchTransform<double>;

}  // namespace reion

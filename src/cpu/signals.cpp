#include <algorithm>

#include "core/runtime/runtime.h"
#include "core/signals/backend.h"
#include "cpu/areas.h"
#include "cpu/fourier.h"

namespace cuarray::cpu {
namespace {

// Adds one column's weighted taps to a column of outputs.
template <class T>
void add_column(const T* in, const T* weights, const ConvolutionAxis& down, T* out) {
  for (Length tap = 0; tap < down.taps; ++tap) {
    const Length shift = tap - down.before;
    const Length first = ceil_div(std::max<Length>(-shift, 0), down.stride);
    const Length end =
        std::min(down.outputs, ceil_div(std::max<Length>(down.extent - shift, 0), down.stride));
    const T weight = weights[tap];
    const Length stride = down.stride;
#pragma omp simd
    for (Length row = first; row < end; ++row) {
      out[row] += weight * in[row * stride + shift];
    }
  }
}

template <class T>
void correlate_as(const Correlation& work) {
  const ConvolutionAxis& down = work.down;
  const ConvolutionAxis& across = work.across;
#pragma omp parallel for num_threads(thread_count())
  for (Length column = 0; column < across.outputs; ++column) {
    T* out = static_cast<T*>(work.out) + column * down.outputs;
    std::fill_n(out, down.outputs, T{0});
    const Length origin = column * across.stride - across.before;
    const Length end = std::min(across.taps, across.extent - origin);
    for (Length tap = std::max<Length>(-origin, 0); tap < end; ++tap) {
      add_column(static_cast<const T*>(work.in) + (origin + tap) * down.extent,
                 static_cast<const T*>(work.weights) + tap * down.taps, down, out);
    }
  }
}

class CpuSignals final : public SignalsBackend {
 public:
  [[nodiscard]] std::size_t max_dimensions() const override { return 1; }
  void transform(const Transform& transform) override { transform_columns(transform); }
  void correlate(const Correlation& correlation) override {
    with_float_or_double(correlation.type,
                         [&](auto element) { correlate_as<decltype(element)>(correlation); });
  }
};

}  // namespace

SignalsBackend& signals() {
  static CpuSignals routines;
  return routines;
}

}  // namespace cuarray::cpu

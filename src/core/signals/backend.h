// Fourier transforms and convolutions, as a back end does them.
#pragma once

#include <vector>

#include "core/base/dtype.h"

namespace cuarray {

// The discrete Fourier transforms of `batch` arrays that lie one after another. The inverse is
// not divided by the length.
struct Transform {
  DType type;  // complex or cfloat
  // The first is the fastest. Each is above 1.
  std::vector<Length> extents;
  Length batch;
  bool inverse;
  // Left as it is, unless it is also `out`.
  const void* in;
  void* out;
};

// One dimension of a correlation. Tap t of output k is element k * stride - before + t.
struct ConvolutionAxis {
  Length extent;
  Length taps;
  Length before;
  Length stride;
  Length outputs;
};

// Each output is the sum of its taps times their weights. Taps outside the matrix are left out.
// No size is zero.
struct Correlation {
  DType type;  // float64 or float32
  ConvolutionAxis down;
  ConvolutionAxis across;
  const void* in;
  const void* weights;
  void* out;
};

class SignalsBackend {
 public:
  virtual ~SignalsBackend() = default;
  // How many extents one transform may have.
  [[nodiscard]] virtual std::size_t max_dimensions() const = 0;
  virtual void transform(const Transform& transform) = 0;
  virtual void correlate(const Correlation& correlation) = 0;
};

}  // namespace cuarray

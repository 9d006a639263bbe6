// Arithmetic on element positions.
#ifndef CUARRAY_KERNELS_ENGINE_INDICES_H
#define CUARRAY_KERNELS_ENGINE_INDICES_H

#include "math/values.h"

namespace cuarray::scalar {

// Division by a number that is fixed for a whole kernel, as a multiplication and a shift
// (Granlund and Montgomery's round-up method). Dividends are never negative.
struct Divisor {
  unsigned long long multiplier;
  unsigned long long shift;
};

#ifdef __CUDACC_RTC__
inline int quotient(int dividend, Divisor by) {
  const unsigned multiplier = static_cast<unsigned>((by.multiplier - 1) >> 32) + 1;
  return (__umulhi(dividend, multiplier) + dividend) >> static_cast<unsigned>(by.shift);
}

inline long long quotient(long long dividend, Divisor by) {
  return (__umul64hi(dividend, by.multiplier) + dividend) >> by.shift;
}
#else
using Wide = __uint128_t;

inline Divisor make_divisor(long long divisor) {
  unsigned long long shift = 0;
  while ((Wide{1} << shift) < static_cast<Wide>(divisor)) {
    ++shift;
  }
  const Wide excess = (Wide{1} << shift) - divisor;
  return {static_cast<unsigned long long>((excess << 64) / divisor) + 1, shift};
}

inline long long quotient(long long dividend, Divisor by) {
  const Wide high =
      (static_cast<Wide>(static_cast<unsigned long long>(dividend)) * by.multiplier) >> 64;
  return static_cast<long long>((static_cast<unsigned long long>(high) + dividend) >> by.shift);
}
#endif

// From R's 1-based position to an offset, which is -1 for NA and for anything out of range.
template <class Index>
inline Index to_offset(int position, Index length) {
  return position >= 1 && position <= length ? position - 1 : -1;
}

template <class Index>
inline Index to_offset(double position, Index length) {
  const bool inside = position >= 1 && position < static_cast<double>(length) + 1;
  return inside ? static_cast<Index>(position) - 1 : -1;
}

}  // namespace cuarray::scalar

#endif

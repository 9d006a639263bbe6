// Integer types that R lacks, as fields of 32-bit words. A word is an int, whose NA means nothing
// here. A 64-bit integer travels in the bits of a double, as it does in the bit64 package.
#ifndef CUARRAY_KERNELS_MATH_PACKING_H
#define CUARRAY_KERNELS_MATH_PACKING_H

#include "math/values.h"

namespace cuarray::scalar {

constexpr unsigned long long kNaInt64 = 1ULL << 63;

// Lanes count from 1, the lowest bits first.
template <class Field>
inline int field_of(int word, int lane) {
  constexpr int kBits = 8 * sizeof(Field);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is meant to be extended.
  return static_cast<Field>(static_cast<unsigned>(word) >> ((lane - 1) * kBits & 31));
}

// Shifts the top field out of a word, and a new one in at the bottom.
template <int Bits>
inline int pushed(int word, int field) {
  return static_cast<int>(static_cast<unsigned>(word) << Bits | (field & ((1U << Bits) - 1)));
}

inline int rotated_left(int word, int bits) {
  const auto all = static_cast<unsigned>(word);
  return static_cast<int>(all << (bits & 31) | all >> ((32 - bits) & 31));
}

inline double joined_words(int low, int high) {
  const unsigned long long upper = static_cast<unsigned>(high);
  return same_bits<double>(upper << 32 | static_cast<unsigned>(low));
}

inline int word_in(double bits, double lane) {
  return static_cast<int>(same_bits<unsigned long long>(bits) >> (lane == 1 ? 0 : 32));
}

inline double signed_value(double bits) {
  return same_bits<unsigned long long>(bits) == kNaInt64
             ? na<double>()
             : static_cast<double>(same_bits<long long>(bits));
}

inline double unsigned_value(double bits) {
  return static_cast<double>(same_bits<unsigned long long>(bits));
}

// For a whole number that a signed or an unsigned type can hold. Any other gives NA.
inline double integer_bits(double x) {
  if (!(x > -0x1p63 && x < 0x1p64)) {
    return same_bits<double>(0ULL + kNaInt64);
  }
  return x < 0 ? same_bits<double>(static_cast<long long>(x))
               : same_bits<double>(static_cast<unsigned long long>(x));
}

}  // namespace cuarray::scalar

#endif

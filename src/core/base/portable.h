// Missing values and conversions for code that both the host compiler and nvcc compile. Those in
// inst/kernels are unmarked, so only NVRTC takes them as device code.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "math/values.h"

namespace cuarray::portable {

using scalar::Complex;

template <class To, class From>
CUARRAY_PORTABLE To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

CUARRAY_PORTABLE double na() { return bits_as<double>(0x7ff8000000000000ULL | scalar::kNaPayload); }

CUARRAY_PORTABLE bool is_nan(double x) { return x != x; }
CUARRAY_PORTABLE bool is_na(double x) {
  return is_nan(x) && static_cast<unsigned>(bits_as<std::uint64_t>(x)) == scalar::kNaPayload;
}

CUARRAY_PORTABLE double load_wide(int x) { return x == scalar::kNaInt ? na() : x; }
CUARRAY_PORTABLE double load_wide(float x) {
  return (bits_as<unsigned>(x) & 0x7fbfffffU) == (0x7f800000U | scalar::kNaPayload) ? na() : x;
}
CUARRAY_PORTABLE double load_wide(double x) { return x; }
CUARRAY_PORTABLE Complex load_wide(Complex x) { return x; }

CUARRAY_PORTABLE void store_narrow(double x, int& to) {
  to = is_nan(x) ? scalar::kNaInt : static_cast<int>(x);
}
CUARRAY_PORTABLE void store_narrow(double x, float& to) {
  to = is_na(x) ? bits_as<float>(0x7fc00000U | scalar::kNaPayload) : static_cast<float>(x);
}
CUARRAY_PORTABLE void store_narrow(double x, double& to) { to = x; }
CUARRAY_PORTABLE void store_narrow(Complex x, Complex& to) { to = x; }

}  // namespace cuarray::portable

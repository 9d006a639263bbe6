// Element types, their promotion, and single values of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "engine/instructions.h"
#include "math/values.h"

namespace cuarray {

using Length = long long;

// R's limit on the length of a vector.
constexpr Length kLongestArray = 1LL << 52;

inline Length ceil_div(Length a, Length b) { return (a + b - 1) / b; }

const char* type_name(DType type);
DType type_named(std::string_view name);
std::size_t element_bytes(DType type);

// Throws an internal fault. It follows each switch over a type, none of which has a default, so
// that the compiler lists them all when a type is added.
[[noreturn]] void unexpected_type(DType type, const char* receiver);

inline bool is_complex(DType type) { return type == DType::cfloat || type == DType::complex; }
inline bool is_single(DType type) { return type == DType::float32 || type == DType::cfloat; }
inline bool is_integral(DType type) { return type == DType::logical || type == DType::integer; }

inline DType floating_type(DType type) { return is_integral(type) ? DType::float64 : type; }
inline DType real_type(DType type) { return is_single(type) ? DType::float32 : DType::float64; }

// The type that holds values of both: R's order, with each single precision below its double.
DType promote(DType a, DType b);
// double for float and complex for cfloat, and the reverse. Other types stay.
DType double_precision(DType type);
DType single_precision(DType type);
// The type of 1-based positions up to `length`.
inline DType position_type(Length length) {
  return length <= scalar::kMaxInt ? DType::integer : DType::float64;
}

// Calls `visit` with a value of the C++ type in which an array's elements are stored.
template <class Visit>
auto with_element_type(DType type, Visit visit) {
  switch (type) {
    case DType::logical:
    case DType::integer:
      return visit(int{});
    case DType::float32:
      return visit(float{});
    case DType::float64:
      return visit(double{});
    case DType::cfloat:
      return visit(scalar::CFloat{});
    case DType::complex:
      return visit(scalar::Complex{});
    case DType::index:
      break;
  }
  unexpected_type(type, "an array");
}

// The same for routines that take only some of the types.
template <class Visit>
auto with_real_type(DType type, Visit visit) {
  switch (type) {
    case DType::logical:
    case DType::integer:
      return visit(int{});
    case DType::float32:
      return visit(float{});
    case DType::float64:
      return visit(double{});
    case DType::cfloat:
    case DType::complex:
    case DType::index:
      break;
  }
  unexpected_type(type, "a routine for real numbers");
}

template <class Visit>
auto with_float_or_double(DType type, Visit visit) {
  switch (type) {
    case DType::float32:
      return visit(float{});
    case DType::float64:
      return visit(double{});
    case DType::logical:
    case DType::integer:
    case DType::cfloat:
    case DType::complex:
    case DType::index:
      break;
  }
  unexpected_type(type, "a routine for floats and doubles");
}

// The bytes of one element, offset, divisor or pointer. Its holder knows which.
class Scalar {
 public:
  Scalar() = default;
  template <class T>
  explicit Scalar(const T& value) {
    static_assert(sizeof(T) <= sizeof(words_));
    std::memcpy(words_.data(), &value, sizeof(T));
  }
  template <class T>
  [[nodiscard]] T as() const {
    return scalar::same_bits<T>(words_);
  }

 private:
  std::array<std::uint64_t, 2> words_{};
};

}  // namespace cuarray

#include "core/base/dtype.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"

namespace cuarray {
namespace {

constexpr std::array kNames{"logical", "integer", "float", "double", "cfloat", "complex"};

}  // namespace

const char* type_name(DType type) { return kNames.at(static_cast<std::size_t>(type)); }

DType type_named(std::string_view name) {
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) {
    throw Error(Fault::argument, "unknown element type '" + std::string(name) + "'");
  }
  return static_cast<DType>(found - kNames.begin());
}

std::size_t element_bytes(DType type) {
  return with_element_type(type, [](auto element) { return sizeof(element); });
}

DType promote(DType a, DType b) {
  const DType higher = std::max(a, b);
  return higher == DType::cfloat && std::min(a, b) == DType::float64 ? DType::complex : higher;
}

DType double_precision(DType type) {
  if (!is_single(type)) {
    return type;
  }
  return is_complex(type) ? DType::complex : DType::float64;
}

DType single_precision(DType type) {
  if (is_integral(type)) {
    return type;
  }
  return is_complex(type) ? DType::cfloat : DType::float32;
}

}  // namespace cuarray

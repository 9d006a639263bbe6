#include "core/base/dtype.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"

namespace cuarray {
namespace {

constexpr std::array kNames{"logical", "integer", "float", "double", "cfloat", "complex"};
static_assert(kNames.size() == static_cast<std::size_t>(DType::index));

}  // namespace

const char* type_name(DType type) { return kNames.at(static_cast<std::size_t>(type)); }

DType type_named(std::string_view name) {
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) {
    throw Error(Fault::argument, "unknown element type '" + std::string(name) + "'");
  }
  return static_cast<DType>(found - kNames.begin());
}

void unexpected_type(DType type, const char* receiver) {
  throw Error(Fault::internal, std::string("internal error: ") + receiver +
                                   " cannot take the type '" +
                                   (type == DType::index ? "index" : type_name(type)) + "'");
}

std::size_t element_bytes(DType type) {
  return with_element_type(type, [](auto element) { return sizeof(element); });
}

DType promote(DType a, DType b) {
  const DType higher = std::max(a, b);
  return higher == DType::cfloat && std::min(a, b) == DType::float64 ? DType::complex : higher;
}

DType double_precision(DType type) {
  switch (type) {
    case DType::logical:
    case DType::integer:
      return type;
    case DType::float32:
    case DType::float64:
      return DType::float64;
    case DType::cfloat:
    case DType::complex:
      return DType::complex;
    case DType::index:
      break;
  }
  unexpected_type(type, "double_precision()");
}

DType single_precision(DType type) {
  switch (type) {
    case DType::logical:
    case DType::integer:
      return type;
    case DType::float32:
    case DType::float64:
      return DType::float32;
    case DType::cfloat:
    case DType::complex:
      return DType::cfloat;
    case DType::index:
      break;
  }
  unexpected_type(type, "single_precision()");
}

}  // namespace cuarray

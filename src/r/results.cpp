#include "r/results.h"

#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/tape/tape.h"
#include "r/operands.h"

namespace cuarray::r {
namespace {

constexpr std::size_t kLargestLazyBytes = std::size_t{1} << 40;

}  // namespace

void require_size_limit(const Node& node) {
  if (node.bytes() > kLargestLazyBytes) {
    throw Error(Fault::memory,
                "cannot make an array of " + std::to_string(node.length) + " elements (" +
                    describe_bytes(static_cast<double>(node.bytes())) + "): the limit is 1 TiB");
  }
}

void copy_shape(SEXP from, SEXP to) {
  SEXP dim = Rf_getAttrib(from, R_DimSymbol);
  if (dim == R_NilValue) {
    Rf_setAttrib(to, R_NamesSymbol, Rf_getAttrib(from, R_NamesSymbol));
  } else {
    Rf_setAttrib(to, R_DimSymbol, dim);
    Rf_setAttrib(to, R_DimNamesSymbol, Rf_getAttrib(from, R_DimNamesSymbol));
  }
}

void set_attributes(SEXP x, SEXP attributes) {
  SEXP names = Rf_getAttrib(attributes, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(attributes); ++k) {
    if (VECTOR_ELT(attributes, k) != R_NilValue) {
      Rf_setAttrib(x, Rf_installTrChar(STRING_ELT(names, k)), VECTOR_ELT(attributes, k));
    }
  }
}

SEXP new_array(const NodePtr& node, SEXP attributes) {
  return new_array_with(node, [&](SEXP x) { set_attributes(x, attributes); });
}

SEXP rearranged(SEXP x, SEXP fresh) {
  array_of(fresh).holds_exact_integers = holds_exact_integers(x);
  return fresh;
}

SEXP plain_scalar(const Scalar& value, DType type) {
  switch (type) {
    case DType::logical:
      return with_r([&] { return Rf_ScalarLogical(value.as<int>()); });
    case DType::integer:
      return with_r([&] { return Rf_ScalarInteger(value.as<int>()); });
    case DType::float32:
    case DType::float64:
      return with_r([&] { return Rf_ScalarReal(value.as<double>()); });
    case DType::cfloat:
    case DType::complex:
      return with_r([&] { return Rf_ScalarComplex(value.as<Rcomplex>()); });
    case DType::index:
      break;
  }
  unexpected_type(type, "an R scalar");
}

SEXP single_number(const NodePtr& values, Length offset) {
  if (tape::is_recorded(values) && values->type != DType::logical) {
    return new_array(convert(view(values, offset, {{1, 1}}), double_precision(values->type)),
                     R_NilValue);
  }
  return plain_scalar(element_at(values, offset), values->type);
}

}  // namespace cuarray::r

#include "r/operands.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/memory/transfer.h"
#include "core/tape/tape.h"
#include "r/altrep.h"
#include "r/classes.h"
#include "r/host_access.h"

namespace cuarray::r {
namespace {

DType host_type(SEXP x) {
  switch (TYPEOF(x)) {
    case LGLSXP:
      return DType::logical;
    case INTSXP:
      return DType::integer;
    case REALSXP:
      return DType::float64;
    case CPLXSXP:
      return DType::complex;
    default:
      throw Error(Fault::argument,
                  std::string("a vector of type '") + Rf_type2char(TYPEOF(x)) + "' is not numeric");
  }
}

bool is_plain_scalar(SEXP x) { return XLENGTH(x) == 1 && Rf_isObject(x) == FALSE; }

}  // namespace

const void* host_data(SEXP x) {
  const void* data = DATAPTR_OR_NULL(x);
  if (data == nullptr) {
    with_r([&] {
      data = DATAPTR_RO(x);
      return R_NilValue;
    });
  }
  return data;
}

bool is_operand(SEXP x) {
  const int type = TYPEOF(x);
  const bool numeric = type == LGLSXP || type == INTSXP || type == REALSXP || type == CPLXSXP;
  return numeric && (Rf_isObject(x) == FALSE || has_array_class(x));
}

DType operand_type(SEXP x) {
  SEXP own = find_own_vector(x);
  // A float array that has lost its class is a double vector like any other.
  return own != nullptr && has_array_class(x) ? current_values(own)->type : host_type(x);
}

NodePtr resident(SEXP x) {
  const DType type = host_type(x);
  if (SEXP own = find_own_vector(x)) {
    const NodePtr& values = current_values(own);
    return is_single(values->type) && !has_array_class(x) ? convert(values, type) : values;
  }
  // R would otherwise first expand a sequence such as 1:1e13.
  require_capacity(XLENGTH(x) * element_bytes(type));
  return upload(type, host_data(x), XLENGTH(x));
}

NodePtr operand(SEXP x) {
  const DType type = host_type(x);
  if (XLENGTH(x) != 1 || find_own_vector(x) != nullptr) {
    return resident(x);
  }
  const void* data = host_data(x);
  return constant(type,
                  with_element_type(type,
                                    [data](auto element) {
                                      return Scalar(*static_cast<const decltype(element)*>(data));
                                    }),
                  1);
}

std::vector<NodePtr> operands(const std::vector<SEXP>& values) {
  std::vector<NodePtr> nodes;
  nodes.reserve(values.size());
  DType arrays = DType::logical;
  for (SEXP x : values) {
    nodes.push_back(operand(x));
    arrays = is_plain_scalar(x) ? arrays : promote(arrays, nodes.back()->type);
  }
  for (std::size_t k = 0; is_single(arrays) && k < values.size(); ++k) {
    if (is_plain_scalar(values[k])) {
      nodes[k] = convert(nodes[k], single_precision(nodes[k]->type));
    }
  }
  return nodes;
}

bool is_recorded(SEXP x) {
  SEXP own = tape::live_recording != 0 ? find_own_vector(x) : nullptr;
  return own != nullptr && tape::is_recorded(array_of(own).node());
}

bool holds_exact_integers(SEXP x) {
  SEXP own = find_own_vector(x);
  return own != nullptr && array_of(own).holds_exact_integers;
}

bool same_shape(SEXP a, SEXP b) {
  return LENGTH(a) == LENGTH(b) &&
         std::equal(INTEGER_RO(a), INTEGER_RO(a) + LENGTH(a), INTEGER_RO(b));
}

std::vector<SEXP> elements_of(SEXP list) {
  std::vector<SEXP> elements(XLENGTH(list));
  for (R_xlen_t k = 0; k < XLENGTH(list); ++k) {
    elements[k] = VECTOR_ELT(list, k);
  }
  return elements;
}

bool is_resident(SEXP x) {
  SEXP own = find_own_vector(x);
  return own != nullptr && (!array_of(own).is_scoped() || has_array_class(x));
}

}  // namespace cuarray::r

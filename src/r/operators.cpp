// The arithmetic, comparison and logic operators, with R's rules for recycling and attributes.
// They are the hottest calls, so none of this is left to R code.
#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/error.h"
#include "core/buffers/types.h"
#include "core/graph/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

struct Side {
  explicit Side(SEXP operand)
      : value(operand), length(XLENGTH(operand)), dim(Rf_getAttrib(operand, R_DimSymbol)) {}

  [[nodiscard]] bool is_array() const { return dim != R_NilValue; }
  [[nodiscard]] std::string shape() const {
    std::string text;
    for (int k = 0; k < LENGTH(dim); ++k) {
      text += (k == 0 ? "" : " x ") + std::to_string(INTEGER_ELT(dim, k));
    }
    return text;
  }

  SEXP value;
  Length length;
  SEXP dim;
};

// In arithmetic an array of one element is recycled as a number.
void demote_lone_element(Side& array, const Side& vector, const char* order) {
  if (array.is_array() && !vector.is_array() && array.length == 1 && vector.length != 1) {
    const std::string message = std::string("Recycling array of length 1 in ") + order +
                                " arithmetic is deprecated.\n  Use c() or as.vector() instead.";
    warn(message.c_str());
    array.dim = R_NilValue;
  }
}

void require_conformable(const Side& a, const Side& b, Length length) {
  if (a.is_array() && b.is_array() && !same_shape(a.dim, b.dim)) {
    throw Error(Fault::shape, "non-conformable arrays: " + a.shape() + " and " + b.shape());
  }
  if (length % a.length != 0 || length % b.length != 0) {
    warn("longer object length is not a multiple of shorter object length");
  }
  for (const Side* side : {&a, &b}) {
    if (side->is_array() && side->length != length) {
      throw Error(Fault::shape, "dims [product " + std::to_string(side->length) +
                                    "] do not match the length of object [" +
                                    std::to_string(length) + "]");
    }
  }
}

void copy_attributes(const Side& a, const Side& b, bool keeps_others, SEXP result) {
  const bool shaped = a.is_array() || b.is_array();
  // R drops names beside an array of one element too, though that gives no shape.
  SEXP labels = Rf_isArray(a.value) != FALSE || Rf_isArray(b.value) != FALSE ? R_DimNamesSymbol
                                                                             : R_NamesSymbol;
  if (shaped) {
    Rf_setAttrib(result, R_DimSymbol, a.is_array() ? a.dim : b.dim);
  }
  // The first operand is copied last, so that its attributes win.
  for (const Side* side : {&b, &a}) {
    if (side->length != XLENGTH(result)) {
      continue;
    }
    if (keeps_others) {
      Rf_copyMostAttrib(side->value, result);
    }
    if (SEXP found = Rf_getAttrib(side->value, labels); found != R_NilValue) {
      Rf_setAttrib(result, labels, found);
    }
  }
}

bool is_whole(SEXP x) {
  return TYPEOF(x) == LGLSXP || TYPEOF(x) == INTSXP || holds_exact_integers(x) ||
         (TYPEOF(x) == REALSXP && XLENGTH(x) == 1 && Rf_isObject(x) == FALSE &&
          REAL_ELT(x, 0) == std::trunc(REAL_ELT(x, 0)));
}

// Gives NULL for what is left to R code: other classes and types, empty operands, and arithmetic
// on 64-bit integers that doubles would round.
SEXP binary_operator(SEXP name, SEXP first, SEXP second) {
  if (!is_operand(first) || !is_operand(second) || XLENGTH(first) == 0 || XLENGTH(second) == 0) {
    return R_NilValue;
  }
  const Op op = op_named(CHAR(STRING_ELT(name, 0)));
  const bool arithmetic = op < Op::equal;
  if (!info(op).result(DType::complex) && op != Op::both && op != Op::either &&
      (TYPEOF(first) == CPLXSXP || TYPEOF(second) == CPLXSXP)) {
    throw Error(Fault::argument,
                std::string(arithmetic ? "unimplemented complex operation"
                                       : "invalid comparison with complex values") +
                    ": '" + info(op).name + "'");
  }
  Side a(first);
  Side b(second);
  if (arithmetic) {
    demote_lone_element(a, b, "array-vector");
    demote_lone_element(b, a, "vector-array");
  }
  const Length length = std::max(a.length, b.length);
  require_conformable(a, b, length);
  const std::vector<NodePtr> nodes = operands({first, second});
  const NodePtr result = operate(op, recycle(nodes[0], length), recycle(nodes[1], length));
  const bool counts = arithmetic && op != Op::divide &&
                      (holds_exact_integers(first) || holds_exact_integers(second));
  if (counts && may_be_rounded(result)) {
    return R_NilValue;
  }
  const bool stays_exact = counts && is_whole(first) && is_whole(second);
  return new_array_with(result, [&](SEXP x) {
    array_of(x).holds_exact_integers = stays_exact;
    copy_attributes(a, b, arithmetic, x);
  });
}
CUARRAY_EXPORT(binary_operator);

}  // namespace
}  // namespace cuarray::r

// Short paths. A routine named quick_ does the usual case of one of R's functions with no R code,
// and gives NULL for any other: the method in R then has the rules, the warnings and the errors.
//
// The masks of R's bare wrappers, such as drop(), ask these about any object. So theirs enter the
// engine only once they have found an array.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {

inline bool is_usual(SEXP x) { return is_operand(x) && XLENGTH(x) > 0 && !holds_exact_integers(x); }

inline bool is_usual_real(SEXP x) { return TYPEOF(x) != CPLXSXP && is_usual(x); }

inline SEXP dim_of(SEXP x) { return Rf_getAttrib(x, R_DimSymbol); }
inline SEXP names_of(SEXP x) { return Rf_getAttrib(x, R_NamesSymbol); }
inline std::string_view text_of(SEXP name) { return CHAR(STRING_ELT(name, 0)); }

inline std::optional<bool> flag_of(SEXP x) {
  const bool is_flag = TYPEOF(x) == LGLSXP && XLENGTH(x) == 1 && Rf_isObject(x) == FALSE &&
                       LOGICAL_ELT(x, 0) != NA_LOGICAL;
  return is_flag ? std::optional(LOGICAL_ELT(x, 0) != 0) : std::nullopt;
}

// A plain number from 1 to the largest integer, without its fraction, or else 0.
inline Length count_of(SEXP x) {
  if ((TYPEOF(x) != INTSXP && TYPEOF(x) != REALSXP) || XLENGTH(x) != 1 || Rf_isObject(x) != FALSE) {
    return 0;
  }
  const double value = TYPEOF(x) == INTSXP ? INTEGER_ELT(x, 0) : REAL_ELT(x, 0);
  return value >= 1 && value <= scalar::kMaxInt ? static_cast<Length>(value) : 0;
}

// The labels along one dimension of an array, or NULL.
inline SEXP labels_along(SEXP x, int dimension) {
  SEXP labels = Rf_getAttrib(x, R_DimNamesSymbol);
  return labels == R_NilValue ? labels : VECTOR_ELT(labels, dimension);
}

// Whether x's dimensions have no names themselves, and any dimnames have some labels. R's rules for
// the other cases vary with the function and the version.
inline bool has_usual_dimnames(SEXP x) {
  SEXP labels = Rf_getAttrib(x, R_DimNamesSymbol);
  bool has_labels = labels == R_NilValue;
  for (R_xlen_t k = 0; k < Rf_xlength(labels); ++k) {
    has_labels = has_labels || VECTOR_ELT(labels, k) != R_NilValue;
  }
  return has_labels && names_of(labels) == R_NilValue && names_of(dim_of(x)) == R_NilValue;
}

// Whether x is a vector, or such a matrix.
inline bool has_usual_shape(SEXP x) {
  return dim_of(x) == R_NilValue ||
         (LENGTH(dim_of(x)) == 2 && names_of(x) == R_NilValue && has_usual_dimnames(x));
}

// This may raise an R error.
inline void set_matrix_shape(SEXP x, Length rows, Length columns, SEXP row_labels = R_NilValue,
                             SEXP column_labels = R_NilValue) {
  set_dim(x, {rows, columns});
  if (row_labels != R_NilValue || column_labels != R_NilValue) {
    SEXP labels = PROTECT(Rf_allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 0, row_labels);
    SET_VECTOR_ELT(labels, 1, column_labels);
    Rf_setAttrib(x, R_DimNamesSymbol, labels);
    UNPROTECT(1);
  }
}

}  // namespace cuarray::r

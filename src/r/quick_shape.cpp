// Short paths for functions that rearrange one array.
#include "core/graph/graph.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

SEXP quick_drop(SEXP x) {
  if (!is_usual(x) || !has_usual_shape(x) ||
      (XLENGTH(x) == 1 && Rf_getAttrib(x, R_DimNamesSymbol) != R_NilValue)) {
    return R_NilValue;
  }
  enter_engine();
  const bool drops = dim_of(x) != R_NilValue && (Rf_nrows(x) == 1 || Rf_ncols(x) == 1);
  return new_array_with(operand(x), [&](SEXP result) {
    Rf_copyMostAttrib(x, result);
    if (drops) {
      Rf_setAttrib(result, R_NamesSymbol, labels_along(x, Rf_nrows(x) == 1 ? 1 : 0));
    } else {
      copy_shape(x, result);
    }
  });
}
CUARRAY_EXPORT_PLAIN(quick_drop);

SEXP quick_transpose(SEXP x) {
  if (!is_usual(x) || !has_usual_shape(x) || XLENGTH(x) > scalar::kMaxInt) {
    return R_NilValue;
  }
  const Length down = Rf_nrows(x);
  const Length across = XLENGTH(x) / down;
  return new_array_with(view(operand(x), 0, {{across, down}, {down, 1}}), [&](SEXP result) {
    Rf_copyMostAttrib(x, result);
    set_matrix_shape(result, across, down, labels_along(x, 1),
                     dim_of(x) == R_NilValue ? names_of(x) : labels_along(x, 0));
  });
}
CUARRAY_EXPORT(quick_transpose);

SEXP quick_repeated(SEXP x, SEXP times, SEXP length, SEXP each, bool is_cut) {
  const Length repeats = count_of(each);
  if (!is_usual(x) || names_of(x) != R_NilValue || repeats == 0 ||
      count_of(is_cut ? length : times) == 0) {
    return R_NilValue;
  }
  const NodePtr spread = view(operand(x), 0, {{repeats, 0}, {XLENGTH(x), 1}});
  const double all = static_cast<double>(spread->length) * static_cast<double>(count_of(times));
  return new_array(recycle(spread, is_cut ? count_of(length) : checked_length(all)), R_NilValue);
}
CUARRAY_EXPORT(quick_repeated);

SEXP quick_matrix(SEXP x, SEXP nrow, SEXP ncol, SEXP by_row, SEXP labels, bool lacks_nrow,
                  bool lacks_ncol) {
  Length rows = count_of(nrow);
  Length columns = count_of(ncol);
  if (!is_usual(x) || labels != R_NilValue || !flag_of(by_row) || rows * columns == 0) {
    return R_NilValue;
  }
  rows = lacks_nrow ? XLENGTH(x) / columns : rows;
  columns = lacks_ncol && !lacks_nrow ? XLENGTH(x) / rows : columns;
  if (std::min(rows, columns) == 0 || std::max(rows, columns) > scalar::kMaxInt ||
      rows * columns % XLENGTH(x) != 0) {
    return R_NilValue;
  }
  const NodePtr filled = recycle(operand(x), checked_length(static_cast<double>(rows * columns)));
  return new_array_with(
      flag_of(by_row) == true ? view(filled, 0, {{rows, columns}, {columns, 1}}) : filled,
      [&](SEXP result) { set_matrix_shape(result, rows, columns); });
}
CUARRAY_EXPORT(quick_matrix);

SEXP quick_array(SEXP x, SEXP dim, SEXP labels) {
  const bool is_numeric = TYPEOF(dim) == INTSXP || TYPEOF(dim) == REALSXP;
  if (!is_usual(x) || labels != R_NilValue || !is_numeric || Rf_isObject(dim) != FALSE ||
      XLENGTH(dim) == 0 || names_of(dim) != R_NilValue) {
    return R_NilValue;
  }
  std::vector<Length> extents;
  double length = 1;
  for (R_xlen_t k = 0; k < XLENGTH(dim); ++k) {
    const double extent = TYPEOF(dim) == INTSXP ? INTEGER_ELT(dim, k) : REAL_ELT(dim, k);
    extents.push_back(extent >= 1 && extent <= scalar::kMaxInt ? static_cast<Length>(extent) : 0);
    length *= static_cast<double>(extents.back());
  }
  return length != static_cast<double>(XLENGTH(x))
             ? R_NilValue
             : new_array_with(operand(x), [&](SEXP result) { set_dim(result, extents); });
}
CUARRAY_EXPORT(quick_array);

// diag() of one argument.
SEXP quick_diagonal(SEXP x) {
  if (!is_usual(x) || !has_usual_shape(x) || XLENGTH(x) == 1 || names_of(x) != R_NilValue ||
      (labels_along(x, 0) != R_NilValue && labels_along(x, 1) != R_NilValue)) {
    return R_NilValue;
  }
  const NodePtr values = operand(x);
  if (dim_of(x) != R_NilValue) {
    const Length rows = Rf_nrows(x);
    return new_array(view(values, 0, {{std::min<Length>(rows, Rf_ncols(x)), rows + 1}}),
                     R_NilValue);
  }
  const Length order = values->length;
  if (order > kLongestArray / order) {
    return R_NilValue;
  }
  const NodePtr diagonal = overlay(constant(values->type, 0, order * order), values,
                                   {{order + 1, 0, 1}, {order * order, 0, order}});
  return new_array_with(diagonal, [&](SEXP result) { set_matrix_shape(result, order, order); });
}
CUARRAY_EXPORT(quick_diagonal);

// What sweep() sets beside a matrix.
SEXP quick_swept(SEXP x, SEXP margin, SEXP values) {
  const Length along = count_of(margin);
  if (!is_usual(x) || Rf_isMatrix(x) == FALSE || !is_usual(values) || XLENGTH(values) == 1 ||
      dim_of(values) != R_NilValue || along < 1 || along > 2 ||
      XLENGTH(values) != INTEGER_ELT(dim_of(x), along - 1)) {
    return R_NilValue;
  }
  const Length rows = Rf_nrows(x);
  const Length columns = Rf_ncols(x);
  return new_array_with(view(operand(values), 0, {{rows, 2 - along}, {columns, along - 1}}),
                        [&](SEXP result) { set_matrix_shape(result, rows, columns); });
}
CUARRAY_EXPORT(quick_swept);

// What outer() gives its function, as a list, or with `multiplies` its default result.
SEXP quick_outer(SEXP x, SEXP y, bool multiplies) {
  const auto is_vector = [](SEXP v) {
    return is_usual(v) && dim_of(v) == R_NilValue && XLENGTH(v) > 1 &&
           XLENGTH(v) <= scalar::kMaxInt;
  };
  if (!is_vector(x) || !is_vector(y)) {
    return R_NilValue;
  }
  const Length rows = XLENGTH(x);
  const Length columns = XLENGTH(y);
  const NodePtr down = view(operand(x), 0, {{rows, 1}, {columns, 0}});
  const NodePtr across = view(operand(y), 0, {{rows, 0}, {columns, 1}});
  if (!multiplies) {
    const Rcpp::Shield<SEXP> first(new_array(down, R_NilValue));
    const Rcpp::Shield<SEXP> second(new_array(across, R_NilValue));
    return with_r([&] { return Rf_list2(first, second); });
  }
  const DType type = floating_type(promote(down->type, across->type));
  return new_array_with(operate(Op::multiply, convert(down, type), across), [&](SEXP result) {
    set_matrix_shape(result, rows, columns, names_of(x), names_of(y));
  });
}
CUARRAY_EXPORT(quick_outer);

// Gives the result of outer()'s function its shape.
SEXP quick_outer_shape(SEXP values, SEXP x, SEXP y) {
  if (!is_usual(values) || !has_array_class(values) || XLENGTH(values) != XLENGTH(x) * XLENGTH(y) ||
      dim_of(x) != R_NilValue || dim_of(y) != R_NilValue) {
    return R_NilValue;
  }
  return new_array_with(operand(values), [&](SEXP result) {
    Rf_copyMostAttrib(values, result);
    set_matrix_shape(result, XLENGTH(x), XLENGTH(y), names_of(x), names_of(y));
  });
}
CUARRAY_EXPORT(quick_outer_shape);

}  // namespace
}  // namespace cuarray::r

// Routines for dense algebra. A vector is read as one column.
#include <initializer_list>

#include "core/algebra/decompose.h"
#include "core/algebra/solve.h"
#include "core/graph/graph.h"
#include "core/memory/transfer.h"
#include "core/tape/rules.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

Dense dense(SEXP x, NodePtr values) {
  if (Rf_isMatrix(x) == TRUE) {
    return {std::move(values), Rf_nrows(x), Rf_ncols(x)};
  }
  return {std::move(values), XLENGTH(x), 1};
}

Dense dense(SEXP x) { return dense(x, operand(x)); }

// One element of the list that a routine gives. It is NULL if there are no values.
struct Part {
  Part(const char* part_name, double number) : name(part_name), value(Rcpp::wrap(number)) {}
  Part(const char* part_name, const NodePtr& vector)
      : name(part_name), value(new_array(vector, R_NilValue)) {}
  Part(const char* part_name, const Dense& matrix) : name(part_name) {
    if (matrix.values) {
      value = new_array_with(matrix.values, [&](SEXP x) {
        set_dim(x, {matrix.rows, matrix.columns});
      });
    }
  }

  const char* name;
  Rcpp::RObject value;
};

Rcpp::RObject list_of(std::initializer_list<Part> parts) {
  return with_r([&] {
    const auto count = static_cast<R_xlen_t>(parts.size());
    SEXP list = PROTECT(Rf_allocVector(VECSXP, count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t k = 0; k < count; ++k) {
      SET_VECTOR_ELT(list, k, parts.begin()[k].value);
      SET_STRING_ELT(names, k, Rf_mkChar(parts.begin()[k].name));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
  });
}

// Each element's row number or column number.
SEXP margin_index(Length rows, Length columns, bool of_rows, SEXP attributes) {
  const NodePtr numbers = sequence(of_rows ? rows : columns);
  return new_array(view(numbers, 0, {{rows, of_rows ? 1 : 0}, {columns, of_rows ? 0 : 1}}),
                   attributes);
}
CUARRAY_EXPORT(margin_index);

SEXP solve_dense(SEXP a, SEXP b, double tolerance) {
  const std::vector<NodePtr> nodes = operands({a, b});
  const Solution solution = solve(dense(a, nodes[0]), dense(b, nodes[1]), tolerance);
  return list_of({{"x", solution.x},
                  {"finite", static_cast<double>(solution.finite)},
                  {"zero_pivot", static_cast<double>(solution.zero_pivot)},
                  {"rcond", solution.reciprocal_condition}});
}
CUARRAY_EXPORT(solve_dense);

SEXP solve_dense_triangular(SEXP a, SEXP b, Length order, bool upper, bool transposed,
                            SEXP attributes) {
  const std::vector<NodePtr> nodes = operands({a, b});
  const Dense x =
      solve_triangular(dense(a, nodes[0]), dense(b, nodes[1]), order, upper, transposed);
  return new_array(x.values, attributes);
}
CUARRAY_EXPORT(solve_dense_triangular);

SEXP determinant_parts(SEXP x, bool logarithm) {
  const Dense a = dense(x);
  const Determinant found = tape::unrecorded([&] { return determinant(a, logarithm); });
  if (tape::is_recorded(a.values) && !std::isnan(found.modulus)) {
    return list_of({{"modulus", tape::record_determinant(a, logarithm, found)},
                    {"sign", static_cast<double>(found.sign)}});
  }
  return list_of({{"modulus", found.modulus}, {"sign", static_cast<double>(found.sign)}});
}
CUARRAY_EXPORT(determinant_parts);

double condition_estimate(SEXP x, bool infinity_norm, bool triangular, bool upper) {
  return reciprocal_condition(dense(x), infinity_norm, triangular, upper);
}
CUARRAY_EXPORT(condition_estimate);

SEXP cholesky_parts(SEXP x) {
  const Cholesky found = cholesky(dense(x));
  return list_of({{"factor", found.factor},
                  {"failed_minor", static_cast<double>(found.failed_minor)},
                  {"finite", static_cast<double>(found.finite)}});
}
CUARRAY_EXPORT(cholesky_parts);

SEXP householder_parts(SEXP x) {
  const Householder found = householder_qr(dense(x));
  return list_of({{"factors", found.factors}, {"scales", found.scales}});
}
CUARRAY_EXPORT(householder_parts);

SEXP eigen_parts(SEXP x, bool hermitian, bool with_vectors) {
  const Eigensystem found = (hermitian ? hermitian_eigen : general_eigen)(dense(x), with_vectors);
  return list_of({{"values", found.values}, {"vectors", found.vectors}});
}
CUARRAY_EXPORT(eigen_parts);

SEXP singular_parts(SEXP x, bool with_vectors, bool complete) {
  const SvdResult found = singular_value_decomposition(dense(x), with_vectors, complete);
  return list_of({{"d", found.values}, {"u", found.left}, {"v", found.right}});
}
CUARRAY_EXPORT(singular_parts);

// A real number or two for each column, from which the host puts the columns in order. Like the
// positions that select names, they are not counted as a download.
SEXP column_keys(SEXP x) {
  const NodePtr values = convert(operand(x), DType::float64);
  const Rcpp::RObject keys = with_r([&] { return Rf_allocVector(REALSXP, values->length); });
  download(values, 0, values->length, REAL(keys), Event::labels);
  return keys;
}
CUARRAY_EXPORT(column_keys);

}  // namespace
}  // namespace cuarray::r

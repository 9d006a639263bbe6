// Routines for sparse matrices and iterative solvers. R/sparse-layouts.R describes a layout.
#include "core/sparse/sparse.h"

#include <R_ext/Utils.h>

#include <array>
#include <string>

#include "core/base/error.h"
#include "core/sparse/krylov.h"
#include "core/tape/rules.h"
#include "cuda/backend.h"
#include "r/cell.h"
#include "r/operands.h"
#include "r/product.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

SparseMatrix matrix_of(SEXP layout) {
  return {operand(VECTOR_ELT(layout, 0)), operand(VECTOR_ELT(layout, 1)),
          operand(VECTOR_ELT(layout, 2)), from_r<Length>(VECTOR_ELT(layout, 3)),
          from_r<Length>(VECTOR_ELT(layout, 4))};
}

Rcpp::RObject bare_array(const NodePtr& node) { return new_array(node, R_NilValue); }

void require_sparse_room(double bytes, const std::string& what) {
  const auto capacity = static_cast<double>(memory_capacity());
  if (bytes > capacity) {
    throw Error(Fault::memory, "cannot make " + what + " (" + describe_bytes(bytes) +
                                   "): there is room for " + describe_bytes(capacity));
  }
}
CUARRAY_EXPORT(require_sparse_room);

SEXP layout_times_dense(SEXP layout, SEXP dense, Length vectors, SEXP attributes) {
  const NodePtr values = operand(dense);
  return new_array(sparse_times_dense(matrix_of(layout), values, vectors), attributes);
}
CUARRAY_EXPORT(layout_times_dense);

SEXP layout_times_recorded(SEXP layout, SEXP transposed, SEXP dense, Length vectors,
                           SEXP attributes) {
  const NodePtr values = operand(dense);
  return new_array(
      tape::record_sparse_product(matrix_of(layout), matrix_of(transposed), values, vectors),
      attributes);
}
CUARRAY_EXPORT(layout_times_recorded);

CUARRAY_EXPORT_PLAIN(quick_sparse_product);

Rcpp::List layout_times_layout(SEXP a, SEXP b) {
  const SparseMatrix left = matrix_of(a);
  const SparseMatrix result = sparse_times_sparse(left, matrix_of(b));
  if (!result.values) {
    return {};
  }
  return Rcpp::List::create(bare_array(result.starts), bare_array(result.columns),
                            bare_array(result.values));
}
CUARRAY_EXPORT(layout_times_layout);

SEXP lines_of_entries(SEXP starts, Length entries) {
  return bare_array(entry_rows(operand(starts), entries));
}
CUARRAY_EXPORT(lines_of_entries);

SEXP count_entries_before(SEXP layout, SEXP lines, SEXP indices) {
  const std::vector<NodePtr> places{operand(lines), operand(indices)};
  return bare_array(entries_before(matrix_of(layout), places[0], places[1]));
}
CUARRAY_EXPORT(count_entries_before);

SEXP factor_incompletely(SEXP layout) { return bare_array(incomplete_lu(matrix_of(layout))); }
CUARRAY_EXPORT(factor_incompletely);

SEXP solve_sparse_triangle(SEXP layout, bool upper, SEXP sides, SEXP attributes) {
  const NodePtr values = operand(sides);
  return new_array(sparse_triangular_solve(matrix_of(layout), upper, values), attributes);
}
CUARRAY_EXPORT(solve_sparse_triangle);

SEXP call_function(SEXP function, SEXP argument) {
  return with_r([&] {
    SEXP value = Rf_eval(PROTECT(Rf_lang2(function, argument)), R_GlobalEnv);
    UNPROTECT(1);
    return value;
  });
}

// A matrix is a layout, a dense matrix or a function. A dense adjoint is still to be transposed.
OperatorPtr operator_of(SEXP a, Length rows, Length columns, DType type, bool adjoint) {
  if (TYPEOF(a) == VECSXP) {
    return sparse_operator(matrix_of(a), type);
  }
  if (is_operand(a)) {
    return dense_operator({operand(a), Rf_nrows(a), Rf_ncols(a), adjoint}, type);
  }
  return function_operator(
      [a](const NodePtr& x) {
        const Rcpp::Shield<SEXP> argument(bare_array(x));
        return operand(Rcpp::Shield<SEXP>(call_function(a, argument)));
      },
      rows, columns, type);
}

// A preconditioner is NULL, the inverse of a diagonal, the layout of two factors, or a function.
void set_preconditioner(KrylovProblem& problem, SEXP given) {
  if (TYPEOF(given) == VECSXP) {
    problem.preconditioner = incomplete_lu_operator(matrix_of(given), problem.type);
  } else if (is_operand(given)) {
    problem.diagonal = operand(given);
  } else if (given != R_NilValue) {
    const Length order = problem.x->length;
    problem.preconditioner = operator_of(given, order, order, problem.type, false);
  }
}

// R/solver-runs.R makes the list.
Rcpp::List run_solver(const Rcpp::List& given) {
  const auto number = [&](const char* name) { return Rcpp::as<double>(given[name]); };
  KrylovProblem problem{};
  problem.method = static_cast<sparse::Method>(Rcpp::as<int>(given["method"]));
  problem.b = operand(given["b"]);
  problem.x = operand(given["x"]);
  problem.residual = operand(given["residual"]);
  problem.type = problem.b->type;
  problem.residual_norm = number("residual_norm");
  problem.restart = static_cast<int>(number("restart"));
  problem.limits = {static_cast<Length>(number("iterations")),
                    number("threshold"),
                    number("slope"),
                    number("slope_share"),
                    number("conlim"),
                    number("damp")};
  const Length equations = problem.b->length;
  const Length unknowns = problem.x->length;
  problem.forward = operator_of(given["forward"], equations, unknowns, problem.type, false);
  if (SEXP adjoint = given["adjoint"]; adjoint != R_NilValue) {
    problem.adjoint = operator_of(adjoint, unknowns, equations, problem.type, true);
  }
  set_preconditioner(problem, given["preconditioner"]);
  problem.report = [report = SEXP{given["report"]}](Length iterations, double residual) {
    with_r([&] {
      R_CheckUserInterrupt();
      if (report != R_NilValue) {
        SEXP count = PROTECT(Rf_ScalarReal(static_cast<double>(iterations)));
        SEXP size = PROTECT(Rf_ScalarReal(residual));
        Rf_eval(PROTECT(Rf_lang3(report, count, size)), R_GlobalEnv);
        UNPROTECT(3);
      }
      return R_NilValue;
    });
  };
  const KrylovResult result = krylov_solve(problem);
  return Rcpp::List::create(Rcpp::Named("x") = bare_array(result.x),
                            Rcpp::Named("stop") = static_cast<int>(result.stop),
                            Rcpp::Named("residuals") = result.residuals);
}
CUARRAY_EXPORT(run_solver);

// Lets a machine with no GPU check the passes' source.
void cross_compile_passes(const std::string& type, int capability) {
  cuda::compile_sparse_passes(type_named(type), capability);
}
CUARRAY_EXPORT(cross_compile_passes);

}  // namespace

SEXP quick_sparse_product(SEXP x, SEXP y, bool transposed) {
  if (!is_sparse(x) || !is_operand(y) || holds_exact_integers(y) || is_recorded(y) ||
      Rf_length(Rf_getAttrib(y, R_DimSymbol)) > 2 || Rf_ncols(y) != 1 ||
      Rf_getAttrib(y, R_DimNamesSymbol) != R_NilValue) {
    return R_NilValue;
  }
  enter_engine();
  static const std::array kNames{Rf_install("ptr"), Rf_install("by_column"), Rf_install("Dimnames"),
                                 Rf_install("own"), Rf_install("crossed")};
  SEXP cache = cell_cache(Rf_getAttrib(x, kNames[0]));
  SEXP wanted =
      (Rf_asLogical(Rf_getAttrib(x, kNames[1])) == TRUE) == transposed ? kNames[3] : kNames[4];
  SEXP labels = Rf_getAttrib(x, kNames[2]);
  if (R_existsVarInFrame(cache, wanted) == FALSE ||
      Rf_getAttrib(labels, R_NamesSymbol) != R_NilValue) {
    return R_NilValue;
  }
  const SparseMatrix a = matrix_of(Rf_eval(wanted, cache));
  if (XLENGTH(y) != a.width) {
    return R_NilValue;
  }
  return new_array_with(sparse_times_dense(a, operand(y), 1), [&](SEXP result) {
    set_dim(result, {a.rows(), 1});
    if (SEXP of_rows = VECTOR_ELT(labels, transposed ? 1 : 0); of_rows != R_NilValue) {
      SEXP kept = PROTECT(Rf_allocVector(VECSXP, 2));
      SET_VECTOR_ELT(kept, 0, of_rows);
      Rf_setAttrib(result, R_DimNamesSymbol, kept);
      UNPROTECT(1);
    }
  });
}

}  // namespace cuarray::r

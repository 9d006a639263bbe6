// Routines for reductions.
#include "core/graph/reduce.h"

#include <string>

#include "core/graph/graph.h"
#include "core/ordering/long_doubles.h"
#include "r/bindings.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

SEXP reduce_to_number(SEXP x, const std::string& name, bool skip_missing) {
  NodePtr values = operand(x);
  Reduction whole{reducer_named(name), skip_missing, 1, values->length, 1};
  follow_long_doubles(values, whole);
  const Reducer reducer = whole.reducer;
  if (is_recorded(x) && reducer != Reducer::Any && reducer != Reducer::All) {
    return single_number(reduce(values, whole));
  }
  return plain_scalar(reduce_all(values, reducer, skip_missing),
                      reduction_type(reducer, values->type));
}
CUARRAY_EXPORT(reduce_to_number);

// Floats give floats.
NodePtr reduce_in_own_precision(SEXP x, Reduction reduction) {
  NodePtr values = operand(x);
  const bool is_float = is_single(values->type);
  follow_long_doubles(values, reduction);
  const NodePtr result = reduce(values, reduction);
  return is_float ? convert(result, single_precision(result->type)) : result;
}

// Reduces the middle one of three extents.
SEXP reduce_middle(SEXP x, const std::string& name, bool skip_missing,
                   const std::vector<double>& extents, SEXP attributes) {
  const Reduction reduction{reducer_named(name), skip_missing, checked_length(extents.at(0)),
                            checked_length(extents.at(1)), checked_length(extents.at(2))};
  return new_array(reduce_in_own_precision(x, reduction), attributes);
}
CUARRAY_EXPORT(reduce_middle);

// Reduces each row (margin 1) or column (margin 2) of a real matrix.
SEXP reduce_margin(SEXP x, const std::string& name, int margin, SEXP skip_missing) {
  if (!is_operand(x) || TYPEOF(x) == CPLXSXP || Rf_isMatrix(x) == FALSE || !flag_of(skip_missing)) {
    return R_NilValue;
  }
  const Reducer reducer = reducer_named(name);
  const bool skips = flag_of(skip_missing) == true;
  const Reduction reduction = margin == 1 ? Reduction{reducer, skips, Rf_nrows(x), Rf_ncols(x), 1}
                                          : Reduction{reducer, skips, 1, Rf_nrows(x), Rf_ncols(x)};
  return new_array_with(reduce_in_own_precision(x, reduction), [&](SEXP result) {
    if (SEXP labels = labels_along(x, margin - 1); labels != R_NilValue) {
      // Labels lose any names of their own, as they do in `names<-`.
      SEXP bare = PROTECT(Rf_lang2(base_function("as.character"), labels));
      Rf_setAttrib(result, R_NamesSymbol, PROTECT(Rf_eval(bare, R_BaseEnv)));
      UNPROTECT(2);
    }
  });
}
CUARRAY_EXPORT(reduce_margin);

// colSums() and its kin.
SEXP quick_sums(SEXP name, SEXP x, SEXP skip_missing) {
  const std::string_view text = text_of(name);
  return is_usual(x) ? reduce_margin(x, text.substr(3) == "Sums" ? "sum" : "serial mean",
                                     text.substr(0, 3) == "row" ? 1 : 2, skip_missing)
                     : R_NilValue;
}
CUARRAY_EXPORT(quick_sums);

SEXP quick_apply(SEXP x, SEXP margin, SEXP function) {
  const Length along = count_of(margin);
  if (TYPEOF(x) == REALSXP && is_usual(x) && has_usual_shape(x) && (along == 1 || along == 2)) {
    for (const char* name : {"sum", "mean", "min", "max", "prod"}) {
      if (function == base_function(name)) {
        return reduce_margin(x, name, static_cast<int>(along), Rf_ScalarLogical(FALSE));
      }
    }
  }
  return R_NilValue;
}
CUARRAY_EXPORT(quick_apply);

SEXP which_nonzero(SEXP mask) { return new_array(nonzero_positions(operand(mask)), R_NilValue); }
CUARRAY_EXPORT(which_nonzero);

}  // namespace
}  // namespace cuarray::r

// Short paths for summaries of one array.
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/ordering/long_doubles.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

double reduced(const NodePtr& values, Reducer reducer, bool skip_missing) {
  return reduce_all(values, reducer, skip_missing).as<double>();
}

// R's number, or NULL for an integer that is out of range.
SEXP number_of(double value, DType type) {
  if (!is_integral(type)) {
    return plain_scalar(Scalar(value), DType::float64);
  }
  return std::fabs(value) > scalar::kMaxInt
             ? R_NilValue
             : plain_scalar(Scalar(scalar::convert<int>(value)), type);
}

// The members of R's Summary group but range(), and mean(). R warns of an extreme of no values,
// and of any() or all() of numbers.
SEXP quick_summary(SEXP name, SEXP list, SEXP skip_missing) {
  const std::optional<bool> skips = flag_of(skip_missing);
  if (XLENGTH(list) != 1 || !is_usual_real(VECTOR_ELT(list, 0)) || !skips) {
    return R_NilValue;
  }
  const Reducer reducer = reducer_named(text_of(name));
  SEXP x = VECTOR_ELT(list, 0);
  const bool is_test = reducer == Reducer::Any || reducer == Reducer::All;
  const bool is_extreme = reducer == Reducer::Minimum || reducer == Reducer::Maximum;
  if (is_test && TYPEOF(x) != LGLSXP) {
    return R_NilValue;
  }
  const bool counts = TYPEOF(x) != REALSXP && (is_extreme || reducer == Reducer::Sum);
  NodePtr values = operand(x);
  Reduction whole{reducer, *skips, 1, XLENGTH(x), 1};
  follow_long_doubles(values, whole);
  if (is_recorded(x) && !is_test && !(counts && is_extreme && *skips)) {
    const NodePtr found = reduce(values, whole);
    // A sum of integers is a double if it does not fit.
    const bool is_integer =
        counts && ((TYPEOF(x) == LGLSXP && XLENGTH(x) <= scalar::kMaxInt) ||
                   reduced(operate(Op::greater, operate(Op::abs, found),
                                   constant(DType::float64, scalar::kMaxInt, 1)),
                           Reducer::Any, true) == 0);
    return single_number(is_integer ? convert(found, DType::integer) : found);
  }
  const double value = reduced(values, whole.reducer, *skips);
  if (is_extreme && value == (reducer == Reducer::Minimum ? 1 : -1) * scalar::infinity()) {
    return R_NilValue;
  }
  return number_of(value, is_test ? DType::logical : counts ? DType::integer : DType::float64);
}
CUARRAY_EXPORT(quick_summary);

SEXP quick_range(SEXP list, SEXP skip_missing) {
  const std::optional<bool> skips = flag_of(skip_missing);
  SEXP x = XLENGTH(list) == 1 ? VECTOR_ELT(list, 0) : R_NilValue;
  if (TYPEOF(x) != REALSXP || !is_usual(x) || !skips || is_recorded(x)) {
    return R_NilValue;
  }
  const std::array ends{reduced(operand(x), Reducer::Minimum, *skips),
                        reduced(operand(x), Reducer::Maximum, *skips)};
  return ends[0] > ends[1] ? R_NilValue : with_r([&] {
    SEXP range = Rf_allocVector(REALSXP, 2);
    std::copy(ends.begin(), ends.end(), REAL(range));
    return range;
  });
}
CUARRAY_EXPORT(quick_range);

// which.min() and which.max().
SEXP quick_position(SEXP name, SEXP x) {
  if (!is_usual_real(x) || names_of(x) != R_NilValue || XLENGTH(x) > scalar::kMaxInt) {
    return R_NilValue;
  }
  enter_engine();
  if (is_recorded(x) && reduced(operate(Op::is_na, operand(x)), Reducer::All, false) == 0) {
    const Reduction whole{reducer_named(text_of(name)), false, 1, XLENGTH(x), 1};
    return single_number(convert(reduce(operand(x), whole), DType::integer));
  }
  const double position = reduced(operand(x), reducer_named(text_of(name)), false);
  return position == 0 ? R_NilValue : number_of(position, DType::integer);
}
CUARRAY_EXPORT_PLAIN(quick_position);

SEXP quick_which(SEXP x) {
  if (TYPEOF(x) != LGLSXP || !is_usual(x) || names_of(x) != R_NilValue) {
    return R_NilValue;
  }
  return new_array(nonzero_positions(is_true(operand(x))), R_NilValue);
}
CUARRAY_EXPORT(quick_which);

// var() of a vector, or sd().
SEXP quick_spread(SEXP name, SEXP x) {
  if (!is_usual_real(x) || dim_of(x) != R_NilValue || is_recorded(x)) {
    return R_NilValue;
  }
  const double variance = reduced(operand(x), Reducer::Variance, false);
  return number_of(text_of(name) == "sd" ? std::sqrt(variance) : variance, DType::float64);
}
CUARRAY_EXPORT(quick_spread);

}  // namespace
}  // namespace cuarray::r

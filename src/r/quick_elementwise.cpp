// Short paths for element-wise functions.
#include "core/graph/graph.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

// A function of doubles, or of floats. The last argument is NULL for "no".
SEXP quick_math(SEXP name, SEXP x, SEXP drops_zero_sign) {
  if (TYPEOF(x) != REALSXP || !is_usual(x)) {
    return R_NilValue;
  }
  NodePtr values = operand(x);
  if (drops_zero_sign != R_NilValue) {
    values = operate(Op::add, values, constant(values->type, 0, values->length));
  }
  return new_array_with(operate(op_named(text_of(name)), values),
                        [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, x); });
}
CUARRAY_EXPORT(quick_math);

// Whether each of the values is as long as the first, or is one number.
bool follow_first(const std::vector<SEXP>& values) {
  return std::all_of(values.begin(), values.end(), [&](SEXP x) {
    return is_usual_real(x) && (XLENGTH(x) == 1 || XLENGTH(x) == XLENGTH(values[0]));
  });
}

// atan2(), round() and their kin, of doubles or floats.
SEXP quick_pair(SEXP name, SEXP a, SEXP b) {
  if (TYPEOF(a) != REALSXP || !follow_first({a, b})) {
    return R_NilValue;
  }
  enter_engine();
  return new_array_with(fold(op_named(text_of(name)), operands({a, b}), XLENGTH(a)),
                        [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, a); });
}
CUARRAY_EXPORT_PLAIN(quick_pair);

// diff() of a vector.
SEXP quick_differences(SEXP x) {
  if (!is_usual(x) || XLENGTH(x) < 2 || dim_of(x) != R_NilValue || names_of(x) != R_NilValue) {
    return R_NilValue;
  }
  const NodePtr values = operand(x);
  const std::vector<Axis> all_but_one{{values->length - 1, 1}};
  const NodePtr later = view(values, 1, all_but_one);
  return new_array(operate(Op::subtract, later, view(values, 0, all_but_one)), R_NilValue);
}
CUARRAY_EXPORT(quick_differences);

// pmin() and pmax().
SEXP quick_extremes(SEXP name, SEXP list, SEXP skip_missing) {
  const std::vector<SEXP> values = elements_of(list);
  const auto is_number = [](SEXP x) { return is_usual_real(x) && XLENGTH(x) == 1; };
  // As in pmax(0, x).
  const bool starts_with_number = values.size() == 2 && is_number(values[0]) &&
                                  is_usual_real(values[1]) && XLENGTH(values[1]) > 1;
  if (flag_of(skip_missing) != false || !(starts_with_number || follow_first(values))) {
    return R_NilValue;
  }
  const Length length = XLENGTH(values[starts_with_number ? 1 : 0]);
  return new_array_with(fold(op_named(text_of(name)), operands(values), length), [&](SEXP result) {
    Rf_copyMostAttrib(values[0], result);
    if (!starts_with_number) {
      SHALLOW_DUPLICATE_ATTRIB(result, values[0]);
    }
  });
}
CUARRAY_EXPORT(quick_extremes);

}  // namespace
}  // namespace cuarray::r

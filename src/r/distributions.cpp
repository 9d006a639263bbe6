// The routine behind the distribution functions and their kin, with R's rules for recycling and
// attributes.
#include <algorithm>
#include <string>

#include "core/graph/formula.h"
#include "core/graph/graph.h"
#include "distributions/basics.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

// R takes the first element of a flag as an integer, and NA as true.
bool is_set(SEXP flag) {
  if (const std::optional<bool> plain = flag_of(flag)) {
    return *plain;
  }
  bool set = false;
  with_r([&] {
    set = Rf_asInteger(flag) != 0;
    return R_NilValue;
  });
  return set;
}

bool is_real_operand(SEXP x) { return is_operand(x) && TYPEOF(x) != CPLXSXP && XLENGTH(x) > 0; }

// A row of the table of distributions, of the two to four operands in `list`. Gives NULL for what
// is left to R code: other classes and types, and empty operands.
SEXP quick_distribution(const std::string& name, SEXP list, SEXP lower_tail, SEXP log) {
  const std::vector<SEXP> values = elements_of(list);
  if (!std::all_of(values.begin(), values.end(), is_real_operand)) {
    return R_NilValue;
  }
  enter_engine();
  static const int version_flags = Rf_asInteger(call_package("distribution_version_flags"));
  const int flags = (is_set(lower_tail) ? 0 : scalar::distributions::kUpperTail) |
                    (is_set(log) ? scalar::distributions::kLogScale : 0) | version_flags;
  SEXP longest = *std::max_element(values.begin(), values.end(),
                                   [](SEXP a, SEXP b) { return XLENGTH(a) < XLENGTH(b); });
  const Length length = XLENGTH(longest);
  // The work is in doubles, so a plain number keeps its digits even where the result is a float.
  std::vector<NodePtr> nodes(4, constant(DType::float64, 0.0, length));
  DType arrays = DType::logical;
  for (std::size_t k = 0; k < values.size(); ++k) {
    nodes.at(k) = recycle(operand(values[k]), length);
    if (XLENGTH(values[k]) != 1 || Rf_isObject(values[k]) != FALSE) {
      arrays = promote(arrays, nodes[k]->type);
    }
  }
  if (values.size() == 4) {
    const NodePtr unit = constant(DType::complex, Scalar(scalar::Complex{0, 1}), length);
    const NodePtr third = widened(nodes[2]);
    const NodePtr is_na =
        operate(Op::greater, operate(Op::is_na, third), operate(Op::is_nan, third));
    nodes[2] = select(is_na, third,
                      operate(Op::add, third, operate(Op::multiply, widened(nodes[3]), unit)));
  }
  const NodePtr result = distribution(name, nodes[0], nodes[1], nodes[2], flags);
  return new_array_with(is_single(arrays) ? convert(result, arrays) : result,
                        [&](SEXP x) { SHALLOW_DUPLICATE_ATTRIB(x, longest); });
}
CUARRAY_EXPORT_PLAIN(quick_distribution);

}  // namespace
}  // namespace cuarray::r

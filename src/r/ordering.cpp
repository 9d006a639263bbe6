// Routines that scan, sort, search and group.
#include "core/ordering/ordering.h"

#include <map>
#include <string>

#include "core/ordering/long_doubles.h"
#include "core/ordering/order_statistics.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

SEXP scan_values(SEXP x, const std::string& name, Length period, SEXP attributes) {
  static const std::map<std::string, Scan> kinds{
      {"cumsum", Scan::sum}, {"cummax", Scan::maximum}, {"cummin", Scan::minimum}};
  return new_array(name == "cumprod" ? running_product(operand(x), period)
                                     : prefix_scan(operand(x), kinds.at(name), period),
                   attributes);
}
CUARRAY_EXPORT(scan_values);

SEXP sort_values(SEXP x) { return new_array(sorted(operand(x)), R_NilValue); }
CUARRAY_EXPORT(sort_values);

SEXP order_values(SEXP x, SEXP ties, bool decreasing, const std::string& missing, int bits) {
  static const std::map<std::string, Missing> places{
      {"last", Missing::last}, {"first", Missing::first}, {"apart", Missing::apart}};
  const NodePtr earlier = ties == R_NilValue ? nullptr : operand(ties);
  return new_array(sort_order(operand(x), {decreasing, places.at(missing), bits}, earlier),
                   R_NilValue);
}
CUARRAY_EXPORT(order_values);

SEXP order_stretches(SEXP x, Length period) {
  return new_array(sort_order(operand(x), {false, Missing::last, 0, period}, nullptr), R_NilValue);
}
CUARRAY_EXPORT(order_stretches);

SEXP select_ranks(SEXP x, const std::vector<double>& ranks, Length present) {
  const std::vector<double> values = order_statistics(operand(x), ranks, present);
  return with_r([&] { return Rcpp::wrap(values); });
}
CUARRAY_EXPORT(select_ranks);

SEXP search_table(SEXP x, SEXP table, bool count_equal) {
  const NodePtr sought = operand(x);
  return new_array(search_sorted(sought, operand(table), count_equal), R_NilValue);
}
CUARRAY_EXPORT(search_table);

SEXP count_bins(SEXP x, Length bins) { return new_array(bin_counts(operand(x), bins), R_NilValue); }
CUARRAY_EXPORT(count_bins);

SEXP sum_groups(SEXP x, SEXP listed, SEXP opens, bool skip_missing) {
  const std::vector<NodePtr> nodes{operand(x), operand(listed), operand(opens)};
  return new_array(group_sums(nodes[0], groups_of(nodes[1], nodes[2]), skip_missing), R_NilValue);
}
CUARRAY_EXPORT(sum_groups);

}  // namespace
}  // namespace cuarray::r

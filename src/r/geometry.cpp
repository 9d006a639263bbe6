// Routines for distances and nearest neighbours.
#include "core/geometry/geometry.h"

#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// `method` counts from 1. The result is a "dist" object, which has no class of ours.
SEXP dist(SEXP x, Length rows, int method, double power, SEXP attributes) {
  const NodePtr values = distances(operand(x), rows, static_cast<Metric>(method - 1), power);
  const Rcpp::Shield<SEXP> array(new_array(values, attributes));
  return with_r([&] {
    SEXP result = PROTECT(without_class(array));
    Rf_classgets(result, PROTECT(Rf_mkString("dist")));
    UNPROTECT(2);
    return result;
  });
}
CUARRAY_EXPORT(dist);

Rcpp::List neighbours(SEXP x, Length rows, SEXP queries, Length query_rows, Length wanted,
                      bool takes_root, SEXP attributes) {
  const NodePtr candidates = operand(x);
  const Neighbours found = nearest(candidates, rows, queries == x ? candidates : operand(queries),
                                   query_rows, wanted, takes_root);
  const Rcpp::Shield<SEXP> indices(new_array(found.indices, attributes));
  const Rcpp::Shield<SEXP> gaps(new_array(found.distances, attributes));
  return Rcpp::List::create(Rcpp::Named("index") = SEXP{indices},
                            Rcpp::Named("distance") = SEXP{gaps});
}
CUARRAY_EXPORT(neighbours);

}  // namespace
}  // namespace cuarray::r

// Routines for distances, nearest neighbours and clustering.
#include "core/geometry/geometry.h"

#include "core/geometry/clustering.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// A "dist" object has no class of ours.
SEXP as_dist(SEXP values, SEXP attributes) {
  const Rcpp::Shield<SEXP> array(new_array(operand(values), attributes));
  return with_r([&] {
    SEXP result = PROTECT(without_class(array));
    Rf_classgets(result, PROTECT(Rf_mkString("dist")));
    UNPROTECT(2);
    return result;
  });
}
CUARRAY_EXPORT(as_dist);

// A `method` counts from 1.
SEXP dist(SEXP x, Length rows, int method, double power) {
  return new_array(distances(operand(x), rows, static_cast<Metric>(method - 1), power), R_NilValue);
}
CUARRAY_EXPORT(dist);

Rcpp::List hclust(SEXP values, SEXP members, int method) {
  const std::vector<NodePtr> nodes = operands({values, members});
  const Dendrogram tree = agglomerate(nodes[0], nodes[1], static_cast<Linkage>(method - 1));
  return Rcpp::List::create(Rcpp::Named("merge") = tree.merges,
                            Rcpp::Named("height") = tree.heights,
                            Rcpp::Named("order") = tree.order);
}
CUARRAY_EXPORT(hclust);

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

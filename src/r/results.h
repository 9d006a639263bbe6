// Nodes and scalars as R values.
#pragma once

#include <algorithm>

#include "core/graph/node.h"
#include "core/memory/transfer.h"
#include "r/altrep.h"
#include "r/bridge.h"
#include "r/classes.h"
#include "r/plain_vector.h"

namespace cuarray::r {

// Refuses an array too large to be of use even if it is never stored.
void require_size_limit(const Node& node);

// These may raise an R error.
void copy_shape(SEXP from, SEXP to);
void set_attributes(SEXP x, SEXP attributes);
template <class Extents = std::initializer_list<Length>>
SEXP new_dim(const Extents& extents) {
  SEXP dim = Rf_allocVector(INTSXP, static_cast<R_xlen_t>(extents.size()));
  std::transform(extents.begin(), extents.end(), INTEGER(dim),
                 [](Length extent) { return static_cast<int>(extent); });
  return dim;
}
template <class Extents = std::initializer_list<Length>>
void set_dim(SEXP x, const Extents& extents) {
  Rf_setAttrib(x, R_DimSymbol, PROTECT(new_dim(extents)));
  UNPROTECT(1);
}

// A gpuArray, whose other attributes `dress` sets. It may raise an R error.
template <class SetAttributes>
SEXP new_array_with(const NodePtr& node, SetAttributes dress) {
  require_size_limit(*node);
  return with_r([&] {
    SEXP x = PROTECT(new_vector(node));
    dress(x);
    x = with_array_class(x);
    UNPROTECT(1);
    return x;
  });
}

// A gpuArray with the attributes in a named list. Those that are NULL are left out.
SEXP new_array(const NodePtr& node, SEXP attributes);

// A fresh array of some of x's values, which are 64-bit integers if x's are.
SEXP rearranged(SEXP x, SEXP fresh);

// A plain vector of the values, with the attributes that `dress` sets. It may raise an R error.
template <class SetAttributes>
SEXP downloaded(const NodePtr& node, SetAttributes dress, Event event = Event::download) {
  // The device computes while R finds the memory.
  const NodePtr values = ready_for_download(node);
  const Rcpp::Shield<SEXP> out(new_plain_vector(values->type, values->length));
  with_r([&] {
    dress(out);
    return R_NilValue;
  });
  download(values, 0, values->length, const_cast<void*>(DATAPTR_RO(out)), event);
  return out;
}

SEXP plain_scalar(const Scalar& value, DType type);

// R's number for one element. On the tape it stays an array, unless it is a truth value.
SEXP single_number(const NodePtr& values, Length offset = 0);

}  // namespace cuarray::r

// Arrays as ALTREP vectors: how R makes, finds, copies and saves them.
#pragma once

#include "core/graph/node.h"
#include "r/array.h"
#include "r/bridge.h"

namespace cuarray::r {

void register_array_classes(DllInfo* dll);

SEXPTYPE vector_type(DType type);

// A vector with no attributes. It may raise an R error, so call it through with_r().
SEXP new_vector(const NodePtr& node, bool is_scoped = false);

inline Array& array_of(SEXP own_vector) {
  return *static_cast<Array*>(R_ExternalPtrAddr(R_altrep_data1(own_vector)));
}

// Our vector behind x, which R may have wrapped in an ALTREP of its own; or null if there is none.
SEXP find_own_vector(SEXP x);

}  // namespace cuarray::r

// This back end's form of each area in core/runtime/backend.h.
#pragma once

#include "core/runtime/backend.h"

namespace cuarray::cpu {

AlgebraBackend& algebra();
OrderingBackend& ordering();
SignalsBackend& signals();
SparseBackend& sparse_algebra();
GeometryBackend& geometry();
BatchBackend& batches();

}  // namespace cuarray::cpu

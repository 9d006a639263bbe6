// This back end's form of each area in core/runtime/backend.h.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

AlgebraBackend& algebra(const Device& device);
OrderingBackend& ordering(const Device& device);
SignalsBackend& signals(const Device& device);
SparseBackend& sparse_algebra(const Device& device);
GeometryBackend& geometry();
BatchBackend& batches(const Device& device);

}  // namespace cuarray::cuda

#pragma once

#include "core/geometry/linkage.h"
#include "cuda/device.h"

namespace cuarray::cuda {

// As GeometryBackend::agglomerate().
void agglomerate(const Clustering& clustering, int first, int end, const Device& device);

}  // namespace cuarray::cuda

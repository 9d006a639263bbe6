// Fourier transforms and sliding weighted sums of nodes.
#pragma once

#include <vector>

#include "core/graph/node.h"
#include "core/signals/backend.h"

namespace cuarray {

// Transforms x along its leading dimensions, which have these extents.
NodePtr fourier(const NodePtr& x, std::vector<Length> extents, bool inverse);

// The operands are real and not empty. Integers give doubles.
NodePtr correlate(const NodePtr& x, const NodePtr& weights, const ConvolutionAxis& down,
                  const ConvolutionAxis& across);

}  // namespace cuarray

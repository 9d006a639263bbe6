// Decides when staying lazy would cost more than computing: in code, in memory or in repeated work.
#pragma once

#include "core/graph/node.h"

namespace cuarray {

// A node that this many kernels have computed is stored for the next one.
constexpr int kFusionsBeforeStoring = 2;

// Measures a new node, and computes it or its inputs if it is too large to stay lazy.
NodePtr within_fusion_limits(NodePtr node);

// Computes x if a view or a gather of `reads` elements would otherwise repeat its work.
void prepare_to_be_read(const NodePtr& x, Length reads);

// Computes x now, if that would happen in any case after some of the `kernels` that will use it.
void prepare_to_be_reused(const NodePtr& x, int kernels);

// Computes those parts of a graph that several kernels have already computed, and its patches.
void prepare_to_be_fused(const NodePtr& root);

// While one exists, new nodes are released at their last use, as in a replay. At other times R's
// collector decides when, and no choice of kernels may depend on that.
class PromptRelease {
 public:
  PromptRelease();
  PromptRelease(const PromptRelease&) = delete;
  PromptRelease& operator=(const PromptRelease&) = delete;
  ~PromptRelease();
};

// Under a PromptRelease, what only this node holds has no more uses, and is not stored apart.
void prepare_to_be_stored(Node& node);

}  // namespace cuarray

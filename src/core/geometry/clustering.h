// Hierarchical clustering of the points of a "dist" object.
#pragma once

#include <vector>

#include "core/geometry/linkage.h"
#include "core/graph/node.h"

namespace cuarray {

// As in R's "hclust" object.
struct Dendrogram {
  std::vector<int> merges;
  std::vector<double> heights;
  std::vector<int> order;
};

// There are at least two points. The distances are finite, and the numbers of members positive.
Dendrogram agglomerate(const NodePtr& distances, const NodePtr& members, Linkage linkage);

}  // namespace cuarray

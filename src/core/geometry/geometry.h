// Distances and nearest neighbours among the rows of matrices. They work in double precision.
#pragma once

#include "core/geometry/metrics.h"
#include "core/graph/node.h"

namespace cuarray {

// The lower triangle of distances, by columns.
NodePtr distances(const NodePtr& x, Length rows, Metric metric, double power);

// Matrices with a row for each query, nearest first.
struct Neighbours {
  NodePtr indices;
  NodePtr distances;
};

// `wanted` is between 1 and `rows`.
Neighbours nearest(const NodePtr& x, Length rows, const NodePtr& queries, Length query_rows,
                   Length wanted, bool takes_root);

}  // namespace cuarray

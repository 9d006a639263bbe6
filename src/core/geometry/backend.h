// Distances between points, as a back end computes them.
#pragma once

#include "core/geometry/linkage.h"
#include "core/geometry/metrics.h"
#include "core/geometry/neighbour_heap.h"

namespace cuarray {

// A column-major matrix with a point in each row. No size is zero, except `coordinates`.
struct Points {
  const double* data;
  Length count;
  Length coordinates;
};

// The candidates are divided into `parts` runs that are searched side by side. The heaps of each
// part form a matrix with a row for each query, and the answer is left in the first.
struct NeighbourSearch {
  Points candidates;
  Points queries;
  Length wanted;
  Length parts;
  // Whether distances are Euclidean, or their squares.
  bool takes_root;
  double* distances;
  int* indices;

  [[nodiscard]] CUARRAY_PORTABLE NeighbourHeap heap(Length query, Length part) const {
    const Length first = query + part * wanted * queries.count;
    return {distances + first, indices + first, queries.count, wanted, takes_root};
  }
  [[nodiscard]] CUARRAY_PORTABLE Length part_start(Length part) const {
    return candidates.count * part / parts;
  }
  CUARRAY_PORTABLE void finish(Length query) const {
    const NeighbourHeap nearest = heap(query, 0);
    for (Length part = 1; part < parts; ++part) {
      nearest.absorb(heap(query, part));
    }
    nearest.sort();
  }
};

class GeometryBackend {
 public:
  virtual ~GeometryBackend() = default;
  // `power` is for the Minkowski metric.
  virtual void distances(const Points& points, Metric metric, double power, double* out) = 0;
  virtual void search(const NeighbourSearch& search) = 0;
  // Does the steps from `first` up to `end`. Before step 0 it finds each nearest pair.
  virtual void agglomerate(const Clustering& clustering, int first, int end) = 0;
};

}  // namespace cuarray

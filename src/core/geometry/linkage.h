// Agglomerative clustering, in the steps and the arithmetic of R's hclust(), so that ties and
// rounding fall as they do there.
//
// Each cluster has the number of its first point, and knows the nearest of the later clusters. A
// step joins the first of the nearest pairs. The distances of the cluster that ends become
// infinite.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/dtype.h"
#include "core/base/portable.h"

namespace cuarray {

// As R numbers them, less one.
enum class Linkage : std::uint8_t { ward, single, complete, average, mcquitty, median, centroid };

// Where a "dist" object keeps the distance between two of its points, the later one given first.
CUARRAY_PORTABLE Length triangle_offset(Length row, Length column, Length count) {
  return count * column - column * (column + 1) / 2 + row - column - 1;
}

// No pair at all is infinitely far apart.
struct ClusterPair {
  double distance = INFINITY;
  int low = -1;
  int high = -1;

  [[nodiscard]] CUARRAY_PORTABLE ClusterPair or_nearer(const ClusterPair& other) const {
    const bool is_earlier = other.low < low || (other.low == low && other.high < high);
    return other.distance < distance || (other.distance == distance && is_earlier) ? other : *this;
  }
};

struct Clustering {
  Linkage linkage;
  int count;
  // Laid out as in a "dist" object, and overwritten.
  double* distances;
  // Each cluster's members, or 0 once it has ended. Steps alternate between two such vectors.
  double* sizes;
  ClusterPair* nearest;
  // The result: a row for each step, with its two clusters, counted from 0, and their distance.
  double* steps;

  // The distance to a later cluster is at that one's number.
  [[nodiscard]] CUARRAY_PORTABLE double* row(int k) const {
    return distances + triangle_offset(0, k, count);
  }

  CUARRAY_PORTABLE void note(int step, const ClusterPair& joined) const {
    steps[step] = joined.low;
    steps[step + Length{count - 1}] = joined.high;
    steps[step + 2 * Length{count - 1}] = joined.distance;
  }

  // Lance and Williams's distance to the union of two clusters, from those to each.
  [[nodiscard]] CUARRAY_PORTABLE double to_union(double first, double second, double between,
                                                 double first_size, double second_size,
                                                 double own_size) const {
    const double both = first_size + second_size;
    switch (linkage) {
      case Linkage::ward:
        return ((first_size + own_size) * first + (second_size + own_size) * second -
                own_size * between) /
               (both + own_size);
      case Linkage::single:
        return fmin(first, second);
      case Linkage::complete:
        return fmax(first, second);
      case Linkage::average:
        return (first_size * first + second_size * second) / both;
      case Linkage::mcquitty:
        return (first + second) / 2;
      case Linkage::median:
        return (first + second - between / 2) / 2;
      case Linkage::centroid:
        break;
    }
    return (first_size * first + second_size * second - first_size * second_size * between / both) /
           both;
  }

  struct Outcome {
    // A candidate for the union's nearest pair.
    ClusterPair with_union;
    // Its own nearest pair, or none if that `is_stale` and has to be sought again.
    ClusterPair own;
    bool is_stale = false;
  };

  // Cluster k's share of a step, which no other cluster's share reads or writes.
  [[nodiscard]] CUARRAY_PORTABLE Outcome update(int step, const ClusterPair& joined, int k) const {
    const double* before = sizes + Length{step % 2} * count;
    double* after = sizes + Length{1 - step % 2} * count;
    const double own_size = before[k];
    const double low_size = before[joined.low];
    const double high_size = before[joined.high];
    if (k == joined.low || k == joined.high || own_size == 0) {
      after[k] = k == joined.low ? low_size + high_size : 0;
      nearest[k] = {};
      if (k == joined.high) {
        row(joined.low)[k] = INFINITY;
      }
      return {};
    }
    double& first = k < joined.low ? row(k)[joined.low] : row(joined.low)[k];
    double& second = k < joined.high ? row(k)[joined.high] : row(joined.high)[k];
    const ClusterPair known = nearest[k];
    const double distance = to_union(first, second, joined.distance, low_size, high_size, own_size);
    after[k] = own_size;
    first = distance;
    second = INFINITY;
    if (k < joined.low && distance < known.distance) {
      return {{}, nearest[k] = {distance, k, joined.low}};
    }
    const bool is_stale = known.high == joined.low || known.high == joined.high;
    return {k > joined.low ? ClusterPair{distance, joined.low, k} : ClusterPair{},
            is_stale ? ClusterPair{} : known, is_stale};
  }
};

}  // namespace cuarray

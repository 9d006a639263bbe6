// The nearest candidates to one query so far, with the farthest of them on top.
#pragma once

#include <cfloat>
#include <cmath>

#include "core/base/dtype.h"
#include "core/base/portable.h"

namespace cuarray {

struct NeighbourHeap {
  struct Entry {
    double distance;
    int index;
    // Of two at one distance the earlier is nearer, as in order(). NaN is never nearer.
    [[nodiscard]] CUARRAY_PORTABLE bool nearer_than(const Entry& other) const {
      return distance < other.distance || (distance == other.distance && index < other.index);
    }
  };

  double* distances;
  int* indices;
  Length stride;
  Length size;
  bool takes_root;

  CUARRAY_PORTABLE void clear() const {
    for (Length slot = 0; slot < size; ++slot) {
      put(slot, {HUGE_VAL, scalar::kMaxInt});
    }
  }

  // No candidate with a larger squared distance can enter. Unequal squares may share a root.
  [[nodiscard]] CUARRAY_PORTABLE double bound() const {
    return takes_root ? distances[0] * distances[0] * (1 + 4 * DBL_EPSILON) + DBL_MIN
                      : distances[0];
  }

  CUARRAY_PORTABLE void offer(double squared, Length offset) const {
    offer({takes_root ? sqrt(squared) : squared, static_cast<int>(offset + 1)});
  }

  CUARRAY_PORTABLE void absorb(const NeighbourHeap& other) const {
    for (Length slot = 0; slot < other.size; ++slot) {
      offer(other.at(slot));
    }
  }

  // Puts the nearest first. It is no heap after that.
  CUARRAY_PORTABLE void sort() const {
    for (Length last = size - 1; last > 0; --last) {
      const Entry moved = at(last);
      put(last, at(0));
      sink(moved, last);
    }
  }

 private:
  [[nodiscard]] CUARRAY_PORTABLE Entry at(Length slot) const {
    return {distances[slot * stride], indices[slot * stride]};
  }
  CUARRAY_PORTABLE void put(Length slot, const Entry& entry) const {
    distances[slot * stride] = entry.distance;
    indices[slot * stride] = entry.index;
  }
  CUARRAY_PORTABLE void offer(const Entry& entry) const {
    if (entry.nearer_than(at(0))) {
      sink(entry, size);
    }
  }
  // Replaces the top of the heap in the first `used` slots.
  CUARRAY_PORTABLE void sink(const Entry& entry, Length used) const {
    Length slot = 0;
    for (Length child = 1; child < used; child = 2 * slot + 1) {
      if (child + 1 < used && at(child).nearer_than(at(child + 1))) {
        ++child;
      }
      if (!entry.nearer_than(at(child))) {
        break;
      }
      put(slot, at(child));
      slot = child;
    }
    put(slot, entry);
  }
};

}  // namespace cuarray

// Scans, sorts and selections, as a back end does them. No length is zero, positions are 1-based,
// and only a scan takes more than 2^31 - 1 elements.
#pragma once

#include <cstdint>

#include "core/base/dtype.h"

namespace cuarray {

struct Values {
  DType type;
  const void* data;
  Length length;
};

enum class Scan : std::uint8_t { sum, product, maximum, minimum };

// Where missing values sort. They tie, except that `apart` puts NaN and then NA last.
enum class Missing : std::uint8_t { last, first, apart };

struct SortRule {
  bool decreasing = false;
  Missing missing = Missing::last;
  // If not zero, the values are ascending integers from 0 to 2^bits - 1, which need fewer passes.
  int bits = 0;
  // If not zero, each stretch of this many positions is sorted by itself.
  Length period = 0;
};

// Ascending bounds, taken in pairs, that are expected to enclose the values sought by a selection.
struct Brackets {
  static constexpr int kMaxBounds = 512;

  const double* bounds;
  int count;
  // Zero at first: a count for each bucket_of() in core/ordering/sort_keys.h, and then of the
  // values kept.
  unsigned* histogram;
  // Receives the values strictly inside a pair, in any order, for as long as there is room.
  void* kept;
  Length room;
};

// Segments of a matrix's rows. Segment k has the rows listed from starts[k] up to starts[k + 1].
struct Segments {
  // Null lists the rows in their own order.
  const int* listed;
  // The last segment ends with the list.
  const int* starts;
  Length count;
  Length rows;
};

class OrderingBackend {
 public:
  virtual ~OrderingBackend() = default;

  // Running values of x's type, which start afresh after every `period` elements. They are the
  // same in every run. with_scan_state() in core/ordering/scan_states.h has the types.
  virtual void scan(Scan kind, Values x, Length period, void* out) = 0;
  // Ascending values. Missing ones may be at either end.
  virtual void sort(Values x, void* out) = 0;
  // Sorts the positions in `ties`, or all in turn if that is null, stably by their values.
  virtual void order(Values x, SortRule rule, const int* ties, int* out) = 0;
  // How many values of the table come before each of x, or do not come after it. The table has x's
  // type and is sorted with Missing::apart.
  virtual void search(Values x, Values table, bool count_equal, int* out) = 0;
  // Missing values are neither counted nor kept.
  virtual void bracket(Values x, const Brackets& brackets) = 0;
  // Adds to each of the counts how often its position occurs in the integers x.
  virtual void count(Values x, int* counts, Length bins) = 0;
  // A matrix with a row of sums for each segment. They are the same in every call.
  virtual void segmented_sum(Values x, const Segments& segments, bool skip_missing,
                             double* out) = 0;
};

// Calls `visit` with the elements of a real array, as a pointer to their own type.
template <class Visit>
void with_real_elements(Values x, Visit visit) {
  with_real_type(x.type,
                 [&](auto element) { visit(static_cast<const decltype(element)*>(x.data)); });
}

}  // namespace cuarray

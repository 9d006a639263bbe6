// Unsigned keys that sort as R's numbers do, and the searches that both back ends make.
#pragma once

#include <type_traits>

#include "core/base/portable.h"
#include "core/ordering/backend.h"

namespace cuarray::portable {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

// No number has the key 0. Only the largest integer has the highest key.
template <class T>
CUARRAY_PORTABLE KeyOf<T> ascending_key(T x) {
  using Key = KeyOf<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(T) - 1);
  const Key bits = bits_as<Key>(x);
  if constexpr (std::is_integral_v<T>) {
    return bits ^ kSign;
  } else {
    return x < 0 ? ~bits : bits | kSign;  // This gives -0 the key of 0.
  }
}

template <class T>
CUARRAY_PORTABLE KeyOf<T> sort_key(T x, SortRule rule) {
  using Key = KeyOf<T>;
  if (rule.bits != 0) {
    return bits_as<Key>(x);
  }
  const double value = load_wide(x);
  if (is_nan(value)) {
    const bool early = rule.missing == Missing::apart && !is_na(value);
    return rule.missing == Missing::first ? 0 : ~Key{early};
  }
  return ascending_key<T>(rule.decreasing ? -x : x) - (rule.missing == Missing::first ? 0 : 1);
}

// The length of the prefix of 0, ..., count - 1 for which `holds` is true.
template <class Test>
CUARRAY_PORTABLE int partition_point(int count, Test holds) {
  int length = 0;
  while (count > 0) {
    const int half = count / 2;
    const bool beyond = holds(length + half);
    length += beyond ? half + 1 : 0;
    count = beyond ? count - half - 1 : half;
  }
  return length;
}

template <class T>
CUARRAY_PORTABLE int count_before(T x, const T* table, int length, bool count_equal) {
  const SortRule rule{false, Missing::apart, 0};
  const KeyOf<T> key = sort_key(x, rule);
  return partition_point(length, [&](int k) {
    const KeyOf<T> other = sort_key(table[k], rule);
    return other < key || (count_equal && other == key);
  });
}

// Bucket 2k + 1 has the values equal to bound k, and bucket 2k those between it and the one before.
CUARRAY_PORTABLE int bucket_of(double x, const double* bounds, int count) {
  const int below = partition_point(count, [&](int k) { return bounds[k] < x; });
  return 2 * below + (below < count && bounds[below] == x ? 1 : 0);
}

CUARRAY_PORTABLE int bucket_count(int bounds) { return 2 * bounds + 1; }
CUARRAY_PORTABLE bool is_inside_pair(int bucket) { return bucket % 4 == 2; }

}  // namespace cuarray::portable

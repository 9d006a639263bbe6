#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/memory/pool.h"
#include "core/ordering/scan_states.h"
#include "core/ordering/sort_keys.h"
#include "core/runtime/runtime.h"
#include "cpu/areas.h"

namespace cuarray::cpu {
namespace {

using portable::load_wide;

// Less work than this is not worth waking threads for.
constexpr Length kParallelWork = 1 << 15;

template <class Pointer>
using ElementOf = std::remove_const_t<std::remove_pointer_t<Pointer>>;

// A stable radix sort, least digit first. `entry_at` makes the entries and `take` receives them.
template <class Make, class Take>
void radix_sort(Length length, Make entry_at, Take take) {
  using Entry = decltype(entry_at(0));
  constexpr int kDigitBits = 11;
  const Storage room(2 * length * sizeof(Entry));
  auto* from = static_cast<Entry*>(room.data());
  Entry* to = from + length;
  for (Length k = 0; k < length; ++k) {
    from[k] = entry_at(k);
  }
  for (std::size_t shift = 0; shift < 8 * sizeof(from->first); shift += kDigitBits) {
    std::array<Length, 1 << kDigitBits> places{};
    const auto place_of = [&](const Entry& entry) -> Length& {
      return places[(entry.first >> shift) % places.size()];
    };
    std::for_each(from, from + length, [&](const Entry& entry) { ++place_of(entry); });
    if (place_of(*from) < length) {
      std::exclusive_scan(places.begin(), places.end(), places.begin(), Length{0});
      std::for_each(from, from + length,
                    [&](const Entry& entry) { to[place_of(entry)++] = entry; });
      std::swap(from, to);
    }
  }
  for (Length k = 0; k < length; ++k) {
    take(k, from[k].second);
  }
}

template <class Make>
void sort_stretches(Length length, Length period, Make entry_at, int* out) {
  using Key = decltype(entry_at(0).first);
  const Storage room(length * sizeof(std::pair<Key, int>));
  auto* entries = static_cast<std::pair<Key, int>*>(room.data());
#pragma omp parallel for num_threads(thread_count()) if (length > kParallelWork)
  for (Length start = 0; start < length; start += period) {
    // An entry's place breaks ties.
    for (Length k = start; k < start + period; ++k) {
      entries[k] = {entry_at(k).first, static_cast<int>(k)};
    }
    std::sort(entries + start, entries + start + period);
    for (Length k = start; k < start + period; ++k) {
      out[k] = entry_at(entries[k].second).second;
    }
  }
}

template <class State, class T>
void scan_periods(const T* x, Length length, Length period, T* out) {
#pragma omp parallel for num_threads(thread_count()) if (length > kParallelWork)
  for (Length start = 0; start < length; start += period) {
    State state;
    for (Length k = start; k < start + period; ++k) {
      state.add(load_wide(x[k]));
      portable::store_narrow(state.result(), out[k]);
    }
  }
}

template <class T>
void search_all(const T* x, Length length, Values table, bool count_equal, int* out) {
#pragma omp parallel for num_threads(thread_count()) if (length > kParallelWork)
  for (Length k = 0; k < length; ++k) {
    out[k] = portable::count_before(x[k], static_cast<const T*>(table.data),
                                    static_cast<int>(table.length), count_equal);
  }
}

template <class T>
void sum_all_segments(const T* x, Length length, const Segments& segments, bool skip_missing,
                      double* out) {
#pragma omp parallel for num_threads(thread_count()) if (length > kParallelWork)
  for (Length cell = 0; cell < length / segments.rows * segments.count; ++cell) {
    const Length segment = cell % segments.count;
    const T* column = x + cell / segments.count * segments.rows;
    const Length end =
        segment + 1 < segments.count ? segments.starts[segment + 1] - 1 : segments.rows;
    portable::RunningSum sum;
    for (Length k = segments.starts[segment] - 1; k < end; ++k) {
      const double value =
          load_wide(column[segments.listed == nullptr ? k : segments.listed[k] - 1]);
      sum.add(skip_missing && portable::is_nan(value) ? 0 : value);
    }
    out[cell] = sum.result();
  }
}

class CpuOrdering final : public OrderingBackend {
 public:
  void scan(Scan kind, Values x, Length period, void* out) override {
    portable::with_scan_state(kind, x, [&](auto state, auto* elements) {
      scan_periods<decltype(state)>(elements, x.length, period,
                                    static_cast<ElementOf<decltype(elements)>*>(out));
    });
  }

  void sort(Values x, void* out) override {
    with_real_elements(x, [&](auto* elements) {
      using T = ElementOf<decltype(elements)>;
      radix_sort(
          x.length,
          [&](Length k) { return std::pair(portable::sort_key(elements[k], {}), elements[k]); },
          [&](Length k, T value) { static_cast<T*>(out)[k] = value; });
    });
  }

  void order(Values x, SortRule rule, const int* ties, int* out) override {
    with_real_elements(x, [&](auto* elements) {
      const auto entry_at = [&](Length k) {
        const int position = ties == nullptr ? static_cast<int>(k + 1) : ties[k];
        return std::pair(portable::sort_key(elements[position - 1], rule), position);
      };
      if (rule.period > 0) {
        sort_stretches(x.length, rule.period, entry_at, out);
      } else {
        radix_sort(x.length, entry_at, [&](Length k, int position) { out[k] = position; });
      }
    });
  }

  void search(Values x, Values table, bool count_equal, int* out) override {
    with_real_elements(
        x, [&](auto* elements) { search_all(elements, x.length, table, count_equal, out); });
  }

  void bracket(Values x, const Brackets& brackets) override {
    with_real_elements(x, [&](auto* elements) {
      unsigned& kept = brackets.histogram[portable::bucket_count(brackets.count)];
      for (Length k = 0; k < x.length; ++k) {
        if (const double value = load_wide(elements[k]); !portable::is_nan(value)) {
          const int bucket = portable::bucket_of(value, brackets.bounds, brackets.count);
          ++brackets.histogram[bucket];
          if (portable::is_inside_pair(bucket) && kept++ < brackets.room) {
            static_cast<ElementOf<decltype(elements)>*>(brackets.kept)[kept - 1] = elements[k];
          }
        }
      }
    });
  }

  void count(Values x, int* counts, Length bins) override {
    const auto* values = static_cast<const int*>(x.data);
    for (Length k = 0; k < x.length; ++k) {
      if (values[k] >= 1 && values[k] <= bins) {
        ++counts[values[k] - 1];
      }
    }
  }

  void segmented_sum(Values x, const Segments& segments, bool skip_missing, double* out) override {
    with_real_elements(x, [&](auto* elements) {
      sum_all_segments(elements, x.length, segments, skip_missing, out);
    });
  }
};

}  // namespace

OrderingBackend& ordering() {
  static CpuOrdering routines;
  return routines;
}

}  // namespace cuarray::cpu

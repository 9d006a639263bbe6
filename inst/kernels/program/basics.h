// What every user's kernel is compiled with. R writes a kernel as a struct named Program:
//
//   static Outcome run(const Word* words, long long position, ...one element of each input);
//
// The outcome is 0 or the number of a failed check, and for a reduction it is an Entry.
#ifndef CUARRAY_KERNELS_PROGRAM_BASICS_H
#define CUARRAY_KERNELS_PROGRAM_BASICS_H

#include "math/values.h"

#ifdef __CUDACC_RTC__
#define CUARRAY_INLINED __forceinline__
#else
#define CUARRAY_INLINED inline
#endif

namespace cuarray::scalar {

using Word = unsigned long long;

// A launch's words: these five, then the address of each array, and then of each result.
constexpr int kFirstFailureWord = 0;
constexpr int kAlarmWord = 1;
constexpr int kKeyWord = 2;
constexpr int kCountWord = 3;
constexpr int kStopTestWord = 4;
constexpr int kFixedWords = 5;

// A failure is its position above the number of its check, so that the first is the least.
constexpr int kCheckBits = 20;
constexpr Word kNoFailure = ~Word{0};

template <class T>
inline T* array_at(const Word* words, int index) {
  return same_bits<T*>(words[kFixedWords + index]);
}

// The alarm is in the host's memory, so that a launch without failures needs no download.
inline void note_failure(const Word* words, long long position, int check) {
  Word* first = same_bits<Word*>(words[kFirstFailureWord]);
  const Word failure = static_cast<Word>(position) << kCheckBits | check;
#ifdef __CUDACC_RTC__
  const Word seen = atomicMin(first, failure);
#else
  Word seen = __atomic_load_n(first, __ATOMIC_RELAXED);
  while (failure < seen && !__atomic_compare_exchange_n(first, &seen, failure, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
  if (seen == kNoFailure) {
    *same_bits<Word*>(words[kAlarmWord]) = 1;
  }
}

// A GPU reads of an interrupt in the word after the alarm, and the host calls a function to ask.
// Both are slow, so that is seldom done.
constexpr int kStopAfterAlarm = 1;
constexpr unsigned kRoundsBetweenPolls = 1 << 13;

// It counts down and looks at odd counts only, so that a loop may start by making the count even.
inline bool is_told_to_stop(const Word* words, unsigned& rounds) {
#ifdef __CUDACC_RTC__
  return --rounds % kRoundsBetweenPolls == 1 &&
         same_bits<const volatile Word*>(words[kAlarmWord])[kStopAfterAlarm] != 0;
#else
  return --rounds % kRoundsBetweenPolls == 1 && same_bits<bool (*)()>(words[kStopTestWord])();
#endif
}

// One element of a reduction, whether its mask keeps it, and the reduction's identity.
template <class T>
struct Entry {
  T value;
  bool kept;
  T identity;
};

template <class T>
inline bool is_same_value(T a, T b) {
  return a == b || (is_missing(a) && is_missing(b));
}
template <class T>
inline bool is_same_value(ComplexOf<T> a, ComplexOf<T> b) {
  return is_same_value(a.re, b.re) && is_same_value(a.im, b.im);
}

// The state of a user's reduction, in the form of those in engine/reducers.h. Its Program also has
// the type Item, the flags kLocates and kHasIdentity, and combine(a, b).
template <class Program>
struct Folded {
  using Item = typename Program::Item;
  using Wide = decltype(widen(Item{}));
  // The result in double precision, followed by its 1-based position if that is wanted.
  struct Value {
    Wide parts[Program::kLocates ? 2 : 1];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no other.
  };
  static constexpr long long kEmpty = -1;
  static constexpr long long kNowhere = 1LL << 62;

  Item value{};
  // The first element that equals the value.
  long long position = kEmpty;

  void add(Entry<Item> entry, long long at, bool /*skip_missing*/) {
    if (Program::kHasIdentity && at == 0) {
      merge({entry.identity, kNowhere});
    }
    if (entry.kept) {
      merge({entry.value, Program::kLocates ? at : 0});
    }
  }
  void merge(const Folded& other) {
    if (position == kEmpty) {
      *this = other;
    } else if (other.position != kEmpty) {
      // The earlier element is always `a`, so that a tie falls the same way in any order.
      const bool turned = Program::kLocates && other.position < position;
      const Item joined =
          Program::combine(turned ? other.value : value, turned ? value : other.value);
      if constexpr (Program::kLocates) {
        const long long mine = position_of(joined);
        const long long theirs = other.position_of(joined);
        position = mine < theirs ? mine : theirs;
      }
      value = joined;
    }
  }
  [[nodiscard]] long long position_of(Item winner) const {
    return is_same_value(value, winner) ? position : kNowhere;
  }
  [[nodiscard]] Value result(long long /*count*/) const {
    Value out{{widen(position == kEmpty ? na<Item>() : value)}};
    if constexpr (Program::kLocates) {
      const long long at = position == kEmpty ? kNowhere : position;
      out.parts[1] = convert<Wide>(at == kNowhere ? na<double>() : static_cast<double>(at + 1));
    }
    return out;
  }
};

#ifdef __CUDACC_RTC__
// A thread runs one element, and none twice: a program writes its own results.
template <class Body>
__device__ void run_elements(const typename Body::Arguments& arguments, long long count) {
  const long long slot = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (slot < count) {
    const auto position = static_cast<typename Body::Index>(slot);
    int check = 0;
    Body::run(arguments, &position, &check, nullptr);
    if (check != 0) {
      note_failure(arguments.words, position, check);
    }
  }
}
#endif

}  // namespace cuarray::scalar

#endif

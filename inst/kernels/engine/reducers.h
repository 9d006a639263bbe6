// The running states of reductions. R accumulates in long doubles; these reach that accuracy and
// range with doubles. Each has add() for one element, merge() for another state and result().
#ifndef CUARRAY_KERNELS_ENGINE_REDUCERS_H
#define CUARRAY_KERNELS_ENGINE_REDUCERS_H

#include "math/complex_math.h"
#include "math/double_double.h"
#include "math/long_double.h"
#include "math/values.h"

// X(state, name in R)
//
// A state's `Value`, double or Complex, is the type of its elements and of its result. Complex
// input goes to the row named "complex <name>", and is an error if there is none.
#define CUARRAY_REDUCERS(X)      \
  X(Sum, "sum")                  \
  X(Mean, "mean")                \
  X(SerialSum, "serial sum")     \
  X(SerialMean, "serial mean")   \
  X(PlainSum, "plain sum")       \
  X(Product, "prod")             \
  X(Norm, "norm")                \
  X(Minimum, "min")              \
  X(Maximum, "max")              \
  X(WhichMinimum, "which.min")   \
  X(WhichMaximum, "which.max")   \
  X(Any, "any")                  \
  X(All, "all")                  \
  X(Variance, "var")             \
  X(ComplexSum, "complex sum")   \
  X(ComplexMean, "complex mean") \
  X(ComplexProduct, "complex prod")

namespace cuarray::scalar {

// Among missing values NA outranks NaN, so the result does not depend on their order.
inline double add_keeping_na(double a, double b) {
  return is_na(a) || is_na(b) ? na<double>() : a + b;
}

struct Sum {
  using Value = double;
  CompensatedSum ordinary;
  double huge = 0;
  long long skipped = 0;

  void add(double x, long long /*position*/, bool skip_missing) {
    if (fabs(x) < kHuge) {
      ordinary.add(x);
    } else if (skip_missing && is_missing(x)) {
      ++skipped;
    } else {
      huge = add_keeping_na(huge, x * kShrink);
    }
  }
  void merge(const Sum& other) {
    ordinary.merge(other.ordinary);
    huge = add_keeping_na(huge, other.huge);
    skipped += other.skipped;
  }
  [[nodiscard]] double divided_by(double count) const {
    if (huge != 0) {
      return (huge + ordinary.high * kShrink) / count / kShrink;
    }
    const double first = (ordinary.high + ordinary.low) / count;
    return first + (fma(-first, count, ordinary.high) + ordinary.low) / count;
  }
  [[nodiscard]] double result(long long /*count*/) const { return divided_by(1); }
};

struct Mean : Sum {
  [[nodiscard]] double result(long long count) const {
    return divided_by(static_cast<double>(count - skipped));
  }
};

// As R's sum() and colMeans(), whose rounding of a long constant column decides whether centring
// leaves it zero, and so whether scaling makes it NaN. mean() takes a second pass, and is exact.
template <bool IsMean>
struct Serial : Sum {
  // The bits that some term has, and those that every term has.
  unsigned long long in_some = 0;
  unsigned long long in_all = ~0ULL;

  void add(double x, long long position, bool skip_missing) {
    Sum::add(x, position, skip_missing);
    if (fabs(x) < kHuge || !(skip_missing && is_missing(x))) {
      in_some |= same_bits<unsigned long long>(x);
      in_all &= same_bits<unsigned long long>(x);
    }
  }
  void merge(const Serial& other) {
    Sum::merge(other);
    in_some |= other.in_some;
    in_all &= other.in_all;
  }
  [[nodiscard]] double result(long long count) const {
    const auto term = same_bits<double>(in_all);
    const long long divisor = IsMean ? count - skipped : 1;
    return in_some == in_all && term != 0 && isfinite(term)
               ? repeated_sum(term, count - skipped, divisor)
               : divided_by(static_cast<double>(divisor));
  }
};
using SerialSum = Serial<false>;
using SerialMean = Serial<true>;

// A sum that rounds at each addition, as those in a matrix product do.
struct PlainSum {
  using Value = double;
  double total = 0;

  void add(double x, long long /*position*/, bool /*skip_missing*/) {
    total = led_by(total, total + x);
  }
  void merge(const PlainSum& other) { add(other.total, 0, false); }
  [[nodiscard]] double result(long long /*count*/) const { return total; }
};

template <class Part>
struct Componentwise {
  using Value = Complex;
  Part re;
  Part im;

  void add(Complex z, long long position, bool skip_missing) {
    z = skip_missing && is_missing(z) ? na<Complex>() : z;
    re.add(z.re, position, skip_missing);
    im.add(z.im, position, skip_missing);
  }
  void merge(const Componentwise& other) {
    re.merge(other.re);
    im.merge(other.im);
  }
  [[nodiscard]] Complex result(long long count) const {
    return {re.result(count), im.result(count)};
  }
};
using ComplexSum = Componentwise<Sum>;
using ComplexMean = Componentwise<Mean>;

inline double magnitude(double x) { return fabs(x); }
inline double magnitude(Complex z) { return fmax(fabs(z.re), fabs(z.im)); }
inline double scaled(double x, int exponent) { return ldexp(x, exponent); }
inline Complex scaled(Complex z, int exponent) {
  return {ldexp(z.re, exponent), ldexp(z.im, exponent)};
}

// A product with its binary exponent kept apart, so that no partial product overflows.
template <class T>
struct ProductOf {
  using Value = T;
  T fraction = convert<T>(1.0);
  long long exponent = 0;

  T rescaled(T x) {
    const double size = magnitude(x);
    if ((size > 0x1p-300 && size < 0x1p300) || size == 0 || !isfinite(size)) {
      return x;
    }
    exponent += ilogb(size);
    return scaled(x, -ilogb(size));
  }
  void add(T x, long long /*position*/, bool skip_missing) {
    if (!(skip_missing && is_missing(x))) {
      fraction = is_na(x) || is_na(fraction) ? na<T>() : rescaled(fraction * rescaled(x));
    }
  }
  void merge(const ProductOf& other) {
    add(other.fraction, 0, false);
    exponent += other.exponent;
  }
  [[nodiscard]] T result(long long /*count*/) const {
    const double bounded = fmin(fmax(static_cast<double>(exponent), -4000.0), 4000.0);
    return is_na(fraction) ? fraction : scaled(fraction, static_cast<int>(bounded));
  }
};
using Product = ProductOf<double>;
using ComplexProduct = ProductOf<Complex>;

// The Euclidean norm, with very small and very large squares summed apart (Blue's method).
struct Norm {
  using Value = double;
  CompensatedSum ordinary;
  double tiny = 0;
  double huge = 0;

  void add(double x, long long /*position*/, bool skip_missing) {
    const double size = fabs(x);
    if (size < 0x1p-450) {
      tiny += (x * 0x1p600) * (x * 0x1p600);
    } else if (size < 0x1p450) {
      ordinary.add(x * x);
    } else if (!(skip_missing && is_missing(x))) {
      huge = add_keeping_na(huge, (x * 0x1p-600) * (x * 0x1p-600));
    }
  }
  void merge(const Norm& other) {
    ordinary.merge(other.ordinary);
    tiny += other.tiny;
    huge = add_keeping_na(huge, other.huge);
  }
  [[nodiscard]] double result(long long /*count*/) const {
    const double middle = sqrt(ordinary.high + ordinary.low);
    if (huge != 0) {
      return is_missing(huge) ? huge : hypot(sqrt(huge) * 0x1p600, middle);
    }
    return tiny == 0 ? middle : hypot(middle, sqrt(tiny) * 0x1p-600);
  }
};

// The variance in one pass, from the sums of the gaps to the first value and of their squares. That
// value lies within the data, so at most log2(count) of the sums' 106 bits cancel.
struct Variance {
  using Value = double;
  // Gaps are scaled, so that their squares neither vanish nor overflow.
  static constexpr double kMagnify = 0x1p64;
  static constexpr double kLargestScaled = 0x1p480;

  double origin = 0;
  double scale = kMagnify;
  CompensatedSum gaps;
  CompensatedSum squares;
  // NA, NaN or Inf, if the result is one of those.
  double special = 0;
  long long count = 0;

  void shrink() {
    const double factor = kShrink / scale;
    gaps = {gaps.high * factor, gaps.low * factor};
    squares = {squares.high * factor * factor, squares.low * factor * factor};
    scale = kShrink;
  }
  double gap_to(double x) {
    origin = count == 0 ? x : origin;
    if (fabs(x - origin) * scale < kLargestScaled) {
      return (x - origin) * scale;
    }
    if (fabs(x - origin) * kShrink < kLargestScaled) {
      shrink();
      return (x - origin) * scale;
    }
    const double undefined = is_missing(x) ? na<double>() : not_a_number();
    special = add_keeping_na(special, isfinite(x) ? infinity() : undefined);
    return 0;
  }
  void add(double x, long long /*position*/, bool skip_missing) {
    if (!(skip_missing && is_missing(x))) {
      const double gap = gap_to(x);
      gaps.add(gap);
      squares.add_product(gap, gap);
      ++count;
    }
  }
  void merge(Variance other) {
    if (other.count == 0) {
      return;
    }
    if (other.scale < scale) {
      shrink();
    }
    const double gap = gap_to(other.origin);
    if (scale < other.scale) {
      other.shrink();
    }
    // Each of the other's gaps d becomes d + gap, and its square grows by gap * (d + (d + gap)).
    CompensatedSum moved = other.gaps;
    moved.add_product(static_cast<double>(other.count), gap);
    gaps.merge(moved);
    moved.merge(other.gaps);
    squares.merge(other.squares);
    squares.add_product(gap, moved.high);
    squares.low += gap * moved.low;
    special = add_keeping_na(special, other.special);
    count += other.count;
  }
  [[nodiscard]] double result(long long /*count*/) const {
    if (count < 2 || special != 0) {
      return count < 2 ? na<double>() : special;
    }
    const auto size = static_cast<double>(count);
    // R takes the squares about the mean as a double, which shows where the data barely vary.
    const double mean = ((origin + (gaps.high + gaps.low) / size / scale) - origin) * scale;
    const double rest = fma(-size, mean, gaps.high) + gaps.low;
    CompensatedSum centred = squares;
    centred.add_product(-mean, gaps.high);
    const double total = centred.high + (centred.low - mean * (gaps.low + rest));
    return total / (size - 1) * (scale > 1 ? 1 / kMagnify / kMagnify : 1 / kShrink / kShrink);
  }
};

// Sign is 1 for the largest value and -1 for the smallest.
template <int Sign>
inline bool is_more_extreme(double a, double b) {
  return Sign > 0 ? a > b : a < b;
}

template <int Sign>
struct Extreme {
  using Value = double;
  double best = -Sign * infinity();

  void add(double x, long long /*position*/, bool skip_missing) {
    if (is_more_extreme<Sign>(x, best) || (is_missing(x) && !skip_missing && !is_na(best))) {
      best = x;
    }
  }
  void merge(const Extreme& other) { add(other.best, 0, false); }
  [[nodiscard]] double result(long long /*count*/) const { return best; }
};
using Minimum = Extreme<-1>;
using Maximum = Extreme<1>;

// The first 1-based position of the extreme value, or 0 if every value is missing.
template <int Sign>
struct WhichExtreme {
  using Value = double;
  double best = 0;
  long long where = -1;

  void add(double x, long long position, bool /*skip_missing*/) {
    if (where < 0 ? !is_missing(x)
                  : is_more_extreme<Sign>(x, best) || (x == best && position < where)) {
      best = x;
      where = position;
    }
  }
  void merge(const WhichExtreme& other) {
    if (other.where >= 0) {
      add(other.best, other.where, true);
    }
  }
  [[nodiscard]] double result(long long /*count*/) const { return static_cast<double>(where + 1); }
};
using WhichMinimum = WhichExtreme<-1>;
using WhichMaximum = WhichExtreme<1>;

// any() looks for a TRUE and all() for a FALSE; NA matters only if none is found.
template <bool Sought>
struct AnyOrAll {
  using Value = double;
  bool found = false;
  bool unsure = false;

  void add(double x, long long /*position*/, bool skip_missing) {
    found = found || (!is_missing(x) && (x != 0) == Sought);
    unsure = unsure || (is_missing(x) && !skip_missing);
  }
  void merge(const AnyOrAll& other) {
    found = found || other.found;
    unsure = unsure || other.unsure;
  }
  [[nodiscard]] double result(long long /*count*/) const {
    return !found && unsure ? na<double>() : static_cast<double>(found == Sought);
  }
};
using Any = AnyOrAll<true>;
using All = AnyOrAll<false>;

}  // namespace cuarray::scalar

#endif

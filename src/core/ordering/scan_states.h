// The running states of scans. R accumulates in long doubles; these reach that accuracy and range
// with doubles. Each has add() for the next element, merge() for the state of the elements that
// follow, and result(). Once a value is missing all later ones are, and NA outranks NaN.
#pragma once

#include "core/base/portable.h"
#include "core/ordering/backend.h"
#include "math/double_double.h"

namespace cuarray::portable {

CUARRAY_PORTABLE double keeping_na(double a, double b, double result) {
  return is_nan(result) && (is_na(a) || is_na(b)) ? na() : result;
}

// Keeps the rounding errors, and sums huge values apart, scaled down.
struct RunningSum {
  scalar::CompensatedSum ordinary;
  double huge = 0;

  CUARRAY_PORTABLE void add(double x) {
    if (fabs(x) < scalar::kHuge) {
      ordinary.add(x);
    } else {
      huge = keeping_na(huge, x, huge + x * scalar::kShrink);
    }
  }
  CUARRAY_PORTABLE void merge(const RunningSum& later) {
    ordinary.merge(later.ordinary);
    if (later.huge != 0) {
      huge = keeping_na(huge, later.huge, huge + later.huge);
    }
  }
  [[nodiscard]] CUARRAY_PORTABLE double result() const {
    return huge == 0 ? ordinary.high + ordinary.low
                     : (huge + ordinary.high * scalar::kShrink) * (1 / scalar::kShrink);
  }
};

// A sum is NA from the first total that no integer can hold.
struct RunningIntegerSum {
  double total = 0;
  double lowest = 0;
  double highest = 0;

  CUARRAY_PORTABLE void add(double x) { merge({x, x, x}); }
  CUARRAY_PORTABLE void merge(const RunningIntegerSum& later) {
    lowest = total + later.lowest < lowest ? total + later.lowest : lowest;
    highest = total + later.highest > highest ? total + later.highest : highest;
    total += later.total;
  }
  [[nodiscard]] CUARRAY_PORTABLE double result() const {
    return lowest < -scalar::kMaxInt || highest > scalar::kMaxInt ? na() : total;
  }
};

struct RunningComplexSum {
  RunningSum re;
  RunningSum im;

  CUARRAY_PORTABLE void add(Complex z) {
    re.add(z.re);
    im.add(z.im);
  }
  CUARRAY_PORTABLE void merge(const RunningComplexSum& later) {
    re.merge(later.re);
    im.merge(later.im);
  }
  [[nodiscard]] CUARRAY_PORTABLE Complex result() const { return {re.result(), im.result()}; }
};

// Two doubles times a power of two, which is kept apart so that no partial product overflows.
struct ScaledPair {
  double first = 1;
  double second = 0;
  double exponent = 0;

  CUARRAY_PORTABLE void rescale(double size) {
    if ((size < 0x1p-300 && size > 0) || (size > 0x1p300 && size <= scalar::kMaxDouble)) {
      const int shift = ilogb(size);
      first = ldexp(first, -shift);
      second = ldexp(second, -shift);
      exponent += shift;
    }
  }
  [[nodiscard]] CUARRAY_PORTABLE double restored(double part) const {
    const bool plain = exponent == 0 || is_nan(part);
    return plain ? part : ldexp(part, static_cast<int>(fmin(fmax(exponent, -4000.0), 4000.0)));
  }
};

// The pair is the product and its rounding error.
struct RunningProduct : ScaledPair {
  CUARRAY_PORTABLE void add(double x) {
    RunningProduct factor;
    factor.first = x;
    factor.rescale(fabs(x));
    merge(factor);
  }
  CUARRAY_PORTABLE void merge(const RunningProduct& later) {
    const double product = first * later.first;
    second = scalar::product_error({first, second}, {later.first, later.second}, product);
    first = keeping_na(first, later.first, product);
    exponent += later.exponent;
    rescale(fabs(first));
  }
  [[nodiscard]] CUARRAY_PORTABLE double result() const {
    return first != 0 && fabs(first) <= scalar::kMaxDouble ? restored(first + second) : first;
  }
};

// The pair is the real and the imaginary part.
struct RunningComplexProduct : ScaledPair {
  CUARRAY_PORTABLE void add(Complex z) {
    RunningComplexProduct factor;
    factor.first = z.re;
    factor.second = z.im;
    factor.rescale(fmax(fabs(z.re), fabs(z.im)));
    merge(factor);
  }
  CUARRAY_PORTABLE void merge(const RunningComplexProduct& later) {
    const bool absent = is_na(first) || is_na(later.first) || is_na(later.second);
    const double re = first * later.first - second * later.second;
    second = absent ? na() : first * later.second + second * later.first;
    first = absent ? na() : re;
    exponent += later.exponent;
    rescale(fmax(fabs(first), fabs(second)));
  }
  [[nodiscard]] CUARRAY_PORTABLE Complex result() const {
    return {restored(first), restored(second)};
  }
};

// Sign is 1 for the largest value and -1 for the smallest.
template <int Sign>
struct RunningExtreme {
  double best = -Sign * HUGE_VAL;

  CUARRAY_PORTABLE void add(double x) {
    if (Sign * x >= Sign * best || (is_nan(x) && !is_na(best))) {
      best = x;
    }
  }
  CUARRAY_PORTABLE void merge(const RunningExtreme& later) { add(later.best); }
  [[nodiscard]] CUARRAY_PORTABLE double result() const { return best; }
};

// Calls `visit` with an empty state and the typed elements. Sums take any type but cfloat, products
// double and complex, and extremes integer and double.
template <class Visit>
void with_scan_state(Scan kind, Values x, Visit visit) {
  const auto run = [&](auto state, auto element) {
    visit(state, static_cast<const decltype(element)*>(x.data));
  };
  const auto extreme = [&](auto element) {
    kind == Scan::maximum ? run(RunningExtreme<1>{}, element) : run(RunningExtreme<-1>{}, element);
  };
  const bool is_extreme = kind == Scan::maximum || kind == Scan::minimum;
  switch (x.type) {
    case DType::logical:
    case DType::integer:
      if (kind == Scan::sum) {
        return run(RunningIntegerSum{}, int{});
      }
      if (is_extreme) {
        return extreme(int{});
      }
      break;
    case DType::float32:
      if (kind == Scan::sum) {
        return run(RunningSum{}, float{});
      }
      break;
    case DType::float64:
      if (is_extreme) {
        return extreme(double{});
      }
      return kind == Scan::sum ? run(RunningSum{}, double{}) : run(RunningProduct{}, double{});
    case DType::complex:
      if (is_extreme) {
        break;
      }
      return kind == Scan::sum ? run(RunningComplexSum{}, Complex{})
                               : run(RunningComplexProduct{}, Complex{});
    case DType::cfloat:
    case DType::index:
      break;
  }
  unexpected_type(x.type, "this scan");
}

}  // namespace cuarray::portable

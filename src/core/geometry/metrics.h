// The metrics of dist(), each a state that takes two points a coordinate at a time. Differences are
// formed directly, so close points far from the origin lose nothing.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/base/dtype.h"
#include "core/base/portable.h"
#include "math/powers.h"

namespace cuarray {

// In the order of dist()'s methods. The last is for points that are known to be finite.
enum class Metric : std::uint8_t {
  euclidean,
  maximum,
  manhattan,
  canberra,
  binary,
  minkowski,
  finite_euclidean,
};

namespace metric {

struct MetricContext {
  Length coordinates;
  double power;
  // NA, which is the distance between points that have no coordinate in common.
  double missing;
};

struct FiniteEuclidean {
  double total = 0;
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) { total += (a - b) * (a - b); }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& /*context*/) const {
    return sqrt(total);
  }
};

// A sum that leaves out undefined terms, and is scaled up to make good for them.
struct PartialSum {
  double total = 0;
  int count = 0;
  CUARRAY_PORTABLE void include(double term) {
    if (term == term) {
      total += term;
      ++count;
    }
  }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& context) const {
    return count == 0 ? context.missing
                      : total / (count / static_cast<double>(context.coordinates));
  }
};

struct Euclidean : PartialSum {
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) { include((a - b) * (a - b)); }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& context) const {
    return count == 0 ? context.missing : sqrt(PartialSum::result(context));
  }
};

struct Manhattan : PartialSum {
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) { include(fabs(a - b)); }
};

struct Canberra : PartialSum {
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) {
    const double size = fabs(a) + fabs(b);
    const double gap = fabs(a - b);
    if (size > DBL_MIN) {
      include(gap > DBL_MAX ? 1 : gap / size);
    }
  }
};

struct Minkowski : PartialSum {
  CUARRAY_PORTABLE void add(double a, double b, double power) {
    include(scalar::real_power(fabs(a - b), power));
  }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& context) const {
    return count == 0 ? context.missing
                      : scalar::real_power(PartialSum::result(context), 1 / context.power);
  }
};

struct Maximum {
  double largest = -1;
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) {
    largest = fabs(a - b) > largest ? fabs(a - b) : largest;
  }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& context) const {
    return largest < 0 ? context.missing : largest;
  }
};

struct Binary {
  int either = 0;
  int just_one = 0;
  bool compared = false;
  CUARRAY_PORTABLE void add(double a, double b, double /*power*/) {
    if (fabs(a) <= DBL_MAX && fabs(b) <= DBL_MAX) {
      compared = true;
      either += static_cast<int>(a != 0 || b != 0);
      just_one += static_cast<int>((a != 0) != (b != 0));
    }
  }
  [[nodiscard]] CUARRAY_PORTABLE double result(const MetricContext& context) const {
    if (!compared) {
      return context.missing;
    }
    return either == 0 ? 0 : just_one / static_cast<double>(either);
  }
};

// Calls `visit` with the metric's empty state.
template <class Visit>
void with_metric_state(Metric metric, Visit visit) {
  switch (metric) {
    case Metric::euclidean:
      return visit(Euclidean{});
    case Metric::maximum:
      return visit(Maximum{});
    case Metric::manhattan:
      return visit(Manhattan{});
    case Metric::canberra:
      return visit(Canberra{});
    case Metric::binary:
      return visit(Binary{});
    case Metric::minkowski:
      return visit(Minkowski{});
    case Metric::finite_euclidean:
      return visit(FiniteEuclidean{});
  }
}

}  // namespace metric
}  // namespace cuarray

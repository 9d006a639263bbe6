// The normal and log-normal distributions.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_NORMAL_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_NORMAL_H

#include "distributions/basics.h"

namespace cuarray::scalar::distributions {

constexpr double kRootHalf = 0.7071067811865476;
constexpr double kInverseRootTwoPi = 0.3989422804014327;

// From z = 30 on, the upper tail's logarithm is -z^2 / 2 less this. The series is Laplace's.
CUARRAY_OUTLINED double far_normal_excess(double z) {
  const double series = horner(1 / (z * z), -135135, 10395, -945, 105, -15, 3, -1, 1);
  return kLnRootTwoPi + log(z / series);
}

inline double standard_normal_probability(double z, int flags) {
  z = wants_upper(flags) ? -z : z;
  const double smaller = 0.5 * erfc(fabs(z) * kRootHalf);
  if (!wants_log(flags)) {
    return z > 0 ? 1 - smaller : (flags & kShortNormalTail) != 0 && z <= -37.5193 ? 0 : smaller;
  }
  if (z < -30) {
    return -0.5 * z * z - far_normal_excess(-z);
  }
  return z > 0 ? log_one_plus(0 - smaller) : log(smaller);
}

// The quantiles are Wichura's algorithm AS 241 (1988). This is for p = 1/2 + q, |q| <= 0.425.
inline double central_normal_quantile(double q) {
  const double r = 0.180625 - q * q;
  return q *
         horner(r, 2509.0809287301226727, 33430.575583588128105, 67265.770927008700853,
                45921.953931549871457, 13731.693765509461125, 1971.5909503065514427,
                133.14166789178437745, 3.387132872796366608) /
         horner(r, 5226.495278852854561, 28729.085735721942674, 39307.89580009271061,
                21213.794301586595867, 5394.1960214247511077, 687.1870074920579083,
                42.313330701600911252, 1);
}

// The z whose upper tail is exp(-depth), for a depth over 25.
CUARRAY_OUTLINED double far_normal_quantile(double depth, int flags) {
  // Older versions of R stretch AS 241 this far, and then keep only the leading term.
  const bool rough = (flags & kRoughNormalQuantile) != 0;
  if (rough ? sqrt(depth) < 816 : depth <= 700) {
    const double r = sqrt(depth) - 5;
    return horner(r, 2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.2426609473880784386e-3,
                  0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358,
                  5.4637849111641143699, 6.6579046435011037772) /
           horner(r, 2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
                  7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
                  0.59983220655588793769, 1);
  }
  // Past the range of AS 241, each round gains three digits.
  double z = 2 * sqrt(0.5 * depth);
  for (int round = 0; round < 5 && !rough; ++round) {
    z = 2 * sqrt(0.5 * (depth - far_normal_excess(z)));
  }
  return z;
}

inline double outer_normal_quantile(double depth, int flags) {
  if (depth > 25) {
    return far_normal_quantile(depth, flags);
  }
  const double r = sqrt(depth) - 1.6;
  return horner(r, 7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
                1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055,
                4.6303378461565452959, 1.42343711074968357734) /
         horner(r, 1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
                0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494,
                2.05319162663775882187, 1);
}

// p is interior.
inline double standard_normal_quantile(double p, int flags) {
  const double q = (wants_log(flags) ? exponential(p) : p) - 0.5;
  if (fabs(q) <= 0.425) {
    return central_normal_quantile(wants_upper(flags) ? 0 - q : q);
  }
  const double smaller = q < 0 ? p : (wants_log(flags) ? -expm1(p) : 1 - p);
  const double z = outer_normal_quantile(wants_log(flags) && q < 0 ? -p : -log(smaller), flags);
  return (q < 0) == wants_upper(flags) ? z : -z;
}

// Where other distributions start their search for a quantile.
CUARRAY_OUTLINED double normal_score(Tail tail) {
  return standard_normal_quantile(tail.log_value, kLogScale | (tail.upper ? kUpperTail : 0));
}

inline double normal_density(double x, double mean, double sd, int flags) {
  if (!(sd > 0 && isfinite(sd))) {
    const bool undefined = sd < 0 || (sd == 0 && is_missing(x - mean));
    return undefined ? not_a_number() : point_mass_density(sd == 0 && x == mean, flags);
  }
  const double z = (x - mean) / sd;
  if (wants_log(flags)) {
    return -(kLnRootTwoPi + 0.5 * z * z + log(sd));
  }
  return kInverseRootTwoPi * exponential(-0.5 * z * z) / sd;
}

inline double normal_probability(double x, double mean, double sd, int flags) {
  const double z = (x - mean) / sd;
  if (sd > 0 && isfinite(z)) {
    return standard_normal_probability(z, flags);
  }
  return sd < 0 || is_missing(x - mean) ? not_a_number() : degenerate_probability(x >= mean, flags);
}

inline double normal_quantile(double p, double mean, double sd, int flags) {
  if (!is_interior(p, flags)) {
    return end_of_range(p, -infinity(), infinity(), flags);
  }
  return sd < 0 ? not_a_number() : mean + sd * standard_normal_quantile(p, flags);
}

inline double lognormal_density(double x, double mean, double sd, int flags) {
  if (sd < 0 || (x > 0 && is_missing(x - mean))) {
    return not_a_number();
  }
  const double log_x = log(x);
  if (sd == 0 || x <= 0) {
    return point_mass_density(sd == 0 && log_x == mean, flags);
  }
  const double z = (log_x - mean) / sd;
  return from_log(-(kLnRootTwoPi + 0.5 * z * z + (log_x + log(sd))), flags);
}

inline double lognormal_probability(double x, double mean, double sd, int flags) {
  if (x <= 0) {
    return sd < 0 ? not_a_number() : degenerate_probability(false, flags);
  }
  return normal_probability(log(x), mean, sd, flags);
}

inline double lognormal_quantile(double p, double mean, double sd, int flags) {
  return exponential(normal_quantile(p, mean, sd, flags));
}

}  // namespace cuarray::scalar::distributions

#endif

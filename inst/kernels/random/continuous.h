// Draws from continuous distributions, with R's results for degenerate and invalid parameters.
#ifndef CUARRAY_KERNELS_RANDOM_CONTINUOUS_H
#define CUARRAY_KERNELS_RANDOM_CONTINUOUS_H

#include "random/philox.h"

namespace cuarray::scalar {

// These three put what is invalid into a parameter, which costs nothing per element if that is a
// scalar.
inline double draw_uniform(RandomStream& stream, double low, double high) {
  const bool valid = isfinite(low) && isfinite(high) && low <= high;
  const double start = valid ? low : not_a_number();
  const double width = valid ? high - low : 0;
  return start + width * unit_uniform(stream.next().first);
}

inline double draw_normal(double standard, double mean, double sd) {
  const bool valid = !is_missing(mean) && sd >= 0 && isfinite(sd);
  const double centre = valid ? mean : not_a_number();
  const double spread = isfinite(centre) ? sd : 0;
  return centre + spread * standard;
}

inline double draw_exponential(RandomStream& stream, double scale) {
  const double factor = scale >= 0 && isfinite(scale) ? fabs(scale) : not_a_number();
  return factor * unit_exponential(stream.next().first);
}

// A gamma variate as body * exp(-decay / shape). A small shape would make the product underflow.
struct GammaParts {
  double body;
  double decay;
};

// Marsaglia and Tsang (2000), for a finite shape above 0.
inline GammaParts gamma_parts(RandomStream& stream, double shape) {
  const bool boosted = shape < 1;
  const double d = (boosted ? shape + 1 : shape) - 1.0 / 3;
  const double c = 1 / (3 * sqrt(d));
  double t = 0;
  RandomBlock block{};
  for (bool accepted = false; !accepted;) {
    const double x = NormalPair(stream.next()).member(false);
    block = stream.next();
    const double u = unit_uniform(block.first);
    t = c * x;
    // The second test is theirs with the terms that cancel for a large shape taken out.
    accepted = t > -1 && (u < 1 - 0.0331 * (x * x) * (x * x) ||
                          log_of_ordinary(u) < d * (3 * (log_one_plus(t) - t) + t * t * (1.5 - t)));
  }
  return {d * (1 + t) * (1 + t) * (1 + t), boosted ? unit_exponential(block.second) : 0};
}

inline double draw_gamma(RandomStream& stream, double shape, double scale) {
  if (is_missing(shape) || is_missing(scale)) {
    return not_a_number();
  }
  if (shape <= 0 || scale <= 0) {
    return shape == 0 || scale == 0 ? 0 : not_a_number();
  }
  if (isinf(shape) || isinf(scale)) {
    return infinity();
  }
  const GammaParts parts = gamma_parts(stream, shape);
  // In two halves, so that a large scale can rescue what would underflow.
  const double root = shape < 1 ? exponential(-0.5 * parts.decay / shape) : 1;
  return (parts.body * root) * (scale * root);
}

inline double draw_chi_squared(RandomStream& stream, double df) {
  return isinf(df) ? not_a_number() : draw_gamma(stream, 0.5 * df, 2);
}

inline double draw_t(RandomStream& stream, double df) {
  if (!(df > 0)) {
    return not_a_number();
  }
  const double normal = NormalPair(stream.next()).member(false);
  return isinf(df) ? normal : normal / sqrt(draw_chi_squared(stream, df) / df);
}

// `factor` times the logarithm of a gamma variate. A small factor keeps it finite for every shape.
inline double draw_scaled_log_gamma(RandomStream& stream, double shape, double factor) {
  if (shape <= 0 || !isfinite(shape)) {
    return shape == 0 ? -infinity() : not_a_number();
  }
  const GammaParts parts = gamma_parts(stream, shape);
  return factor * log(parts.body) - parts.decay * (factor / shape);
}

// For shapes that are zero or infinite.
inline double draw_limit_of_beta(RandomStream& stream, double a, double b) {
  if (a != b) {
    return a > b ? 1 : 0;
  }
  return a == 0 ? static_cast<double>(stream.next().first & 1) : 0.5;
}

inline double draw_beta(RandomStream& stream, double a, double b) {
  if (is_missing(a) || is_missing(b) || a < 0 || b < 0) {
    return not_a_number();
  }
  if (a == 0 || b == 0 || isinf(a) || isinf(b)) {
    return draw_limit_of_beta(stream, a, b);
  }
  const GammaParts first = gamma_parts(stream, a);
  const GammaParts second = gamma_parts(stream, b);
  // Halved so that their sum is finite.
  double x = 0.5 * first.body;
  double y = 0.5 * second.body;
  const double least = a < b ? a : b;
  if (least < 1) {
    const double lead = (second.decay * (least / b) - first.decay * (least / a)) / least;
    const double shrink = exponential(-fabs(lead));
    x *= lead < 0 ? shrink : 1;
    y *= lead < 0 ? 1 : shrink;
  }
  // The smaller share is the accurate one.
  const double share = (x < y ? x : y) / (x + y);
  return x < y ? share : 1 - share;
}

}  // namespace cuarray::scalar

#endif

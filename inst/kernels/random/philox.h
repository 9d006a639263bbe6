// Random bits as a function of a key and a counter: Philox 4x32 with ten rounds (Salmon, Moraes,
// Dror and Shaw, 2011), and the uniform and normal numbers that they give.
#ifndef CUARRAY_KERNELS_RANDOM_PHILOX_H
#define CUARRAY_KERNELS_RANDOM_PHILOX_H

#include "math/exponential.h"
#include "math/values.h"

namespace cuarray::scalar {

using Bits = unsigned long long;

struct RandomBlock {
  Bits first;
  Bits second;
};

inline Bits wide_product(unsigned a, unsigned b) {
#ifdef __CUDACC_RTC__
  // A product of 64-bit numbers would cost an addition of zero as well.
  Bits product = 0;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return Bits{a} * b;
#endif
}

inline RandomBlock philox(Bits low_counter, Bits high_counter, Bits key) {
  const auto low = [](Bits bits) { return static_cast<unsigned>(bits); };
  const auto high = [](Bits bits) { return static_cast<unsigned>(bits >> 32); };
  unsigned word0 = low(low_counter);
  unsigned word1 = high(low_counter);
  unsigned word2 = low(high_counter);
  unsigned word3 = high(high_counter);
  CUARRAY_UNROLLED
  for (unsigned round = 0; round < 10; ++round) {
    const Bits product0 = wide_product(word0, 0xD2511F53U);
    const Bits product2 = wide_product(word2, 0xCD9E8D57U);
    word0 = high(product2) ^ word1 ^ (low(key) + round * 0x9E3779B9U);
    word1 = low(product2);
    word2 = high(product0) ^ word3 ^ (high(key) + round * 0xBB67AE85U);
    word3 = low(product0);
  }
  return {Bits{word1} << 32 | word0, Bits{word3} << 32 | word2};
}

// The blocks that belong to one element of an array.
class RandomStream {
 public:
  RandomStream(Bits position, Bits key) : position_(position), key_(key) {}
  RandomBlock next() { return philox(position_, used_++, key_); }

 private:
  Bits position_;
  Bits key_;
  unsigned used_ = 0;
};

// One of the 2^52 odd multiples of 2^-53 between 0 and 1.
inline double unit_uniform(Bits bits) {
  constexpr Bits kOne = 0x3ff0000000000000ULL;
  constexpr Bits kFraction = 0x000fffffffffffffULL;
  return same_bits<double>(kOne | (bits & kFraction)) - (1 - 0x1p-53);
}

// These three are for the ranges that a uniform gives them. The general forms branch to extreme
// cases, which keeps a GPU thread from sharing constants and round keys between its elements.
#ifdef __CUDACC_RTC__
__constant__ double kSinPiSeries[] = {
    5.392664662608129e-10,  -2.2948428997269873e-08, 7.952054001475513e-07, -2.1915353447830217e-05,
    0.00046630280576761255, -0.0073704309457143504,  0.08214588661112823,   -0.5992645293207921,
    2.5501640398773455,     -5.16771278004997,       3.141592653589793};

inline double sin_pi_within_half(double x) { return x * polynomial(kSinPiSeries, x * x); }

inline double log_of_ordinary(double x) {
  const int k = nearest_exponent(__double2hiint(x));
  const double near_one = log_near_one(times_power_of_two(x, -k) - 1);
  return fma(static_cast<double>(k), kLogTwo[0], near_one);
}

// One step of third order from the hardware's 20 bits.
inline double root_of_ordinary(double x) {
  double inverse = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double root = x * inverse;
  const double miss = fma(-root, inverse, 1.0);
  return fma(root * miss, fma(miss, 0.375, 0.5), root);
}
#else
inline double sin_pi_within_half(double x) { return sin(kPi * x); }
inline double log_of_ordinary(double x) { return log(x); }
inline double root_of_ordinary(double x) { return sqrt(x); }
#endif

inline double unit_exponential(Bits bits) { return -log_of_ordinary(unit_uniform(bits)); }

// Two independent normals by Box and Muller's method, which has no branch for a warp to part at.
class NormalPair {
 public:
  NormalPair() = default;
  explicit NormalPair(RandomBlock block)
      : radius_(root_of_ordinary(2 * unit_exponential(block.first))), angle_bits_(block.second) {}

  [[nodiscard]] double member(bool second) const {
    const double angle = unit_uniform(angle_bits_) - 0.5;
    // The cosine takes its sign from a bit that the uniform leaves unused.
    const double complement = copysign(0.5 - fabs(angle), same_bits<double>(angle_bits_));
    return radius_ * sin_pi_within_half(second ? complement : angle);
  }

 private:
  double radius_ = 0;
  Bits angle_bits_ = 0;
};

// The normal at each position. Positions that differ by kPairDistance share a pair, since a GPU
// thread most often computes those one after the other.
class Normals {
 public:
  double at(Bits position, Bits key) {
    const Bits first = position & ~kPairDistance;
    if (first != first_ || key != key_) {
      pair_ = NormalPair(RandomStream(first, key).next());
      first_ = first;
      key_ = key;
    }
    return pair_.member(position != first);
  }

 private:
  static constexpr Bits kPairDistance = 256;
  NormalPair pair_;
  Bits first_ = kPairDistance;
  Bits key_ = 0;
};

}  // namespace cuarray::scalar

#endif

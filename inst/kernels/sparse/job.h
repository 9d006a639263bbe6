// A pass does one piece of work for each element of some vectors, or each row of a sparse matrix.
// It may add up a few sums, from which one thread then works out the numbers for the next pass.
#ifndef CUARRAY_KERNELS_SPARSE_JOB_H
#define CUARRAY_KERNELS_SPARSE_JOB_H

#include "batch/numbers.h"

namespace cuarray::sparse {

using batch::conjugate, batch::imaginary, batch::modulus, batch::number, batch::Pair,
    batch::fused_multiply_add, batch::real, batch::Real, batch::squared;
#ifndef __CUDACC_RTC__
using std::fabs, std::fmax, std::fmin, std::hypot, std::isfinite, std::sqrt;
#endif

using Count = long long;
// Scalars are kept in this, whatever the vectors hold.
using Wide = Pair<double>;

template <class T>
constexpr bool kIsComplex = sizeof(T) != sizeof(Real<T>);

template <class T>
T narrowed(Wide x) {
  return number<T>(x.re, x.im);
}

// Adds conj(a) * b to a sum's real part, and to its imaginary part if that is wanted.
template <class T>
void add_real_product(double* sum, T a, T b) {
  sum[0] += double{real(a)} * real(b);
  if constexpr (kIsComplex<T>) {
    sum[0] += double{a.im} * b.im;
  }
}
template <class T>
void add_product(double* sum, T a, T b) {
  add_real_product(sum, a, b);
  if constexpr (kIsComplex<T>) {
    sum[1] += double{a.re} * b.im - double{a.im} * b.re;
  }
}

// A GPU may sum the parts of long rows beforehand, in aligned segments of this many entries.
constexpr int kSegment = 1024;
// A GPU thread reads this many entries of a row at once.
constexpr int kEntriesAtOnce = 6;

// Compressed rows. All is 0-based, and a row's columns ascend.
struct Csr {
  // Integers, or doubles if the matrix is `wide`: R's two types for positions.
  const void* starts;
  const int* columns;
  void* values;
  Count rows;
  Count entries;
  bool wide;
  // How many GPU threads share a row: a power of two, up to a warp.
  int lanes;
  // Room for a value for each segment, or null if no row is long enough to need it.
  void* segments;

  [[nodiscard]] Count start(Count row) const {
    return wide ? static_cast<Count>(static_cast<const double*>(starts)[row])
                : static_cast<const int*>(starts)[row];
  }

  [[nodiscard]] Count row_of(Count entry) const {
    Count low = 0;
    for (Count high = rows; high - low > 1;) {
      const Count middle = (low + high) / 2;
      (start(middle) <= entry ? low : high) = middle;
    }
    return low;
  }

  // How many entries come before this place.
  [[nodiscard]] Count entries_before(Count row, int column) const {
    return first_from(column, start(row), start(row + 1));
  }

  // Among some entries of one row, the first that is not left of a column, or their end.
  [[nodiscard]] Count first_from(int column, Count low, Count high) const {
    while (low < high) {
      const Count middle = (low + high) / 2;
      if (columns[middle] < column) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

enum class Method : unsigned char { cg, minres, bicgstab, gmres, lsqr, lsmr };

// Why a solver has stopped. R/solver-runs.R has the same order.
enum class Stop : unsigned char {
  running,
  residual,
  least_squares,
  iterations,
  condition,
  stagnation,
  breakdown,
  indefinite,
  preconditioner,
  overflow,
  singular,
};

// A solver's limits.
struct Limits {
  Count iterations;
  // For the residual's norm.
  double threshold;
  // For the gradient's norm over the residual's, in least squares: as it is, and as a share of
  // what it was at the start.
  double slope;
  double slope_share;
  // For the estimate of the condition number.
  double condition;
  double damp;
};

constexpr int kResidualHistory = 128;

// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.
// What a solver keeps in the back end's memory.
struct State {
  // Counts a GPU's blocks as they end. It is zero between passes.
  unsigned ended;
  Stop stop;
  // It is -1 while the first residual is being measured.
  Count iterations;
  Method method;
  Limits limits;
  // The latest residuals, in a ring.
  double residuals[kResidualHistory];
  // Each method lays its own scalars over these.
  Wide scalars[24];
};

struct Job {
  Count count;
  // A pass over a product takes `a` times `in`. If `a` has no rows, `in` is the product itself.
  Csr a;
  const void* in;
  // Each pass says what these are.
  void* vectors[8];
  Count size;
  int step;
  int first;
  State* state;
  // The inverse of a diagonal preconditioner, which passes apply as they go.
  const void* diagonal;
  // Any other preconditioner is applied between passes.
  bool preconditioned_apart;

  template <class T>
  [[nodiscard]] T* vector(int k) const {
    return static_cast<T*>(vectors[k]);
  }
};
// NOLINTEND(modernize-avoid-c-arrays)

enum class Form : unsigned char {
  elements,  // at(k, sums)
  product,   // at(row, its element of the product, sums)
  in_order,  // rows that read earlier rows' results: see IncompleteLu
};

// What a pass has unless it says otherwise. One that finishes has finish(job, sums).
struct Pass {
  static constexpr Form kForm = Form::elements;
  static constexpr int kSums = 0;
  static constexpr bool kFinishes = false;
  // Work that was asked for after a solver stopped is skipped.
  static bool is_skipped(const Job& job) {
    return job.state != nullptr && job.state->stop != Stop::running;
  }
};

template <class Scalars>
Scalars& scalars_of(const Job& job) {
  static_assert(sizeof(Scalars) <= sizeof(State::scalars));
  return *reinterpret_cast<Scalars*>(job.state->scalars);
}

inline bool is_starting(const Job& job) { return job.state->iterations < 0; }

inline void stop_if(bool condition, const Job& job, Stop why) {
  if (condition && job.state->stop == Stop::running) {
    job.state->stop = why;
  }
}

// Counts an iteration, and applies the rules that all methods share.
inline void end_iteration(const Job& job, double residual) {
  State& state = *job.state;
  state.residuals[++state.iterations % kResidualHistory] = residual;
  stop_if(!isfinite(residual), job, Stop::overflow);
  stop_if(residual <= state.limits.threshold, job, Stop::residual);
  stop_if(state.iterations >= state.limits.iterations, job, Stop::iterations);
}

// Stores element k of z, the preconditioned form of a vector, if the preconditioner is diagonal.
// With none, z is that vector itself.
template <class T>
T precondition(const Job& job, T* z, Count k, T value) {
  if (job.diagonal == nullptr) {
    return value;
  }
  return z[k] = static_cast<const T*>(job.diagonal)[k] * value;
}

inline double reciprocal_or_zero(double x) { return x == 0 ? 0 : 1 / x; }

}  // namespace cuarray::sparse

#endif

// Conjugate gradients (Hestenes and Stiefel, 1952) and MINRES (Paige and Saunders, 1975).
#ifndef CUARRAY_KERNELS_SPARSE_SYMMETRIC_H
#define CUARRAY_KERNELS_SPARSE_SYMMETRIC_H

#include "sparse/job.h"

namespace cuarray::sparse {

struct CgScalars {
  double step;
  double carry;
  double weight;
  double residual;
};

// The solution, the residual and its preconditioned form, the direction and its product.
template <class T>
struct CgPass : Pass {
  const Job& job;
  T *x, *r, *z, *p, *q;
  Real<T> step, carry;
  explicit CgPass(const Job& own)
      : job(own),
        x(own.vector<T>(0)),
        r(own.vector<T>(1)),
        z(own.vector<T>(2)),
        p(own.vector<T>(3)),
        q(own.vector<T>(4)),
        step(scalars_of<CgScalars>(own).step),
        carry(scalars_of<CgScalars>(own).carry) {}
};

template <class T>
struct CgProduct : CgPass<T> {
  static constexpr Form kForm = Form::product;
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  using CgPass<T>::CgPass;
  void at(Count k, T product, double* sums) const {
    add_real_product(sums, this->p[k], product);
    this->q[k] = product;
  }
  static void finish(const Job& job, const double* sums) {
    stop_if(!isfinite(sums[0]), job, Stop::overflow);
    stop_if(sums[0] <= 0, job, Stop::indefinite);
    auto& s = scalars_of<CgScalars>(job);
    s.step = s.weight / sums[0];
  }
};

// Takes the inner product of the residual and its preconditioned form.
inline void cg_after_dot(const Job& job, double weight) {
  auto& s = scalars_of<CgScalars>(job);
  s.carry = is_starting(job) ? 0 : weight / s.weight;
  s.weight = weight;
  end_iteration(job, s.residual);
  stop_if(weight <= 0, job, Stop::preconditioner);
}

template <class T>
struct CgResidual : CgPass<T> {
  static constexpr int kSums = 2;
  static constexpr bool kFinishes = true;
  using CgPass<T>::CgPass;
  void at(Count k, double* sums) const {
    const T residual = this->r[k] - this->q[k] * this->step;
    add_real_product(sums + 1, residual, precondition(this->job, this->z, k, residual));
    this->r[k] = residual;
    sums[0] += squared(residual);
  }
  static void finish(const Job& job, const double* sums) {
    scalars_of<CgScalars>(job).residual = sqrt(sums[0]);
    if (!job.preconditioned_apart) {
      cg_after_dot(job, sums[1]);
    }
  }
};

// Completes iteration number `size`, even if that was the last. So it has nothing to finish.
template <class T>
struct CgAdvance : CgPass<T> {
  static bool is_skipped(const Job& job) { return job.state->iterations != job.size; }
  using CgPass<T>::CgPass;
  void at(Count k, double* /*sums*/) const {
    const T direction = this->p[k];
    const T next = this->z[k] + direction * this->carry;
    this->x[k] = this->x[k] + direction * this->step;
    this->p[k] = next;
  }
};

struct MinresScalars {
  // Lanczos's coefficients. Vectors are stored `beta` times too long.
  double alpha, beta, last_beta;
  // The last rotation, and what it left of the next column and of the right side.
  double cosine, sine, delta, epsilon, phi;
  // The new direction's parts of the Lanczos vector and of the last two directions.
  double of_vector, of_last, of_older;
  double step, shrinking, correction;
  // The norm of the tridiagonal matrix, and the inner products of the last two directions.
  double norm, last_squares, older_squares, overlap;
};

// A lower bound on the condition number, from the length of the new direction.
inline double condition_after(MinresScalars& s, double pivot) {
  const double overlap = -(s.of_last * s.last_squares + s.of_older * s.overlap);
  const double squares = 1 / (pivot * pivot) - s.of_last * overlap +
                         s.of_older * (s.of_last * s.overlap + s.of_older * s.older_squares);
  s.older_squares = s.last_squares;
  s.last_squares = squares;
  s.overlap = overlap;
  s.norm = fmax(s.norm, hypot(s.alpha, s.beta));
  return s.norm * sqrt(fabs(squares));
}

// The solution and its residual; the current Lanczos vector and the next, each also preconditioned;
// and the last two directions. The next vector replaces the one before the current.
template <class T>
struct MinresPass : Pass {
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  const Job& job;
  T *x, *r, *current, *z, *next, *next_z, *last, *older;
  explicit MinresPass(const Job& own)
      : job(own),
        x(own.vector<T>(0)),
        r(own.vector<T>(1)),
        current(own.vector<T>(2)),
        z(own.vector<T>(3)),
        next(own.vector<T>(4)),
        next_z(own.vector<T>(5)),
        last(own.vector<T>(6)),
        older(own.vector<T>(7)) {}
};

template <class T>
struct MinresProduct : MinresPass<T> {
  static constexpr Form kForm = Form::product;
  Real<T> scale, carry;
  explicit MinresProduct(const Job& own) : MinresPass<T>(own) {
    const auto& s = scalars_of<MinresScalars>(own);
    scale = 1 / s.beta;
    carry = s.beta * reciprocal_or_zero(s.last_beta);
  }
  void at(Count k, T product, double* sums) const {
    const T value = product * scale - this->next[k] * carry;
    add_real_product(sums, this->z[k], value);
    this->next[k] = value;
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<MinresScalars>(job);
    s.alpha = sums[0] / s.beta;
  }
};

// Takes the inner product of the next Lanczos vector and its preconditioned form.
inline void minres_after_dot(const Job& job, double weight) {
  stop_if(!isfinite(weight), job, Stop::overflow);
  stop_if(weight < 0 || (weight == 0 && is_starting(job)), job, Stop::preconditioner);
  auto& s = scalars_of<MinresScalars>(job);
  s.last_beta = s.beta;
  s.beta = sqrt(weight);
  if (is_starting(job)) {
    s.cosine = -1;
    s.phi = s.beta;
    s.shrinking = 1;
    return;
  }
  const double unrotated = s.sine * s.delta - s.cosine * s.alpha;
  const double pivot = hypot(unrotated, s.beta);
  stop_if(pivot == 0, job, Stop::breakdown);
  s.of_vector = 1 / (s.last_beta * pivot);
  s.of_last = (s.cosine * s.delta + s.sine * s.alpha) / pivot;
  s.of_older = s.epsilon / pivot;
  stop_if(condition_after(s, pivot) >= job.state->limits.condition, job, Stop::singular);
  s.epsilon = s.sine * s.beta;
  s.delta = -s.cosine * s.beta;
  s.cosine = unrotated / pivot;
  s.sine = s.beta / pivot;
  s.step = s.cosine * s.phi;
  s.phi *= s.sine;
  // The residual has a recurrence of its own, since phi is its norm only with no preconditioner.
  s.shrinking = s.sine * s.sine;
  s.correction = s.step / pivot;
}

template <class T>
struct MinresLanczos : MinresPass<T> {
  Real<T> overlap;
  explicit MinresLanczos(const Job& own) : MinresPass<T>(own) {
    const auto& s = scalars_of<MinresScalars>(own);
    overlap = s.alpha * reciprocal_or_zero(s.beta);
  }
  void at(Count k, double* sums) const {
    const T value = this->next[k] - this->current[k] * overlap;
    add_real_product(sums, value, precondition(this->job, this->next_z, k, value));
    this->next[k] = value;
  }
  static void finish(const Job& job, const double* sums) {
    if (!job.preconditioned_apart) {
      minres_after_dot(job, sums[0]);
    }
  }
};

template <class T>
struct MinresAdvance : MinresPass<T> {
  Real<T> of_vector, of_last, of_older, step, shrinking, correction;
  explicit MinresAdvance(const Job& own) : MinresPass<T>(own) {
    const auto& s = scalars_of<MinresScalars>(own);
    of_vector = s.of_vector;
    of_last = s.of_last;
    of_older = s.of_older;
    step = s.step;
    shrinking = s.shrinking;
    correction = s.correction;
  }
  void at(Count k, double* sums) const {
    const T direction =
        this->z[k] * of_vector - this->last[k] * of_last - this->older[k] * of_older;
    const T residual = this->r[k] * shrinking - this->next[k] * correction;
    this->x[k] = this->x[k] + direction * step;
    this->older[k] = direction;
    this->r[k] = residual;
    sums[0] += squared(residual);
  }
  static void finish(const Job& job, const double* sums) {
    end_iteration(job, sqrt(sums[0]));
    stop_if(scalars_of<MinresScalars>(job).beta == 0, job, Stop::breakdown);
  }
};

}  // namespace cuarray::sparse

#endif

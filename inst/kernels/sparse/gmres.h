// Restarted GMRES (Saad and Schultz, 1986), preconditioned on the right. Classical Gram-Schmidt is
// done twice, which is as accurate as the modified form and needs far fewer passes.
#ifndef CUARRAY_KERNELS_SPARSE_GMRES_H
#define CUARRAY_KERNELS_SPARSE_GMRES_H

#include "sparse/job.h"

namespace cuarray::sparse {

// One pass projects on this many vectors of the basis.
constexpr int kProjectedAtOnce = 8;
// A cycle must take this share off the residual.
constexpr double kLeastGain = 1e-9;

struct GmresScalars {
  // The norm of the newest vector, and of the residual at the last restart.
  double length, restart_residual;
  // The steps that this cycle has completed.
  int steps;
};

// The small least-squares problem of a cycle of `size` steps, in vector 5.
struct Hessenberg {
  Count height;
  Wide *cosines, *sines, *side, *coefficients, *triangle;
  static Count elements(Count size) { return (size + 4) * (size + 1); }
  explicit Hessenberg(const Job& job)
      : height(job.size + 1),
        cosines(job.vector<Wide>(5)),
        sines(cosines + height),
        side(sines + height),
        coefficients(side + height),
        triangle(coefficients + height) {}
  [[nodiscard]] Wide* column(int k) const { return triangle + k * height; }
};

// The solution; the right side; the basis; and the newest vector, with its preconditioned form.
// `step` is that vector's place in the basis.
template <class T>
struct GmresPass : Pass {
  const Job& job;
  T *x, *b, *basis, *w, *z;
  explicit GmresPass(const Job& own)
      : job(own),
        x(own.vector<T>(0)),
        b(own.vector<T>(1)),
        basis(own.vector<T>(2)),
        w(own.vector<T>(3)),
        z(own.vector<T>(4)) {}
  [[nodiscard]] T combination(Count k, int vectors) const {
    const Wide* coefficients = Hessenberg(job).coefficients;
    T sum{};
    for (int j = 0; j < vectors; ++j) {
      sum = fused_multiply_add(sum, narrowed<T>(coefficients[j]), basis[j * job.count + k]);
    }
    return sum;
  }
};

template <class T>
struct GmresRestart : GmresPass<T> {
  static constexpr Form kForm = Form::product;
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  using GmresPass<T>::GmresPass;
  void at(Count k, T product, double* sums) const {
    sums[0] += squared(this->w[k] = this->b[k] - product);
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<GmresScalars>(job);
    s.length = sqrt(sums[0]);
    if (is_starting(job)) {
      end_iteration(job, s.length);
    } else {
      stop_if(!isfinite(s.length), job, Stop::overflow);
      stop_if(s.length <= job.state->limits.threshold, job, Stop::residual);
      stop_if(s.length >= (1 - kLeastGain) * s.restart_residual, job, Stop::stagnation);
    }
    s.restart_residual = s.length;
    Hessenberg(job).side[0] = {s.length, 0};
  }
};

template <class T>
struct GmresNormalise : GmresPass<T> {
  Real<T> scale;
  explicit GmresNormalise(const Job& own)
      : GmresPass<T>(own), scale(1 / scalars_of<GmresScalars>(own).length) {}
  void at(Count k, double* /*sums*/) const {
    const T value = this->w[k] * scale;
    precondition(this->job, this->z, k, value);
    this->w[k] = value;
  }
};

// Projects on the vectors from `first`, and adds to the Hessenberg matrix's newest column.
template <class T>
struct GmresProject : GmresPass<T> {
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;
  static constexpr int kSums = kProjectedAtOnce * kParts;
  static constexpr bool kFinishes = true;
  using GmresPass<T>::GmresPass;
  void at(Count k, double* sums) const {
    const Job& own = this->job;
    const T value = this->w[k];
    for (int j = 0; j < kProjectedAtOnce; ++j) {
      const T other = own.first + j < own.step ? this->basis[(own.first + j) * own.count + k] : T{};
      add_product(sums + Count{j} * kParts, other, value);
    }
  }
  static void finish(const Job& job, const double* sums) {
    const Hessenberg small(job);
    for (int j = 0; j < kProjectedAtOnce; ++j) {
      if (job.first + j < job.step) {
        const double* parts = sums + Count{j} * kParts;
        const Wide overlap{parts[0], kIsComplex<T> ? parts[kParts - 1] : 0};
        Wide& total = small.column(job.step - 1)[job.first + j];
        total = total + (small.coefficients[job.first + j] = overlap);
      }
    }
  }
};

// Takes the projections away. The second time, `first` is not zero and the step is complete.
template <class T>
struct GmresSubtract : GmresPass<T> {
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  using GmresPass<T>::GmresPass;
  void at(Count k, double* sums) const {
    sums[0] += squared(this->w[k] = this->w[k] - this->combination(k, this->job.step));
  }
  static void finish(const Job& job, const double* sums) {
    if (job.first == 0) {
      return;
    }
    auto& s = scalars_of<GmresScalars>(job);
    const Hessenberg small(job);
    const int last = job.step - 1;
    Wide* column = small.column(last);
    Wide carried = column[0];
    for (int j = 0; j < last; ++j) {
      const Wide below = column[j + 1];
      column[j] = conjugate(small.cosines[j]) * carried + below * small.sines[j].re;
      carried = small.cosines[j] * below - carried * small.sines[j].re;
    }
    s.length = sqrt(sums[0]);
    const double pivot = hypot(modulus(carried), s.length);
    stop_if(!isfinite(pivot), job, Stop::overflow);
    stop_if(pivot == 0, job, Stop::breakdown);
    if (job.state->stop == Stop::running) {
      column[last] = {pivot, 0};
      small.cosines[last] = carried * (1 / pivot);
      small.sines[last] = {s.length / pivot, 0};
      small.side[job.step] = small.side[last] * (-s.length / pivot);
      small.side[last] = conjugate(small.cosines[last]) * small.side[last];
      s.steps = job.step;
      end_iteration(job, modulus(small.side[job.step]));
    }
  }
};

// Solves the cycle's triangular system, and clears it for the next. It has one element.
template <class T>
struct GmresSubstitute : Pass {
  static bool is_skipped(const Job& /*job*/) { return false; }
  const Job& job;
  explicit GmresSubstitute(const Job& own) : job(own) {}
  void at(Count /*k*/, double* /*sums*/) const {
    const Hessenberg small(job);
    const int steps = scalars_of<GmresScalars>(job).steps;
    for (int row = steps - 1; row >= 0; --row) {
      Wide rest = small.side[row];
      for (int j = row + 1; j < steps; ++j) {
        rest = rest - small.column(j)[row] * small.coefficients[j];
      }
      small.coefficients[row] = rest * (1 / small.column(row)[row].re);
    }
    for (Count k = 0; k < steps * small.height; ++k) {
      small.triangle[k] = {};
    }
  }
};

template <class T>
struct GmresCombine : GmresPass<T> {
  static bool is_skipped(const Job& /*job*/) { return false; }
  int steps;
  explicit GmresCombine(const Job& own)
      : GmresPass<T>(own), steps(scalars_of<GmresScalars>(own).steps) {}
  void at(Count k, double* /*sums*/) const {
    precondition(this->job, this->z, k, this->w[k] = this->combination(k, steps));
  }
};

template <class T>
struct GmresAdvance : GmresPass<T> {
  static bool is_skipped(const Job& /*job*/) { return false; }
  static constexpr bool kFinishes = true;
  using GmresPass<T>::GmresPass;
  void at(Count k, double* /*sums*/) const { this->x[k] = this->x[k] + this->z[k]; }
  static void finish(const Job& job, const double* /*sums*/) {
    scalars_of<GmresScalars>(job).steps = 0;
  }
};

}  // namespace cuarray::sparse

#endif

// BiCGSTAB (van der Vorst, 1992), preconditioned on the right so that its residual is the true one.
#ifndef CUARRAY_KERNELS_SPARSE_BICGSTAB_H
#define CUARRAY_KERNELS_SPARSE_BICGSTAB_H

#include "sparse/job.h"

namespace cuarray::sparse {

struct BicgstabScalars {
  Wide rho, alpha, omega, beta;
};

// The solution; the first residual; and the residual and the direction, each with its
// preconditioned form and the product of that.
template <class T>
struct BicgstabPass : Pass {
  const Job& job;
  T *x, *shadow, *r, *z, *t, *p, *y, *v;
  T alpha, omega, beta;
  explicit BicgstabPass(const Job& own)
      : job(own),
        x(own.vector<T>(0)),
        shadow(own.vector<T>(1)),
        r(own.vector<T>(2)),
        z(own.vector<T>(3)),
        t(own.vector<T>(4)),
        p(own.vector<T>(5)),
        y(own.vector<T>(6)),
        v(own.vector<T>(7)),
        alpha(narrowed<T>(scalars_of<BicgstabScalars>(own).alpha)),
        omega(narrowed<T>(scalars_of<BicgstabScalars>(own).omega)),
        beta(narrowed<T>(scalars_of<BicgstabScalars>(own).beta)) {}
};

inline bool is_zero(Wide x) { return x.re == 0 && x.im == 0; }

template <class T>
struct BicgstabDirection : BicgstabPass<T> {
  using BicgstabPass<T>::BicgstabPass;
  void at(Count k, double* /*sums*/) const {
    const T direction = this->r[k] + this->beta * (this->p[k] - this->omega * this->v[k]);
    precondition(this->job, this->y, k, direction);
    this->p[k] = direction;
  }
};

template <class T>
struct BicgstabProject : BicgstabPass<T> {
  static constexpr Form kForm = Form::product;
  static constexpr int kSums = 2;
  static constexpr bool kFinishes = true;
  using BicgstabPass<T>::BicgstabPass;
  void at(Count k, T product, double* sums) const {
    add_product(sums, this->shadow[k], product);
    this->v[k] = product;
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<BicgstabScalars>(job);
    const Wide overlap{sums[0], sums[1]};
    stop_if(is_zero(overlap), job, Stop::breakdown);
    s.alpha = s.rho / overlap;
    stop_if(!batch::is_finite(s.alpha), job, Stop::overflow);
  }
};

template <class T>
struct BicgstabResidual : BicgstabPass<T> {
  using BicgstabPass<T>::BicgstabPass;
  void at(Count k, double* /*sums*/) const {
    const T residual = this->r[k] - this->alpha * this->v[k];
    precondition(this->job, this->z, k, residual);
    this->r[k] = residual;
  }
};

template <class T>
struct BicgstabMinimise : BicgstabPass<T> {
  static constexpr Form kForm = Form::product;
  static constexpr int kSums = 3;
  static constexpr bool kFinishes = true;
  using BicgstabPass<T>::BicgstabPass;
  void at(Count k, T product, double* sums) const {
    add_product(sums, product, this->r[k]);
    sums[2] += squared(product);
    this->t[k] = product;
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<BicgstabScalars>(job);
    s.omega = Wide{sums[0], sums[1]} * reciprocal_or_zero(sums[2]);
    stop_if(!batch::is_finite(s.omega), job, Stop::overflow);
  }
};

template <class T>
struct BicgstabAdvance : BicgstabPass<T> {
  static constexpr int kSums = 3;
  static constexpr bool kFinishes = true;
  using BicgstabPass<T>::BicgstabPass;
  void at(Count k, double* sums) const {
    const T residual = this->r[k] - this->omega * this->t[k];
    add_product(sums, this->shadow[k], residual);
    sums[2] += squared(residual);
    this->x[k] = this->x[k] + this->alpha * this->y[k] + this->omega * this->z[k];
    this->r[k] = residual;
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<BicgstabScalars>(job);
    const Wide rho{sums[0], sums[1]};
    const bool starting = is_starting(job);
    end_iteration(job, sqrt(sums[2]));
    if (!starting) {
      stop_if(is_zero(rho) || is_zero(s.omega), job, Stop::breakdown);
      s.beta = rho / s.rho * (s.alpha / s.omega);
    }
    s.rho = rho;
  }
};

}  // namespace cuarray::sparse

#endif

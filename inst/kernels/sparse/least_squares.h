// LSQR (Paige and Saunders, 1982) and LSMR (Fong and Saunders, 2011), over one Golub-Kahan
// bidiagonalisation. Damping is done by rows added to the matrix, so that any start will do.
#ifndef CUARRAY_KERNELS_SPARSE_LEAST_SQUARES_H
#define CUARRAY_KERNELS_SPARSE_LEAST_SQUARES_H

#include "sparse/job.h"

namespace cuarray::sparse {

// What LSMR adds to LSQR: a second factorisation, and a third for the residual's norm.
struct LsmrScalars {
  double rho_bar, cosine_bar, sine_bar, zeta, zeta_bar, largest_pivot, smallest_pivot;
  double rho_dot, beta_dot, theta_tilde, tau_tilde;
};

struct GolubKahanScalars {
  // Vectors are stored too long: u by `beta`, and v by `alpha`.
  double alpha, beta;
  // The squares in the part of u that belongs to the added rows.
  double damped_squares;
  // The QR factorisation of the bidiagonal matrix, and the end of its right side.
  double alpha_bar, rho, phi_bar;
  // Squared Frobenius norms of that matrix and of its inverse, and of the newest direction.
  double squares, inverse_squares, direction_squares;
  double step, carry, mean_carry;
  double residual, gradient, condition, wanted_slope;
  LsmrScalars lsmr;
};

// The solution; u, in two parts; v before and after preconditioning; and the directions, of which
// only LSMR has the second.
template <class T>
struct GolubKahanPass : Pass {
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  const Job& job;
  T *x, *u, *damped_u, *p, *v, *h, *mean_h;
  explicit GolubKahanPass(const Job& own)
      : job(own),
        x(own.vector<T>(0)),
        u(own.vector<T>(1)),
        damped_u(own.vector<T>(2)),
        p(own.vector<T>(3)),
        v(own.vector<T>(4)),
        h(own.vector<T>(5)),
        mean_h(own.vector<T>(6)) {}
};

template <class T>
struct GolubKahanForward : GolubKahanPass<T> {
  static constexpr Form kForm = Form::product;
  Real<T> scale, carry;
  explicit GolubKahanForward(const Job& own) : GolubKahanPass<T>(own) {
    const auto& s = scalars_of<GolubKahanScalars>(own);
    scale = 1 / s.alpha;
    carry = s.alpha / s.beta;
  }
  void at(Count k, T product, double* sums) const {
    sums[0] += squared(this->u[k] = product * scale - this->u[k] * carry);
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<GolubKahanScalars>(job);
    s.beta = sqrt(sums[0] + s.damped_squares);
    s.squares += s.alpha * s.alpha + s.beta * s.beta;
  }
};

// `phi` and `theta` are the newest elements of the first factorisation's right side and factor.
inline void rotate_lsmr(GolubKahanScalars& s, double last_rho, double phi, double theta) {
  LsmrScalars& m = s.lsmr;
  const double theta_bar = m.sine_bar * s.rho;
  const double unrotated = m.cosine_bar * s.rho;
  const double last_zeta = m.zeta;
  s.mean_carry = theta_bar * s.rho / (last_rho * m.rho_bar);
  m.rho_bar = hypot(unrotated, theta);
  m.cosine_bar = unrotated / m.rho_bar;
  m.sine_bar = theta / m.rho_bar;
  m.zeta = m.cosine_bar * m.zeta_bar;
  m.zeta_bar *= -m.sine_bar;
  s.step = m.zeta / (s.rho * m.rho_bar);
  s.gradient = fabs(m.zeta_bar);
  s.condition = fmax(m.largest_pivot, unrotated) / fmin(m.smallest_pivot, unrotated);
  m.largest_pivot = fmax(m.largest_pivot, m.rho_bar);
  m.smallest_pivot = fmin(m.smallest_pivot, m.rho_bar);

  const double rho_tilde = hypot(m.rho_dot, theta_bar);
  const double cosine = m.rho_dot / rho_tilde;
  const double sine = theta_bar / rho_tilde;
  m.tau_tilde = (last_zeta - m.theta_tilde * m.tau_tilde) / rho_tilde;
  m.theta_tilde = sine * m.rho_bar;
  m.rho_dot = cosine * m.rho_bar;
  m.beta_dot = cosine * phi - sine * m.beta_dot;
  s.residual = hypot(m.beta_dot - (m.zeta - m.theta_tilde * m.tau_tilde) / m.rho_dot, s.phi_bar);
}

// Takes the inner product of v before and after preconditioning.
inline void golub_kahan_after_dot(const Job& job, double weight) {
  stop_if(!isfinite(weight), job, Stop::overflow);
  stop_if(weight < 0, job, Stop::preconditioner);
  auto& s = scalars_of<GolubKahanScalars>(job);
  s.alpha = sqrt(weight);
  if (is_starting(job)) {
    s.wanted_slope = fmin(job.state->limits.slope, job.state->limits.slope_share * s.alpha);
    s.alpha_bar = s.alpha;
    s.residual = s.phi_bar = s.beta;
    s.gradient = s.lsmr.zeta_bar = s.alpha * s.beta;
    s.rho = s.direction_squares = s.lsmr.rho_bar = s.lsmr.cosine_bar = s.lsmr.rho_dot = 1;
    s.lsmr.smallest_pivot = scalar::kMaxDouble;
    return;
  }
  const double last_rho = s.rho;
  s.rho = hypot(s.alpha_bar, s.beta);
  stop_if(s.rho == 0, job, Stop::breakdown);
  const double cosine = s.alpha_bar / s.rho;
  const double sine = s.beta / s.rho;
  const double phi = cosine * s.phi_bar;
  const double theta = sine * s.alpha;
  s.alpha_bar = cosine * s.alpha;
  s.phi_bar *= -sine;
  s.carry = theta / s.rho;
  if (job.state->method == Method::lsmr) {
    rotate_lsmr(s, last_rho, phi, theta);
    return;
  }
  s.step = phi / s.rho;
  s.residual = fabs(s.phi_bar);
  s.gradient = s.residual * fabs(s.alpha_bar);
  s.inverse_squares += s.direction_squares / (s.rho * s.rho);
  s.direction_squares = 1 + s.carry * s.carry * s.direction_squares;
  s.condition = sqrt(s.squares * s.inverse_squares);
}

template <class T>
struct GolubKahanAdjoint : GolubKahanPass<T> {
  static constexpr Form kForm = Form::product;
  Real<T> scale, carry, damp;
  explicit GolubKahanAdjoint(const Job& own) : GolubKahanPass<T>(own) {
    const auto& s = scalars_of<GolubKahanScalars>(own);
    scale = reciprocal_or_zero(s.beta);
    carry = s.beta * reciprocal_or_zero(s.alpha);
    damp = own.state->limits.damp;
  }
  void at(Count k, T product, double* sums) const {
    if (this->damped_u != nullptr) {
      product = product + this->damped_u[k] * damp;
    }
    const T value = product * scale - this->p[k] * carry;
    add_real_product(sums, value, precondition(this->job, this->v, k, value));
    this->p[k] = value;
  }
  static void finish(const Job& job, const double* sums) {
    if (!job.preconditioned_apart) {
      golub_kahan_after_dot(job, sums[0]);
    }
  }
};

// Moves the solution, and does the added rows' part of the next forward product.
template <class T>
struct GolubKahanAdvance : GolubKahanPass<T> {
  Real<T> scale, step, carry, mean_carry, damp, damped_carry;
  explicit GolubKahanAdvance(const Job& own) : GolubKahanPass<T>(own) {
    const auto& s = scalars_of<GolubKahanScalars>(own);
    scale = reciprocal_or_zero(s.alpha);
    step = s.step;
    carry = s.carry;
    mean_carry = s.mean_carry;
    damp = own.state->limits.damp;
    damped_carry = s.alpha * reciprocal_or_zero(s.beta);
  }
  void at(Count k, double* sums) const {
    const T unit = this->v[k] * scale;
    const T solution = this->x[k];
    const T last = this->h[k];
    T direction = last;
    if (this->mean_h != nullptr) {
      direction = this->mean_h[k] = last - this->mean_h[k] * mean_carry;
    }
    if (this->damped_u != nullptr) {
      sums[0] += squared(this->damped_u[k] = unit * damp - this->damped_u[k] * damped_carry);
    }
    this->x[k] = solution + direction * step;
    this->h[k] = unit - last * carry;
  }
  static void finish(const Job& job, const double* sums) {
    auto& s = scalars_of<GolubKahanScalars>(job);
    const Limits& limits = job.state->limits;
    s.damped_squares = sums[0];
    stop_if(s.residual <= limits.threshold, job, Stop::residual);
    stop_if(s.gradient <= s.wanted_slope * s.residual, job, Stop::least_squares);
    stop_if(s.condition >= limits.condition, job, Stop::condition);
    end_iteration(job, s.residual);
  }
};

}  // namespace cuarray::sparse

#endif

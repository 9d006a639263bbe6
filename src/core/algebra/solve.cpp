#include "core/algebra/solve.h"

#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/algebra/condition.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/graph/indexing.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// For a random r in [-1, 1], the 1-norm of solve(a, r) is below t times that of the inverse with
// a chance of about t. So two more right-hand sides clear most systems of being nearly singular,
// where an estimate takes five solves or more. Both mislead with a chance of about 1e-14.
constexpr Length kProbes = 2;
constexpr double kProbeMargin = 1e-7;

class LuFactors {
 public:
  LuFactors(const Dense& a, DType type, bool infinity_norm)
      : factors_(type, a.rows, a.rows),
        pivots_(a.rows * sizeof(std::int64_t)),
        infinity_norm_(infinity_norm) {
    factors_.fill(a.values);
    norm_ = one_or_infinity_norm(contents(), infinity_norm);
    if (is_finite()) {
      run_algebra(factors_, [&](AlgebraBackend& algebra) {
        zero_pivot_ = algebra.factor_lu(factors_.block(), pivots());
      });
    }
  }

  [[nodiscard]] bool is_finite() const { return std::isfinite(norm_); }
  [[nodiscard]] double norm() const { return norm_; }
  [[nodiscard]] int zero_pivot() const { return zero_pivot_; }
  [[nodiscard]] Dense contents() const { return {factors_.working_values(), order(), order()}; }

  // The rows of b, exchanged as the matrix's were. One gather does that several times faster than
  // cuSOLVER's exchanges, which go one by one.
  [[nodiscard]] NodePtr permute_rows(const Dense& b) const {
    std::vector<int> rows(order());
    std::iota(rows.begin(), rows.end(), 1);
    const std::vector<std::int64_t> partners = pivots_on_host();
    for (Length row = 0; row < order(); ++row) {
      std::swap(rows[row], rows.at(partners[row] - 1));
    }
    const StoragePtr listed = allocate(DType::integer, order());
    backend().upload(listed->data(), rows.data(), listed->bytes());
    return extract(b.values, {{order(), order(), 0, 1, stored(DType::integer, order(), listed)},
                              {b.columns, b.columns, 0, 1, nullptr}});
  }

  void substitute(const WorkMatrix& permuted_b) const {
    run_algebra(permuted_b, [&](AlgebraBackend& algebra) {
      for (const Triangle& triangle : triangles()) {
        algebra.solve_triangular(triangle, permuted_b.block());
      }
    });
  }

  [[nodiscard]] double reciprocal_condition() const {
    return 1 / inverse_norm_estimate(triangles(), factors_.block(), infinity_norm_) / norm_;
  }

  [[nodiscard]] Length row_exchanges() const {
    const std::vector<std::int64_t> partners = pivots_on_host();
    Length count = 0;
    for (Length row = 0; row < order(); ++row) {
      count += partners[row] == row + 1 ? 0 : 1;
    }
    return count;
  }

 private:
  [[nodiscard]] std::vector<Triangle> triangles() const {
    return {{factors_.data(), order(), false, true, false},
            {factors_.data(), order(), true, false, false}};
  }

  [[nodiscard]] std::vector<std::int64_t> pivots_on_host() const {
    std::vector<std::int64_t> partners(order());
    backend().download(partners.data(), pivots(), pivots_.bytes());
    return partners;
  }

  [[nodiscard]] Length order() const { return factors_.block().rows; }
  [[nodiscard]] std::int64_t* pivots() const { return static_cast<std::int64_t*>(pivots_.data()); }

  WorkMatrix factors_;
  Storage pivots_;
  bool infinity_norm_;
  double norm_ = 0;
  int zero_pivot_ = 0;
};

}  // namespace

Solution solve(const Dense& a, const Dense& b, double tolerance) {
  if (tape::is_recorded(a.values, b.values)) {
    return tape::record_solve(a, b, tolerance);
  }
  const DType type = promote(a.values->type, b.values->type);
  const LuFactors lu(a, type, false);
  Solution solution{{}, lu.is_finite(), lu.zero_pivot()};
  if (!solution.finite || solution.zero_pivot != 0) {
    return solution;
  }
  const bool checked = tolerance > 0;
  const WorkMatrix x(type, b.rows, b.columns + (checked ? kProbes : 0));
  x.fill(lu.permute_rows(b));
  if (checked) {
    x.fill(pseudo_random_probe(b.rows * kProbes), b.columns);
  }
  lu.substitute(x);
  if (checked) {
    const double probed =
        sum_of_moduli(view(x.working_values(), b.rows * b.columns, {{b.rows * kProbes, 1}}));
    const bool cleared = lu.norm() * probed * tolerance < kProbeMargin;
    solution.reciprocal_condition = cleared ? 1 : lu.reciprocal_condition();
  }
  solution.x = x.result(b.columns);
  return solution;
}

Dense solve_triangular(const Dense& a, const Dense& b, Length order, bool upper, bool transposed) {
  if (tape::is_recorded(a.values, b.values)) {
    return tape::record_solve_triangular(block_of(a, 0, 0, order, order),
                                         block_of(b, 0, 0, order, b.columns), upper, transposed);
  }
  const WorkMatrix x(promote(a.values->type, b.values->type), order, b.columns);
  if (b.columns > 0) {
    x.fill(block_of(b, 0, 0, order, b.columns).values);
    const DType type = x.block().type;
    const bool in_place = a.values->is_stored() && a.values->type == type;
    const NodePtr corner =
        in_place ? a.values : convert(block_of(a, 0, 0, order, order).values, type);
    const Triangle triangle{force(corner), in_place ? a.rows : order, upper, false, transposed};
    run_algebra(x, [&](AlgebraBackend& algebra) { algebra.solve_triangular(triangle, x.block()); });
  }
  return x.result();
}

Determinant determinant(const Dense& a, bool logarithm) {
  const LuFactors lu(a, a.values->type, false);
  if (!lu.is_finite()) {
    return {scalar::not_a_number(), 1};
  }
  if (lu.zero_pivot() != 0) {
    return {logarithm ? -scalar::infinity() : 0, 1};
  }
  const NodePtr pivots = diagonal_of(lu.contents());
  const NodePtr negative = operate(Op::less, pivots, constant(pivots->type, 0, a.rows));
  const Length flips = static_cast<Length>(sum_of_moduli(negative)) + lu.row_exchanges();
  const Scalar modulus = logarithm
                             ? reduce_all(operate(Op::log, moduli(pivots)), Reducer::Sum, false)
                             : reduce_all(moduli(pivots), Reducer::Product, false);
  return {modulus.as<double>(), flips % 2 == 0 ? 1 : -1};
}

double reciprocal_condition(const Dense& a, bool infinity_norm, bool triangular, bool upper) {
  if (!triangular) {
    const LuFactors lu(a, a.values->type, infinity_norm);
    if (!lu.is_finite()) {
      return scalar::not_a_number();
    }
    return lu.zero_pivot() == 0 ? lu.reciprocal_condition() : 0;
  }
  const WorkMatrix copy(a);
  const double norm = one_or_infinity_norm({copy.working_values(), a.rows, a.rows}, infinity_norm);
  if (!std::isfinite(norm)) {
    return scalar::not_a_number();
  }
  if (reduce_all(moduli(diagonal_of(a)), Reducer::Minimum, false).as<double>() == 0) {
    return 0;
  }
  const Triangle triangle{copy.data(), a.rows, upper, false, false};
  return 1 / inverse_norm_estimate({triangle}, copy.block(), infinity_norm) / norm;
}

}  // namespace cuarray

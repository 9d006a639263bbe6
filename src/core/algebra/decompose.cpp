#include "core/algebra/decompose.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// The polar method's errors are relative to the largest singular value. Where the smallest is
// below this share of it, often because columns differ in scale, bidiagonalisation does better.
double min_polar_rcond(DType type) { return is_single(type) ? 1e-5 : 1e-8; }

// Up to here bidiagonalisation takes too little time for another method to be worth trying.
constexpr Length kMaxColumnsWithoutPolar = 16;

void require_convergence(int status, const char* sought) {
  if (status != 0) {
    throw Error(Fault::numerical, std::string("the ") + sought + " did not converge (error code " +
                                      std::to_string(status) + ")");
  }
}

// cuSOLVER can report success after its numbers or its 32-bit offsets have overflowed.
void require_no_breakdown(bool sound, const char* sought) {
  if (!sound) {
    throw Error(Fault::numerical, std::string("the library's routine for the ") + sought +
                                      " broke down on this matrix");
  }
}

void require_finite(const WorkMatrix& found, const char* sought) {
  require_no_breakdown(std::isfinite(sum_of_moduli(found.working_values())), sought);
}

double sum_of_squares(const NodePtr& x) {
  const NodePtr sizes = moduli(x);
  return reduce_all(operate(Op::multiply, sizes, sizes), Reducer::Sum, false).as<double>();
}

// A matrix and its singular values have the same sum of squares.
bool matches_frobenius_norm(const NodePtr& singular_values, double squares) {
  const double tolerance = is_single(singular_values->type) ? 1e-2 : 1e-8;
  return std::abs(sum_of_squares(singular_values) - squares) <= tolerance * squares;
}

Dense reversed_columns(const Dense& a) {
  return {view(a.values, (a.columns - 1) * a.rows, {{a.rows, 1}, {a.columns, -a.rows}}), a.rows,
          a.columns};
}

Dense adjoint_of(const Dense& a) {
  const NodePtr turned = transposed(a).values;
  return {is_complex(turned->type) ? operate(Op::conjugate, turned) : turned, a.columns, a.rows};
}

bool is_well_conditioned(const NodePtr& descending) {
  return element_at(descending, descending->length - 1).as<double>() >
         min_polar_rcond(descending->type) * element_at(descending, 0).as<double>();
}

}  // namespace

Cholesky cholesky(const Dense& a) {
  if (tape::is_recorded(a.values)) {
    return tape::record_cholesky(a);
  }
  const WorkMatrix factor(a.values->type, a.rows, a.rows);
  const bool readable = a.values->is_stored() && a.values->type == factor.block().type;
  if (!readable) {
    factor.fill(a.values);
  }
  const void* source = readable ? a.values->storage->data() : factor.data();
  int failed_minor = 0;
  run_algebra(factor, [&](AlgebraBackend& algebra) {
    failed_minor = algebra.factor_cholesky(source, factor.block());
  });
  // Whatever is not finite ends on the diagonal.
  const NodePtr diagonal = diagonal_of({factor.working_values(), a.rows, a.rows});
  return {factor.result(), failed_minor, std::isfinite(sum_of_moduli(diagonal))};
}

Householder householder_qr(const Dense& a) {
  const WorkMatrix factors(a);
  const WorkMatrix scales(a.values->type, std::min(a.rows, a.columns), 1);
  run_algebra(factors,
              [&](AlgebraBackend& algebra) { algebra.factor_qr(factors.block(), scales.data()); });
  return {factors.result(), scales.result().values};
}

Eigensystem hermitian_eigen(const Dense& a, bool with_vectors) {
  if (tape::is_recorded(a.values)) {
    return tape::record_eigen(a, with_vectors);
  }
  const WorkMatrix vectors(a);
  const WorkMatrix values(real_type(a.values->type), 1, a.rows);
  run_algebra(vectors, [&](AlgebraBackend& algebra) {
    require_convergence(algebra.hermitian_eigen(vectors.block(), values.data(), with_vectors),
                        "eigenvalues");
  });
  require_finite(values, "eigenvalues");
  if (with_vectors) {
    require_finite(vectors, "eigenvectors");
  }
  return {reversed_columns(values.result()).values,
          with_vectors ? reversed_columns(vectors.result()) : Dense{}};
}

Eigensystem general_eigen(const Dense& a, bool with_vectors) {
  const DType type = a.values->type;
  const WorkMatrix copy(a);
  const WorkMatrix values(type, a.rows, is_complex(type) ? 1 : 2);
  const WorkMatrix vectors(type, a.rows, with_vectors ? a.rows : 0);
  run_algebra(copy, [&](AlgebraBackend& algebra) {
    require_convergence(
        algebra.general_eigen(copy.block(), values.data(), with_vectors ? vectors.data() : nullptr),
        "eigenvalues");
  });
  require_finite(values, "eigenvalues");
  if (with_vectors) {
    require_finite(vectors, "eigenvectors");
  }
  return {values.result().values, with_vectors ? vectors.result() : Dense{}};
}

SvdResult singular_value_decomposition(const Dense& a, bool with_vectors, bool complete) {
  if (tape::is_recorded(a.values) && !complete) {
    return tape::record_svd(a, with_vectors);
  }
  const DType type = a.values->type;
  const WorkMatrix copy(a);
  const WorkMatrix values(real_type(type), a.columns, 1);
  const WorkMatrix left(type, with_vectors ? a.rows : 0, complete ? a.rows : a.columns);
  const WorkMatrix right(type, with_vectors ? a.columns : 0, a.columns);
  const SvdOutputs parts{values.data(), with_vectors ? left.data() : nullptr,
                         with_vectors ? right.data() : nullptr, complete};
  const double squares = sum_of_squares(copy.working_values());
  // The polar iteration divides by the matrix's norm.
  bool polar =
      backend().algebra().has_polar_svd() && a.columns > kMaxColumnsWithoutPolar && squares > 0;
  if (polar) {
    run_algebra(copy,
                [&](AlgebraBackend& algebra) { polar = algebra.polar_svd(copy.block(), parts); });
    polar = polar && matches_frobenius_norm(values.working_values(), squares) &&
            is_well_conditioned(values.working_values());
    if (!polar) {
      copy.fill(a.values);
    }
  }
  if (!polar) {
    run_algebra(copy, [&](AlgebraBackend& algebra) {
      require_convergence(algebra.bidiagonal_svd(copy.block(), parts), "singular values");
    });
    require_no_breakdown(matches_frobenius_norm(values.working_values(), squares),
                         "singular values");
  }
  if (!with_vectors) {
    return {values.result().values, {}, {}};
  }
  return {values.result().values, left.result(),
          polar ? right.result() : adjoint_of(right.result())};
}

}  // namespace cuarray

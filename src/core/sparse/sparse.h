// Products, searches and triangular systems of sparse matrices. R composes the rest from these.
#pragma once

#include <optional>

#include "core/sparse/backend.h"

namespace cuarray {

// A matrix that is computed and ready for passes, with its values in one floating-point type.
class PreparedCsr {
 public:
  PreparedCsr(SparseMatrix matrix, DType type);
  [[nodiscard]] const CsrMatrix& compressed() const { return compressed_; }
  [[nodiscard]] const sparse::Csr& csr() const { return compressed_.csr; }

 private:
  SparseMatrix matrix_;
  std::optional<Storage> segments_;
  CsrMatrix compressed_{};
};

// Runs a pass over `job.count` elements, and counts it as a kernel.
void run_pass(SparsePass pass, DType type, const sparse::Job& job);

// `in` has `vectors` columns. It and the result are stored by rows.
NodePtr sparse_times_dense(const SparseMatrix& a, const NodePtr& in, Length vectors);
// Neither is wide or empty, and the result must not be wide. It has no values if the back end
// declines.
SparseMatrix sparse_times_sparse(const SparseMatrix& a, const SparseMatrix& b);

// The 0-based row of each entry. These two read no values.
NodePtr entry_rows(const NodePtr& starts, Length entries);
// How many entries come before each of some 0-based places.
NodePtr entries_before(const SparseMatrix& a, const NodePtr& rows, const NodePtr& columns);

// These take a square matrix that stores all its diagonal.
// The values of both factors of ILU(0). The lower one's unit diagonal is left out.
NodePtr incomplete_lu(const SparseMatrix& a);
NodePtr sparse_triangular_solve(const SparseMatrix& a, bool upper, const NodePtr& sides);
std::unique_ptr<TriangularSolver> triangular_solver(const SparseTriangle& a, Length sides);

}  // namespace cuarray

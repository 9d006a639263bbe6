// Sparse matrices, as a back end works on them. No size is zero.
#pragma once

#include <cstdint>
#include <memory>

#include "core/graph/node.h"
#include "sparse/passes.h"

namespace cuarray {

#define CUARRAY_ROW(name) name,
enum class SparsePass : std::uint8_t { CUARRAY_SPARSE_PASSES(CUARRAY_ROW) };
#undef CUARRAY_ROW

// Compressed rows, as sparse::Csr describes them.
struct SparseMatrix {
  NodePtr starts;
  NodePtr columns;
  NodePtr values;
  Length width = 0;
  // The entries in the longest row.
  Length longest = 0;

  [[nodiscard]] Length rows() const { return starts->length - 1; }
};

// The same in memory.
struct CsrMatrix {
  DType type;
  sparse::Csr csr;
  Length width;
};

// One triangle of a square matrix. Entries outside it are ignored.
struct SparseTriangle {
  CsrMatrix matrix;
  bool upper;
  bool unit_diagonal;
};

// A triangle that is ready for systems with a fixed number of right sides.
class TriangularSolver {
 public:
  virtual ~TriangularSolver() = default;
  // Both are stored by columns, and do not overlap.
  virtual void solve(const void* sides, void* out) = 0;
};

// Only passes take a matrix that is wide.
class SparseBackend {
 public:
  virtual ~SparseBackend() = default;

  virtual void run(SparsePass pass, DType type, const sparse::Job& job) = 0;
  // Does the work of the pass MultiplyMany, if the back end has a better way.
  virtual bool multiply_many(const CsrMatrix& /*a*/, const void* /*in*/, Length /*vectors*/,
                             void* /*out*/) {
    return false;
  }
  // The result is not wide either. Its `longest` is left out. It has no values if the sizes do not
  // suit the back end's method.
  virtual SparseMatrix multiply(const CsrMatrix& a, const CsrMatrix& b) = 0;
  // The triangle's memory must outlive the result.
  virtual std::unique_ptr<TriangularSolver> triangular_solver(const SparseTriangle& a,
                                                              Length sides) = 0;
};

}  // namespace cuarray

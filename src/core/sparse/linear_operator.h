// What an iterative solver multiplies by: its matrix, and its preconditioner.
#pragma once

#include <functional>
#include <memory>

#include "core/algebra/product.h"
#include "core/sparse/sparse.h"

namespace cuarray {

class LinearOperator {
 public:
  virtual ~LinearOperator() = default;
  // Passes fuse the product of a sparse matrix with their own work, and then never call apply().
  [[nodiscard]] virtual const sparse::Csr* fusable() const { return nullptr; }
  // Whether it runs the user's code, which must not see what follows a solver's last iteration.
  [[nodiscard]] virtual bool calls_back() const { return false; }
  // The vectors do not overlap.
  virtual void apply(const void* in, void* out) = 0;
};

using OperatorPtr = std::unique_ptr<LinearOperator>;
using VectorFunction = std::function<NodePtr(const NodePtr&)>;

// All of these take and give vectors of `type`.
OperatorPtr sparse_operator(const SparseMatrix& a, DType type);
OperatorPtr dense_operator(ProductOperand a, DType type);
// The function gives `rows` values for `columns`.
OperatorPtr function_operator(VectorFunction function, Length rows, Length columns, DType type);
// Solves with the two factors that incomplete_lu() gives.
OperatorPtr incomplete_lu_operator(const SparseMatrix& factors, DType type);

}  // namespace cuarray

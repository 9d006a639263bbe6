// What an iterative solver multiplies by: its matrix, and its preconditioner.
#pragma once

#include <functional>
#include <memory>

#include "core/algebra/product.h"
#include "core/sparse/sparse.h"

namespace cuarray {

class LinearMap {
 public:
  virtual ~LinearMap() = default;
  // Passes fuse the product of a sparse matrix with their own work, and then never call apply().
  [[nodiscard]] virtual const sparse::Csr* fusable() const { return nullptr; }
  // Whether it runs the user's code, which must not see what follows a solver's last iteration.
  [[nodiscard]] virtual bool calls_back() const { return false; }
  // The vectors do not overlap.
  virtual void apply(const void* in, void* out) = 0;
};

using MapPtr = std::unique_ptr<LinearMap>;
using VectorFunction = std::function<NodePtr(const NodePtr&)>;

// All of these take and give vectors of `type`.
MapPtr sparse_map(const SparseMatrix& a, DType type);
MapPtr dense_map(Factor a, DType type);
// The function gives `rows` values for `columns`.
MapPtr function_map(VectorFunction function, Length rows, Length columns, DType type);
// Solves with the two factors that incomplete_factors() gives.
MapPtr factored_map(const SparseMatrix& factors, DType type);

}  // namespace cuarray

// Nodes as matrices, and the copies of them that factorisations overwrite.
#pragma once

#include "core/algebra/backend.h"
#include "core/graph/node.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {

struct Dense {
  NodePtr values;
  Length rows;
  Length columns;
};

// Memory for a matrix in the back end's working type, which ends as a node of the type asked for.
class WorkMatrix {
 public:
  WorkMatrix(DType type, Length rows, Length columns);
  explicit WorkMatrix(const Dense& contents);

  // Computes `values` into the matrix, from the top of a column onwards.
  void fill(const NodePtr& values, Length first_column = 0) const;

  [[nodiscard]] const MatrixRef& block() const { return block_; }
  [[nodiscard]] void* data() const { return block_.data; }
  // All elements, in the working type. Nothing may write to them afterwards.
  [[nodiscard]] NodePtr working_values() const;
  // The first columns, in the type asked for.
  [[nodiscard]] Dense result(Length columns) const;
  [[nodiscard]] Dense result() const { return result(block_.columns); }

 private:
  DType type_;
  MatrixRef block_;
  StoragePtr storage_;
};

// Runs one of the back end's routines, and counts it as a kernel that writes `target`.
template <class Work>
void run_algebra(const WorkMatrix& target, Work work) {
  const MatrixRef& block = target.block();
  record_event(Event::kernel, block.rows * block.columns * element_bytes(block.type),
               [&] { work(backend().algebra()); });
}

Dense block_of(const Dense& a, Length top, Length left, Length rows, Length columns);
Dense transposed(const Dense& a);
NodePtr diagonal_of(const Dense& a);
// Each element's modulus, as a double.
NodePtr moduli(const NodePtr& x);
double sum_of_moduli(const NodePtr& x);
// The largest sum of moduli in a column, or in a row.
double one_or_infinity_norm(const Dense& a, bool of_rows);

}  // namespace cuarray

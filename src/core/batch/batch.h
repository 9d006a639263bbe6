// Runs one operation on every matrix of a batch.
#pragma once

#include <array>
#include <vector>

#include "core/batch/backend.h"
#include "core/graph/node.h"

namespace cuarray {

// A size that may differ from matrix to matrix.
struct BatchSizes {
  NodePtr listed;
  int least = 0;
  int most = 0;
};

// Matrices within a node. An operand that is not used has no values, and nor has a result that is
// yet to be allocated, with `length` elements.
struct BatchOperand {
  bool used = false;
  NodePtr values;
  Length length = 0;
  Length first = 0;
  Length stride = 0;
  NodePtr offsets;
  BatchSizes rows;
  BatchSizes columns;
  BatchSizes leading;
};

// `job` has the count and the options. Results that have values are written in place, and set the
// type. It gives each slice's status, or nothing if all are well.
std::vector<batch::Status> run_batch(BatchOp op, batch::Job job,
                                     std::array<BatchOperand, 3> operands,
                                     std::array<BatchOperand, 3>& results);

// Shows every task to `observer` before it runs. Null ends that.
void set_batch_observer(void (*observer)(const BatchTask& task));

}  // namespace cuarray

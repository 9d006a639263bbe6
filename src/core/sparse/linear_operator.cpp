#include "core/sparse/linear_operator.h"

#include <utility>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

class SparseOperator final : public LinearOperator {
 public:
  SparseOperator(const SparseMatrix& a, DType type) : matrix_(a, type) {}
  [[nodiscard]] const sparse::Csr* fusable() const override { return &matrix_.csr(); }
  void apply(const void* in, void* out) override {
    sparse::Job job{};
    job.count = matrix_.csr().rows;
    job.a = matrix_.csr();
    job.in = in;
    job.vectors[0] = out;
    run_pass(SparsePass::Multiply, matrix_.compressed().type, job);
  }

 private:
  PreparedCsr matrix_;
};

class DenseOperator final : public LinearOperator {
 public:
  DenseOperator(ProductOperand a, DType type) : a_(std::move(a)) {
    a_.values = convert(a_.values, type);
  }
  void apply(const void* in, void* out) override {
    const Length rows = a_.transposed ? a_.columns : a_.rows;
    const Length depth = a_.transposed ? a_.rows : a_.columns;
    const DType type = a_.values->type;
    const MatrixProduct product{
        type, {force(a_.values), a_.rows, a_.transposed}, {in, depth, false}, rows, depth, 1, false,
        out};
    launch(product);
  }

 private:
  ProductOperand a_;
};

class FunctionOperator final : public LinearOperator {
 public:
  FunctionOperator(VectorFunction function, Length rows, Length columns, DType type)
      : function_(std::move(function)), rows_(rows), columns_(columns), type_(type) {}
  [[nodiscard]] bool calls_back() const override { return true; }
  void apply(const void* in, void* out) override {
    // The function may keep its argument, so it gets a copy.
    StoragePtr copy = allocate(type_, columns_);
    sparse::Job job{};
    job.count = columns_;
    job.in = in;
    job.vectors[0] = copy->data();
    run_pass(SparsePass::Multiply, type_, job);
    const NodePtr result = function_(stored(type_, columns_, std::move(copy)));
    if (result->length != rows_) {
      throw Error(Fault::shape, "a solver's function gave a vector of the wrong length");
    }
    store(convert(result, type_), out);
  }

 private:
  VectorFunction function_;
  Length rows_;
  Length columns_;
  DType type_;
};

class IncompleteLuOperator final : public LinearOperator {
 public:
  IncompleteLuOperator(const SparseMatrix& factors, DType type)
      : factors_(factors, type),
        halfway_(factors.rows() * element_bytes(type)),
        lower_(triangular_solver({factors_.compressed(), false, true}, 1)),
        upper_(triangular_solver({factors_.compressed(), true, false}, 1)) {}
  void apply(const void* in, void* out) override {
    record_event(Event::kernel, halfway_.bytes(), [&] {
      lower_->solve(in, halfway_.data());
      upper_->solve(halfway_.data(), out);
    });
  }

 private:
  PreparedCsr factors_;
  Storage halfway_;
  std::unique_ptr<TriangularSolver> lower_;
  std::unique_ptr<TriangularSolver> upper_;
};

}  // namespace

OperatorPtr sparse_operator(const SparseMatrix& a, DType type) {
  return std::make_unique<SparseOperator>(a, type);
}

OperatorPtr dense_operator(ProductOperand a, DType type) {
  return std::make_unique<DenseOperator>(std::move(a), type);
}

OperatorPtr function_operator(VectorFunction function, Length rows, Length columns, DType type) {
  return std::make_unique<FunctionOperator>(std::move(function), rows, columns, type);
}

OperatorPtr incomplete_lu_operator(const SparseMatrix& factors, DType type) {
  return std::make_unique<IncompleteLuOperator>(factors, type);
}

}  // namespace cuarray

// The engine's constructors, for recorded operands. Each adds a step with its rules.
#pragma once

#include <string_view>

#include "core/algebra/decompose.h"
#include "core/algebra/product.h"
#include "core/algebra/solve.h"
#include "core/graph/indexing.h"
#include "core/ordering/ordering.h"
#include "core/sparse/backend.h"
#include "core/tape/tape.h"

namespace cuarray::tape {

NodePtr record_convert(const NodePtr& x, DType type);
NodePtr record_operate(Op op, const NodePtr& a, const NodePtr& b);
NodePtr record_select(const NodePtr& test, const NodePtr& yes, const NodePtr& no);

NodePtr record_distribution(std::string_view name, const Nodes& operands, int flags);
NodePtr record_draw(std::string_view name, const NodePtr& a, const NodePtr& b, std::uint64_t key,
                    NodePtr positions);

NodePtr record_view(const NodePtr& x, Length offset, const std::vector<Axis>& axes, Length length);
NodePtr record_gather(const NodePtr& x, const NodePtr& positions);
NodePtr record_overlay(const NodePtr& x, const NodePtr& block, const std::vector<Span>& spans);
NodePtr record_assign(const NodePtr& x, const Selection& selection, const NodePtr& values);
NodePtr record_stack(const Nodes& pieces, Length columns);

NodePtr record_reduce(const NodePtr& x, const Reduction& reduction);
NodePtr record_scan(const NodePtr& x, Scan kind, Length period);
NodePtr record_group_sums(const NodePtr& x, const Groups& groups, bool skip_missing);
// `length` sums, each of the values whose position is its own. It is the adjoint of a gather.
NodePtr sum_at(const NodePtr& values, const NodePtr& positions, Length length);

NodePtr record_nonzero(const NodePtr& mask);
NodePtr record_order(const NodePtr& x, SortRule order, const NodePtr& ties);
NodePtr record_sorted(const NodePtr& x);
NodePtr record_search(const NodePtr& x, const NodePtr& table, bool count_equal);
NodePtr record_bin_counts(const NodePtr& x, Length bins);

// Notes that `picked` is x's rows at some positions, if it is.
void note_resample(const NodePtr& picked, const NodePtr& x, const Selection& selection);
// The same for a view of such rows.
void note_resample_view(const NodePtr& seen, const NodePtr& x, const std::vector<Axis>& axes);
// Null unless the product sums over the rows of two resamples at the same positions.
NodePtr record_resampled_product(const ProductOperand& left, const ProductOperand& right);

NodePtr record_multiply(const ProductOperand& left, const ProductOperand& right);
// Both matrices are constant, and each is the other's transpose.
NodePtr record_sparse_product(const SparseMatrix& a, const SparseMatrix& transposed,
                              const NodePtr& in, Length vectors);

Solution record_solve(const Dense& a, const Dense& b, double tolerance);
Dense record_solve_triangular(const Dense& a, const Dense& b, bool upper, bool transposed);
Cholesky record_cholesky(const Dense& a);
// The modulus that was `found`, as a node.
NodePtr record_determinant(const Dense& a, bool logarithm, Determinant found);

Eigensystem record_eigen(const Dense& a, bool with_vectors);
SvdResult record_svd(const Dense& a, bool with_vectors);

}  // namespace cuarray::tape

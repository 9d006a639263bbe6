#include "core/sparse/sparse.h"

#include <algorithm>
#include <utility>

#include "core/algebra/dense.h"
#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "engine/grids.h"

namespace cuarray {
namespace {

// A row is cut into segments if one warp would take much longer over it than the card over the
// rest.
constexpr Length kShortestCutRow = Length{4} * sparse::kSegment;
constexpr Length kWarpsAtWork = 8192;
constexpr Length kLongestFloatRow = 1024;
// The right sides of one substitution must fit the second dimension of a GPU's grid.
constexpr Length kMaxSides = 32768;

sparse::Csr structure_of(const NodePtr& starts, const NodePtr& columns, Length entries) {
  sparse::Csr csr{};
  csr.starts = force(starts);
  csr.columns = columns ? static_cast<const int*>(force(columns)) : nullptr;
  csr.rows = starts->length - 1;
  csr.entries = entries;
  csr.wide = starts->type == DType::float64;
  csr.lanes = 1;
  while (csr.lanes < grid::kWarpThreads &&
         csr.rows * csr.lanes * sparse::kEntriesAtOnce < entries) {
    csr.lanes *= 2;
  }
  return csr;
}

// A new array that a pass fills as its vector 0.
NodePtr filled_by(SparsePass pass, DType type, DType result, sparse::Job job) {
  StoragePtr out = allocate(result, job.count);
  job.vectors[0] = out->data();
  run_pass(pass, type, job);
  return stored(result, job.count, std::move(out));
}

DType common_type(const NodePtr& a, const NodePtr& b) {
  return floating_type(promote(a->type, b->type));
}

// Rounding builds up along a row, so floats in long ones are worked on as doubles.
DType working_type(DType type, const SparseMatrix& a) {
  return a.longest <= kLongestFloatRow ? type : double_precision(type);
}

void require_32_bit_offsets(const CsrMatrix& a) {
  if (a.csr.wide) {
    throw Error(Fault::memory,
                "a sparse matrix to be factored, solved or multiplied by another may have at most "
                "2^31 - 1 entries");
  }
}

}  // namespace

PreparedCsr::PreparedCsr(SparseMatrix matrix, DType type) : matrix_(std::move(matrix)) {
  matrix_.values = convert(matrix_.values, type);
  const Length entries = matrix_.columns->length;
  compressed_ = {type, structure_of(matrix_.starts, matrix_.columns, entries), matrix_.width};
  compressed_.csr.values = force(matrix_.values);
  if (matrix_.longest > std::max(kShortestCutRow, entries / kWarpsAtWork)) {
    compressed_.csr.segments =
        segments_.emplace(entries / sparse::kSegment * element_bytes(type)).data();
  }
}

void run_pass(SparsePass pass, DType type, const sparse::Job& job) {
  if (job.count > 0) {
    record_event(Event::kernel, job.count * element_bytes(type),
                 [&] { backend().sparse_algebra().run(pass, type, job); });
  }
}

NodePtr sparse_times_dense(const SparseMatrix& a, const NodePtr& in, Length vectors) {
  const DType result = common_type(a.values, in);
  // A pass over one vector adds up a row in parts.
  const DType type = vectors == 1 ? result : working_type(result, a);
  sparse::Job job{};
  job.count = checked_length(static_cast<double>(a.rows()) * static_cast<double>(vectors));
  if (job.count == 0 || a.columns->length == 0) {
    return constant(result, 0, job.count);
  }
  const NodePtr dense = convert(in, type);
  const PreparedCsr ready(a, type);
  job.a = ready.csr();
  job.in = force(dense);
  job.size = vectors;
  if (vectors == 1) {
    return filled_by(SparsePass::Multiply, type, type, job);
  }
  StoragePtr out = allocate(type, job.count);
  job.vectors[0] = out->data();
  record_event(Event::kernel, out->bytes(), [&] {
    SparseBackend& device = backend().sparse_algebra();
    if (job.a.wide || !device.multiply_many(ready.compressed(), job.in, vectors, out->data())) {
      device.run(SparsePass::MultiplyMany, type, job);
    }
  });
  return convert(stored(type, job.count, std::move(out)), result);
}

SparseMatrix sparse_times_sparse(const SparseMatrix& a, const SparseMatrix& b) {
  const DType wanted = common_type(a.values, b.values);
  const DType type = working_type(wanted, a);
  const PreparedCsr left(a, type);
  const PreparedCsr right(b, type);
  require_32_bit_offsets(left.compressed());
  require_32_bit_offsets(right.compressed());
  SparseMatrix result;
  record_event(Event::kernel, a.values->bytes(), [&] {
    result = backend().sparse_algebra().multiply(left.compressed(), right.compressed());
  });
  if (result.values) {
    result.values = convert(result.values, wanted);
  }
  return result;
}

NodePtr entry_rows(const NodePtr& starts, Length entries) {
  sparse::Job job{};
  job.count = entries;
  job.a = structure_of(starts, nullptr, entries);
  return filled_by(SparsePass::ListRows, DType::float64, DType::integer, job);
}

NodePtr entries_before(const SparseMatrix& a, const NodePtr& rows, const NodePtr& columns) {
  require_same_length(rows, columns);
  const NodePtr whole_rows = convert(rows, DType::integer);
  const NodePtr whole_columns = convert(columns, DType::integer);
  sparse::Job job{};
  job.count = rows->length;
  job.a = structure_of(a.starts, a.columns, a.columns->length);
  job.vectors[1] = force(whole_rows);
  job.vectors[2] = force(whole_columns);
  return filled_by(SparsePass::CountBefore, DType::float64, a.starts->type, job);
}

NodePtr incomplete_lu(const SparseMatrix& a) {
  const DType type = floating_type(a.values->type);
  const NodePtr done = constant(DType::integer, 0, a.rows() + 1);
  StoragePtr factors = allocate(type, a.values->length);
  store(convert(a.values, type), factors->data());
  sparse::Job job{};
  job.count = a.rows();
  job.a = structure_of(a.starts, a.columns, a.columns->length);
  job.a.values = factors->data();
  job.vectors[0] = force(done);
  run_pass(SparsePass::IncompleteLu, type, job);
  return stored(type, a.values->length, std::move(factors));
}

std::unique_ptr<TriangularSolver> triangular_solver(const SparseTriangle& a, Length sides) {
  require_32_bit_offsets(a.matrix);
  return backend().sparse_algebra().triangular_solver(a, sides);
}

NodePtr sparse_triangular_solve(const SparseMatrix& a, bool upper, const NodePtr& sides) {
  const DType result = common_type(a.values, sides);
  const DType type = working_type(result, a);
  if (sides->length == 0) {
    return constant(result, 0, 0);
  }
  const NodePtr right = convert(sides, type);
  const void* in = force(right);
  const PreparedCsr ready(a, type);
  StoragePtr out = allocate(type, sides->length);
  const Length count = sides->length / a.rows();
  for (Length first = 0; first < count; first += kMaxSides) {
    const std::size_t skipped = first * a.rows() * element_bytes(type);
    const auto solver =
        triangular_solver({ready.compressed(), upper, false}, std::min(kMaxSides, count - first));
    record_event(Event::kernel, out->bytes(), [&] {
      solver->solve(static_cast<const char*>(in) + skipped,
                    static_cast<char*>(out->data()) + skipped);
    });
  }
  return convert(stored(type, sides->length, std::move(out)), result);
}

}  // namespace cuarray

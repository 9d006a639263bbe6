// Routines for batches of matrices. R/batch-tables.R describes the lists that they take.
#include "core/batch/batch.h"

#include <algorithm>
#include <string>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "r/altrep.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

constexpr int kLargestQuickOrder = 32;

// Places in a table's list.
enum Place : std::uint8_t { kValues, kLength, kOffset, kStride, kRows, kColumns, kLeading, kRange };

bool is_listed(SEXP field) { return Rf_isObject(field) != FALSE; }

BatchSizes sizes_of(SEXP field, const double* range) {
  if (is_listed(field)) {
    return {operand(field), static_cast<int>(range[0]), static_cast<int>(range[1])};
  }
  const int size = Rf_asInteger(field);
  return {nullptr, size, size};
}

BatchOperand slices_of(SEXP table) {
  if (table == R_NilValue) {
    return {};
  }
  const auto at = [table](Place place) { return VECTOR_ELT(table, place); };
  const auto number = [&](Place place) { return static_cast<Length>(Rf_asReal(at(place))); };
  const double* range = REAL_RO(at(kRange));
  return {true,
          at(kValues) == R_NilValue ? nullptr : operand(at(kValues)),
          checked_length(Rf_asReal(at(kLength))),
          is_listed(at(kOffset)) ? 0 : number(kOffset),
          number(kStride),
          is_listed(at(kOffset)) ? operand(at(kOffset)) : nullptr,
          sizes_of(at(kRows), range),
          sizes_of(at(kColumns), range + 2),
          sizes_of(at(kLeading), range)};
}

BatchOperand packed_slices(int rows, int columns, Length count, NodePtr values) {
  const BatchSizes down{nullptr, rows, rows};
  const Length size = Length{rows} * columns;
  const Length length = checked_length(static_cast<double>(size) * static_cast<double>(count));
  return {true, std::move(values),           length, 0, size, nullptr,
          down, {nullptr, columns, columns}, down};
}

std::array<BatchOperand, 3> all_slices(SEXP tables) {
  std::array<BatchOperand, 3> slices;
  for (R_xlen_t k = 0; k < XLENGTH(tables); ++k) {
    slices.at(k) = slices_of(VECTOR_ELT(tables, k));
  }
  return slices;
}

batch::Job job_of(Length count, const std::vector<double>& options) {
  batch::Job job{};
  job.count = count;
  job.a_form = static_cast<int>(options.at(0));
  job.b_form = static_cast<int>(options.at(1));
  job.alpha_re = options.at(2);
  job.alpha_im = options.at(3);
  job.beta_re = options.at(4);
  job.beta_im = options.at(5);
  job.tolerance = options.at(6);
  job.below = static_cast<int>(options.at(7));
  job.above = static_cast<int>(options.at(8));
  return job;
}

// Gives the values of the three results, and then the statuses unless all are well.
SEXP batch_run(const std::string& name, Length count, SEXP operands, SEXP results,
               const std::vector<double>& options) {
  std::array<BatchOperand, 3> out = all_slices(results);
  const bool in_place = out[0].values != nullptr;
  const std::vector<batch::Status> statuses =
      run_batch(batch_op_named(name), job_of(count, options), all_slices(operands), out);
  const Rcpp::Shield<SEXP> list(with_r([] { return Rf_allocVector(VECSXP, 4); }));
  for (int k = 0; k < 3 && !in_place; ++k) {
    if (out.at(k).used) {
      SET_VECTOR_ELT(list, k, new_array(out.at(k).values, R_NilValue));
    }
  }
  if (!statuses.empty()) {
    SET_VECTOR_ELT(list, 3, with_r([count] { return Rf_allocVector(INTSXP, count); }));
    std::transform(statuses.begin(), statuses.end(), INTEGER(VECTOR_ELT(list, 3)),
                   [](batch::Status status) { return static_cast<int>(status); });
  }
  return list;
}
CUARRAY_EXPORT(batch_run);

// The slices of a three-dimensional array with no other attribute to carry over, or none.
BatchOperand plain_slices(SEXP x, Length& count) {
  SEXP dim = is_operand(x) ? Rf_getAttrib(x, R_DimSymbol) : R_NilValue;
  if (Rf_length(dim) != 3 || find_own_vector(x) == nullptr ||
      Rf_getAttrib(x, R_DimNamesSymbol) != R_NilValue) {
    return {};
  }
  count = INTEGER_ELT(dim, 2);
  return packed_slices(INTEGER_ELT(dim, 0), INTEGER_ELT(dim, 1), count, operand(x));
}

SEXP array_with_dim(const NodePtr& values, std::initializer_list<int> extents) {
  return new_array_with(values, [&](SEXP result) { set_dim(result, extents); });
}

// Products, solves, Cholesky factors and eigenvalues of small matrices take less time than the R
// code that serves every case. This gives NULL for all but the plainest, and if a slice fails. `b`
// may be NULL.
SEXP quick_batch(const std::string& name, SEXP a, SEXP b) {
  const BatchOp op = batch_op_named(name);
  Length count = 0;
  const BatchOperand left = plain_slices(a, count);
  Length right_count = count;
  const BatchOperand right = b == R_NilValue ? left : plain_slices(b, right_count);
  const int rows = left.rows.most;
  const bool conforms = left.columns.most == right.rows.most && count == right_count &&
                        (op == BatchOp::Product ? b != R_NilValue : rows == left.columns.most);
  if (!left.used || !right.used || !conforms || rows > kLargestQuickOrder) {
    return R_NilValue;
  }
  std::array<BatchOperand, 3> out{packed_slices(rows, right.columns.most, count, nullptr)};
  if (op == BatchOp::Eigen) {
    out = {packed_slices(rows, 1, count, nullptr), out[0]};
  }
  batch::Job job{};
  job.count = count;
  job.alpha_re = 1;
  if (!run_batch(op, job, {left, b == R_NilValue ? BatchOperand{} : right}, out).empty()) {
    return R_NilValue;
  }
  const auto slices = static_cast<int>(count);
  if (op != BatchOp::Eigen) {
    return array_with_dim(out[0].values, {rows, right.columns.most, slices});
  }
  const Rcpp::Shield<SEXP> parts(with_r([] {
    std::array<const char*, 3> names{"values", "vectors", ""};
    return Rf_mkNamed(VECSXP, names.data());
  }));
  SET_VECTOR_ELT(parts, 0, array_with_dim(out[0].values, {rows, slices}));
  SET_VECTOR_ELT(parts, 1, array_with_dim(out[1].values, {rows, rows, slices}));
  return parts;
}
CUARRAY_EXPORT(quick_batch);

// A cell's private vector, or a copy if anything else could see a write to its memory.
SEXP make_exclusive_buffer(SEXP x) {
  SEXP own = find_own_vector(x);
  if (own != nullptr && array_of(own).host() == nullptr && array_of(own).elements_read == 0 &&
      current_values(own).use_count() == 1) {
    force(current_values(own));
    return x;
  }
  return new_array(copy_of(resident(x)), R_NilValue);
}
CUARRAY_EXPORT(make_exclusive_buffer);

}  // namespace
}  // namespace cuarray::r

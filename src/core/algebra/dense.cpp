#include "core/algebra/dense.h"

#include <algorithm>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"

namespace cuarray {

WorkMatrix::WorkMatrix(DType type, Length rows, Length columns)
    : type_(floating_type(type)),
      block_{backend().algebra().working_type(type_), nullptr, rows, columns},
      storage_(allocate(block_.type,
                        checked_length(static_cast<double>(rows) * static_cast<double>(columns)))) {
  block_.data = storage_->data();
}

WorkMatrix::WorkMatrix(const Dense& contents)
    : WorkMatrix(contents.values->type, contents.rows, contents.columns) {
  fill(contents.values);
}

void WorkMatrix::fill(const NodePtr& values, Length first_column) const {
  store(convert(values, block_.type),
        static_cast<char*>(block_.data) + first_column * block_.rows * element_bytes(block_.type));
}

NodePtr WorkMatrix::working_values() const {
  return stored(block_.type, block_.rows * block_.columns, storage_);
}

Dense WorkMatrix::result(Length columns) const {
  return {convert(stored(block_.type, block_.rows * columns, storage_), type_), block_.rows,
          columns};
}

Dense block_of(const Dense& a, Length top, Length left, Length rows, Length columns) {
  return {view(a.values, top + left * a.rows, {{rows, 1}, {columns, a.rows}}), rows, columns};
}

Dense transposed(const Dense& a) {
  return {view(a.values, 0, {{a.columns, a.rows}, {a.rows, 1}}), a.columns, a.rows};
}

NodePtr diagonal_of(const Dense& a) {
  return view(a.values, 0, {{std::min(a.rows, a.columns), a.rows + 1}});
}

NodePtr moduli(const NodePtr& x) {
  return operate(Op::modulus, convert(x, double_precision(floating_type(x->type))));
}

double sum_of_moduli(const NodePtr& x) {
  return reduce_all(moduli(x), Reducer::Sum, false).as<double>();
}

double one_or_infinity_norm(const Dense& a, bool of_rows) {
  const Reduction lines = of_rows ? Reduction{Reducer::Sum, false, a.rows, a.columns, 1}
                                  : Reduction{Reducer::Sum, false, 1, a.rows, a.columns};
  return reduce_all(reduce(moduli(a.values), lines), Reducer::Maximum, false).as<double>();
}

}  // namespace cuarray

#include "core/product.h"

#include <algorithm>
#include <utility>

#include "core/evaluate.h"
#include "core/graph.h"
#include "core/runtime.h"
#include "core/statistics.h"

namespace cuarray {
namespace {

// Where BLAS finds a factor. A transpose or a block of another array needs no copy.
struct Layout {
  NodePtr source;
  Length offset;
  Length leading;
  bool transposed;
};

Layout layout_of(const Factor& factor) {
  const Node& node = *factor.values;
  if (node.kind == Kind::view && node.axes.size() <= 2) {
    const NodePtr& source = node.inputs[0];
    const Axis down = node.axes.front();
    const Axis across = node.axes.back();
    const bool usable = source->is_stored() || source->length == node.length;
    const bool same_shape =
        node.axes.size() == 2 && down.extent == factor.rows && across.extent == factor.columns;
    if (usable && node.axes.size() == 1 && down.stride == 1) {
      return {source, node.offset, factor.rows, factor.transposed};
    }
    if (usable && same_shape && down.stride == 1 && across.stride >= factor.rows) {
      return {source, node.offset, across.stride, factor.transposed};
    }
    if (usable && same_shape && across.stride == 1 && down.stride >= factor.columns) {
      return {source, node.offset, down.stride, !factor.transposed};
    }
  }
  return {factor.values, 0, factor.rows, factor.transposed};
}

MatrixOperand operand_of(const Layout& layout) {
  const auto* data = static_cast<const char*>(force(layout.source));
  return {data + layout.offset * element_bytes(layout.source->type), layout.leading,
          layout.transposed};
}

}  // namespace

NodePtr multiply(const Factor& left, const Factor& right) {
  const DType common = promote(left.values->type, right.values->type);
  const DType type = is_integral(common) ? DType::float64 : common;
  const Length rows = left.transposed ? left.columns : left.rows;
  const Length depth = left.transposed ? left.rows : left.columns;
  const Length columns = right.transposed ? right.rows : right.columns;
  const Length length = checked_length(static_cast<double>(rows) * static_cast<double>(columns));
  if (length == 0 || depth == 0) {
    return constant(type, 0, length);
  }
  Layout a = layout_of(left);
  Layout b = layout_of(right);
  const bool shared = a.source == b.source;
  const bool symmetric = shared && a.offset == b.offset && a.leading == b.leading &&
                         a.transposed != b.transposed && rows == columns;
  a.source = convert(a.source, type);
  b.source = shared ? a.source : convert(b.source, type);
  StoragePtr out = allocate(type, length);
  const MatrixProduct product{type,  operand_of(a), operand_of(b), rows,
                              depth, columns,       symmetric,     out->data()};
  record(Event::kernel, out->bytes(), [&] { backend().multiply(product); });
  return stored(type, length, std::move(out));
}

}  // namespace cuarray

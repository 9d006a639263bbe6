#include "core/algebra/product.h"

#include <algorithm>
#include <utility>

#include "core/buffers/types.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/runtime/runtime.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// Where BLAS finds a factor. A transpose or a block of another array needs no copy.
struct Layout {
  NodePtr source;
  Length offset;
  Length leading;
  bool transposed;
};

Layout layout_of(const ProductOperand& factor) {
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

// The depth of the panels in which a factor of `length` integers is widened. They are deep enough
// for BLAS to run at full speed, and hold a small share of a large factor.
Length panel_depth(Length depth, Length length) {
  constexpr Length kSmallestPanel = Length{1} << 14;
  constexpr Length kLargestPanel = Length{1} << 27;
  constexpr Length kFastDepth = 512;
  const Length across = length / depth;
  const Length share = std::min(ceil_div(depth, 16), kLargestPanel / across);
  const Length fast = std::min(kFastDepth, ceil_div(depth, 8));
  return std::min(depth, std::max({share, fast, kSmallestPanel / across}));
}

// One factor of a product that is summed over panels of its depth.
class Panels {
 public:
  // `across` is the extent that the result keeps. The depth runs down the columns, or along the
  // rows.
  Panels(Layout layout, bool narrow, Length across, bool deep_columns, Length depth)
      : layout_(std::move(layout)),
        across_(across),
        deep_columns_(deep_columns),
        room_(narrow ? allocate(layout_.source->type, across * depth) : nullptr) {}

  [[nodiscard]] MatrixOperand panel(Length first, Length depth) const {
    Layout part = layout_;
    part.offset += first * (deep_columns_ ? 1 : part.leading);
    if (!room_) {
      return operand_of(part);
    }
    // Made by hand, since view() would store so small a part of so much memory in a new place.
    const NodePtr block = std::make_shared<Node>(Kind::view, part.source->type, across_ * depth);
    const Length rows = deep_columns_ ? depth : across_;
    block->inputs[0] = part.source;
    block->offset = part.offset;
    block->axes = {{rows, 1}, {block->length / rows, part.leading}};
    store(block, room_->data());
    return {room_->data(), rows, part.transposed};
  }

 private:
  Layout layout_;
  Length across_;
  bool deep_columns_;
  StoragePtr room_;
};

// The w of `x * w` or `w * x` that is not yet computed, if it has a number for each of x's rows.
NodePtr row_weights(const Node& weighted, const NodePtr& x, Length rows) {
  if (weighted.kind != Kind::apply || weighted.op != Op::multiply ||
      (weighted.inputs[0] != x && weighted.inputs[1] != x)) {
    return nullptr;
  }
  const Node& factor = *weighted.inputs[weighted.inputs[0] == x ? 1 : 0];
  const bool recycled = factor.kind == Kind::view && factor.axes.size() == 2 &&
                        factor.axes[0].extent == rows && factor.axes[1].stride == 0;
  return recycled ? view(factor.inputs[0], factor.offset, {factor.axes[0]}) : nullptr;
}

// The squares of s, unless one of them might overflow or vanish where x * s does not.
NodePtr safe_squares(const NodePtr& s) {
  const NodePtr exponents = operate(Op::abs, operate(Op::log2, operate(Op::abs, s)));
  const NodePtr counted = select(operate(Op::as_logical, s), exponents, s);
  return reduce_all(counted, Reducer::Maximum, false).as<double>() < 100
             ? operate(Op::multiply, s, s)
             : nullptr;
}

// Turns t(x) %*% (x * w), the step of every reweighted fit, into the symmetric t(x) %*% x, and
// gives w. It is null for any other product. `order` is that of the square result.
NodePtr extract_row_weights(Layout& a, Layout& b, Length order, Length depth) {
  const auto is_whole = [&](const Layout& side) {
    return side.source->type == DType::float64 && side.source->length == order * depth &&
           side.leading == depth && !is_narrow(*side.source);
  };
  if (!a.transposed || b.transposed || !is_whole(a) || !is_whole(b)) {
    return nullptr;
  }
  for (const auto& [plain, weighted] : {std::pair{&a, &b}, std::pair{&b, &a}}) {
    NodePtr weights = row_weights(*weighted->source, plain->source, depth);
    if (weights && backend().supports_row_weights(depth, order)) {
      weighted->source = plain->source;
      return weights;
    }
  }
  // As in crossprod(x * sqrt(w)).
  if (a.source == b.source && a.source->kind == Kind::apply &&
      backend().supports_row_weights(depth, order)) {
    for (const NodePtr& x : std::array(a.source->inputs)) {
      const NodePtr roots = x && x->is_stored() ? row_weights(*a.source, x, depth) : nullptr;
      if (NodePtr weights = roots ? safe_squares(roots) : nullptr) {
        a.source = b.source = x;
        return weights;
      }
    }
  }
  return nullptr;
}

// Whether a %*% a is large enough to repay a look at a, and a is symmetric.
bool is_symmetric_square(const NodePtr& a, Length order) {
  constexpr Length kSmallestOrder = 2048;
  if (order < kSmallestOrder || a->length != order * order || is_complex(a->type) ||
      is_narrow(*a)) {
    return false;
  }
  force(a);
  const auto agrees = [&](Length columns) {
    const NodePtr same = operate(Op::equal, view(a, 0, {{order, 1}, {columns, order}}),
                                 view(a, 0, {{order, order}, {columns, 1}}));
    return reduce_all(same, Reducer::All, false).as<double>() == 1;
  };
  return agrees(1) && agrees(order);
}

// Where x * w overflows or vanishes, the two triangles of t(x) %*% (x * w) differ by more than
// rounding. That column's element of the diagonal then overflows or nearly vanishes too.
bool has_moderate_diagonal(const NodePtr& square, Length order) {
  const NodePtr diagonal = view(square, 0, {{order, order + 1}});
  const NodePtr exponents = operate(Op::abs, operate(Op::log2, operate(Op::abs, diagonal)));
  return reduce_all(exponents, Reducer::Maximum, false).as<double>() < 800;
}

NodePtr product_of(const ProductOperand& left, const ProductOperand& right, bool extracts_weights) {
  const DType type = floating_type(promote(left.values->type, right.values->type));
  const Length rows = left.transposed ? left.columns : left.rows;
  const Length depth = left.transposed ? left.rows : left.columns;
  const Length columns = right.transposed ? right.rows : right.columns;
  const Length length = checked_length(static_cast<double>(rows) * static_cast<double>(columns));
  if (length == 0 || depth == 0) {
    return constant(type, 0, length);
  }
  Layout a = layout_of(left);
  Layout b = layout_of(right);
  if (left.values == right.values && !left.transposed && !right.transposed && rows == depth &&
      is_symmetric_square(left.values, rows)) {
    a = {left.values, 0, rows, true};
    b = {left.values, 0, rows, false};
  }
  const NodePtr weights =
      extracts_weights && rows == columns ? extract_row_weights(a, b, rows, depth) : nullptr;
  const bool shared = a.source == b.source;
  const bool symmetric = shared && a.offset == b.offset && a.leading == b.leading &&
                         a.transposed != b.transposed && rows == columns;
  const bool a_narrow = is_narrow(*a.source);
  const bool b_narrow = is_narrow(*b.source);
  const Length widest = std::max(a_narrow ? rows : 0, b_narrow ? columns : 0);
  const Length step = widest > 0 ? panel_depth(depth, widest * depth) : depth;
  a.source = convert(a.source, type);
  b.source = shared ? a.source : convert(b.source, type);
  StoragePtr out = allocate(type, length);
  const Panels lefts(a, a_narrow && step < depth, rows, a.transposed, step);
  const Panels rights(b, b_narrow && step < depth && !symmetric, columns, !b.transposed, step);
  for (Length done = 0; done < depth; done += step) {
    const Length part = std::min(step, depth - done);
    const MatrixOperand first = lefts.panel(done, part);
    const MatrixOperand second = symmetric ? MatrixOperand{first.data, first.leading, b.transposed}
                                           : rights.panel(done, part);
    const auto* factors = static_cast<const double*>(weights ? force(weights) : nullptr);
    launch({type, first, second, rows, part, columns, symmetric, out->data(), done > 0, factors});
  }
  const NodePtr result = stored(type, length, std::move(out));
  return !weights || has_moderate_diagonal(result, rows) ? result : product_of(left, right, false);
}

}  // namespace

NodePtr multiply(const ProductOperand& left, const ProductOperand& right) {
  return tape::is_recorded(left.values, right.values) ? tape::record_multiply(left, right)
                                                      : product_of(left, right, true);
}

}  // namespace cuarray

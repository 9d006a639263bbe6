#include "core/fusion/planner.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "engine/grids.h"
#include "engine/indices.h"

namespace cuarray {
namespace {

using grid::kTileOrder;

// Longer arrays get 64-bit offsets. The margin below 2^31 is for threads that run past the end.
constexpr Length kLongestNarrow = Length{1} << 30;
constexpr std::size_t kUsualSteps = 32;
constexpr std::size_t kCachedBytes = std::size_t{12} << 20;
// Tiles pay once a matrix has at least this many rows and columns.
constexpr Length kSmallestTiled = 16;

bool is_number(const Node& x) {
  return x.kind == Kind::constant && x.type == DType::float64 && !std::isnan(x.value.as<double>());
}

class Planner {
 public:
  Planner() {
    kernel_.code.reserve(kUsualSteps);
    kernel_.arguments.reserve(kUsualSteps);
    computed_.reserve(kUsualSteps);
    emit({Code::position, DType::index});
  }

  Kernel finish(const Node& values) {
    kernel_.value = value_at(values, kPosition);
    kernel_.count = values.length;
    return std::move(kernel_);
  }

  Kernel finish(const std::vector<NodePtr>& inputs, Length count, Program& program) {
    for (const NodePtr& input : inputs) {
      program.inputs.push_back(value_at(*input, kPosition));
    }
    note_length(count);
    kernel_.program = &program;
    kernel_.task = Task::store;
    kernel_.value = kPosition;
    kernel_.count = count;
    return std::move(kernel_);
  }

  void scatter_to(const Node& positions, Length length) {
    note_length(length);
    const Register position = value_at(positions, kPosition);
    kernel_.target = emit({Code::to_offset, DType::index, position, offset(length)});
    kernel_.task = Task::scatter;
  }

 private:
  static constexpr Register kPosition = 0;

  struct Computed {
    const Node* node;
    Register at;
    Register value;
  };

  // An offset split along dimensions. The last extent plays no part, and is left out.
  struct Split {
    Register at;
    std::vector<Length> extents;
    std::vector<Register> coordinates;
  };

  Register emit(const Instruction& step) {
    kernel_.code.push_back(step);
    return static_cast<Register>(kernel_.code.size() - 1);
  }

  Register slot(Scalar value) {
    kernel_.arguments.push_back(value);
    return static_cast<Register>(kernel_.arguments.size() - 1);
  }

  Register argument(DType type, Scalar value) {
    return emit({Code::argument, type, kNoRegister, slot(value)});
  }

  Register offset(Length value) { return argument(DType::index, Scalar(value)); }

  Register multiply_add(Register a, Length b, Register c) {
    for (Register known = 0; known < static_cast<Register>(kernel_.code.size()); ++known) {
      const Instruction& step = kernel_.code[known];
      if (step.code == Code::multiply_add && step.a == a && step.c == c &&
          kernel_.arguments[kernel_.code[step.b].b].as<Length>() == b) {
        return known;
      }
    }
    return emit({Code::multiply_add, DType::index, a, offset(b), c});
  }

  Register within(Register at, Length length) {
    return emit({Code::within, DType::logical, at, offset(length)});
  }

  // `at` if `inside` holds, and otherwise an offset that is safe to read.
  Register clamped(Register inside, Register at) {
    return emit({Code::select, DType::index, inside, at, offset(0)});
  }

  void note_length(Length length) { kernel_.wide = kernel_.wide || length > kLongestNarrow; }

  template <class Dimensions>
  std::vector<Register> split(Register at, const Dimensions& dimensions) {
    std::vector<Length> extents;
    for (std::size_t k = 0; k + 1 < dimensions.size(); ++k) {
      extents.push_back(dimensions[k].extent);
    }
    for (const Split& known : splits_) {
      if (known.at == at && known.extents == extents) {
        return known.coordinates;
      }
    }
    std::vector<Register> coordinates;
    Register rest = at;
    for (const Length extent : extents) {
      const Register above =
          emit({Code::quotient, DType::index, rest, slot(Scalar(scalar::make_divisor(extent)))});
      coordinates.push_back(multiply_add(above, -extent, rest));
      rest = above;
    }
    coordinates.push_back(rest);
    splits_.push_back({at, extents, coordinates});
    return coordinates;
  }

  void consider_tiles(const Node& view) {
    const std::vector<Axis>& axes = view.axes;
    if (kernel_.task == Task::store && axes.size() >= 2 &&
        std::llabs(axes[0].stride) >= kSmallestTiled && std::llabs(axes[1].stride) == 1 &&
        std::min(axes[0].extent, axes[1].extent) >= kSmallestTiled &&
        view.length % axes[0].extent == 0) {
      kernel_.task = Task::store_tiles;
      kernel_.rows = axes[0].extent;
    }
    // A column that is recycled across a matrix stays in the cache only if it is short.
    if (axes.size() == 2 && axes[0].stride == 1 && axes[1].stride == 0 &&
        4 * axes[1].extent >= 3 * ceil_div(axes[1].extent, kTileOrder) * kTileOrder) {
      recycled_bytes_ += view.inputs[0]->is_stored() ? view.bytes() / axes[1].extent : 0;
      kernel_.recycled_rows = recycled_bytes_ > kCachedBytes ? axes[0].extent : 0;
    }
  }

  Register view_at(const Node& view, Register at) {
    if (at == kPosition) {
      consider_tiles(view);
    }
    const Node& source = *view.inputs[0];
    const std::vector<Register> coordinates = split(at, view.axes);
    // The views of a stencil differ only in their first addresses, and share all else.
    const bool is_stored = source.is_stored();
    const bool needs_start = view.axes[0].stride != 1 || !is_stored;
    Register from = needs_start ? offset(is_stored ? 0 : view.offset) : coordinates[0];
    for (std::size_t k = needs_start ? 0 : 1; k < coordinates.size(); ++k) {
      from = multiply_add(coordinates[k], view.axes[k].stride, from);
    }
    return is_stored ? load(source, from, view.offset) : value_at(source, from);
  }

  Register load(const Node& node, Register at, Length first) {
    note_length(node.length);
    char* address = static_cast<char*>(node.storage->data()) + first * element_bytes(node.type);
    return emit({Code::load, node.type, at, slot(Scalar(static_cast<void*>(address)))});
  }

  Register gather_at(const Node& gather, Register at) {
    const Node& source = *gather.inputs[0];
    const Register position = value_at(*gather.inputs[1], at);
    const Register from = emit({Code::to_offset, DType::index, position, offset(source.length)});
    const Register inside = within(from, source.length);
    const Register found = value_at(source, clamped(inside, from));
    const Scalar na = with_element_type(
        gather.type, [](auto element) { return Scalar(scalar::na<decltype(element)>()); });
    return emit({Code::select, gather.type, inside, found, argument(gather.type, na)});
  }

  Register overlay_at(const Node& overlay, Register at) {
    const std::vector<Register> coordinates = split(at, overlay.spans);
    Split block{offset(0), {}, {}};
    Register inside = kNoRegister;
    Length stride = 1;
    for (std::size_t k = 0; k < coordinates.size(); ++k) {
      const Span& span = overlay.spans[k];
      const Register shifted = multiply_add(coordinates[k], 1, offset(-span.start));
      const Register here = within(shifted, span.count);
      inside = k == 0 ? here : emit({Code::select, DType::logical, here, inside, here});
      block.coordinates.push_back(clamped(here, shifted));
      block.at = multiply_add(block.coordinates.back(), stride, block.at);
      block.extents.push_back(span.count);
      stride *= span.count;
    }
    // Views of the block's own shape can use these coordinates without dividing again.
    block.extents.pop_back();
    splits_.push_back(block);
    const Register laid = value_at(*overlay.inputs[1], block.at);
    return emit({Code::select, overlay.type, inside, laid, value_at(*overlay.inputs[0], at)});
  }

  Register stream_offset(const Node& draw, Register at) {
    if (!draw.inputs[2]) {
      return at;
    }
    note_length(kLongestArray);
    return emit(
        {Code::to_offset, DType::index, value_at(*draw.inputs[2], at), offset(kLongestArray)});
  }

  Register compute(const Node& node, Register at) {
    const auto input = [&](std::size_t k) { return value_at(*node.inputs[k], at); };
    switch (node.kind) {
      case Kind::stored:
        return load(node, at, 0);
      case Kind::constant:
        return argument(node.type, node.value);
      case Kind::sequence:
        return emit({Code::to_position, node.type, at});
      case Kind::apply: {
        const Register a = input(0);
        Instruction step{Code::apply, node.type, a, node.inputs[1] ? input(1) : a};
        step.op = node.op;
        step.has_number =
            node.op <= Op::divide && (is_number(*node.inputs[0]) || is_number(*node.inputs[1]));
        return emit(step);
      }
      case Kind::distribution:
        return emit({Code::distribution, node.type, input(0), input(1), input(2), Op::add,
                     node.formula, argument(DType::integer, node.value)});
      case Kind::draw:
        return emit({Code::draw, node.type, stream_offset(node, at), input(0), input(1), Op::add,
                     node.formula, argument(DType::float64, node.value)});
      case Kind::convert:
        return emit({Code::convert, node.type, input(0)});
      case Kind::select:
        return emit({Code::select, node.type, input(0), input(1), input(2)});
      case Kind::view:
        return view_at(node, at);
      case Kind::gather:
        return gather_at(node, at);
      case Kind::overlay:
        return overlay_at(node, at);
      case Kind::patch:
        break;
    }
    throw Error(Fault::compile,
                "an array was written to while a kernel that reads it was being planned");
  }

  Register value_at(const Node& node, Register at) {
    for (const Computed& known : computed_) {
      if (known.node == &node && known.at == at) {
        return known.value;
      }
    }
    note_length(node.length);
    const Register value = compute(node, at);
    computed_.push_back({&node, at, value});
    return value;
  }

  Kernel kernel_;
  std::vector<Computed> computed_;
  std::vector<Split> splits_;
  std::size_t recycled_bytes_ = 0;
};

}  // namespace

Kernel plan(const Node& values) { return Planner().finish(values); }

Kernel plan_program(const std::vector<NodePtr>& inputs, Length count, Program& program) {
  return Planner().finish(inputs, count, program);
}

Kernel plan_scatter(const Node& values, const Node& positions, Length length) {
  Planner planner;
  planner.scatter_to(positions, length);
  return planner.finish(values);
}

}  // namespace cuarray

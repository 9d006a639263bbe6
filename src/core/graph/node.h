// A node of the expression graph: a flat sequence of values. Shapes and names stay in R.
//
// A node's values never change. Its representation may: computing it turns it into a stored node,
// and a small write to a stored node turns that into a patch of the result.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/base/dtype.h"
#include "core/graph/operation.h"
#include "core/memory/pool.h"

namespace cuarray {

struct Node;
using NodePtr = std::shared_ptr<Node>;
using Nodes = std::vector<NodePtr>;

enum class Kind : std::uint8_t {
  stored,        // `storage`
  constant,      // `value` everywhere
  sequence,      // 1, 2, 3, ...
  apply,         // `op` on inputs 0 and 1
  distribution,  // `formula` of inputs 0 to 2, with the flags in `value`
  draw,     // `formula` of inputs 0 and 1, with the key in `value`, at any positions in input 2
  convert,  // input 0 as this type
  select,   // input 0 ? input 1 : input 2
  view,     // input 0 at `offset` plus the strides of `axes`
  gather,   // input 0 at the positions in input 1; NA where those are NA or out of range
  overlay,  // input 0, with input 1 laid over the block `spans`
  patch,    // input 0, with input 2 put back at the positions in input 1
};

// One dimension of a view. The last may be cut short by the node's length.
struct Axis {
  Length extent;
  Length stride;
};

// One dimension of an array, and the run of it that a block covers.
struct Span {
  Length extent;
  Length start;
  Length count;
};

struct Node {
  Node(Kind node_kind, DType node_type, Length node_length)
      : kind(node_kind), type(node_type), length(node_length) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  Kind kind;
  DType type;
  Length length;
  std::array<NodePtr, 3> inputs;

  StoragePtr storage;
  Scalar value;
  Op op = Op::add;
  Formula formula = 0;
  Length offset = 0;
  std::vector<Axis> axes;
  std::vector<Span> spans;

  // Upper bounds on the steps of a kernel for this node, and on the bytes that it keeps alive.
  int steps = 1;
  std::size_t bytes_held = 0;
  // Whether a kernel for it does more than move values.
  bool computes = false;
  int times_viewed = 0;
  int times_fused = 0;
  // What the in-place writes that led to this stored node have cost, in elements.
  Length patched = 0;
  // Where it stands on the tape, if that is the running recording.
  std::uint32_t recording = 0;
  int step = -1;
  // A number that no other node has had, once a record's key has needed one.
  std::uint64_t serial = 0;

  [[nodiscard]] std::size_t bytes() const { return length * element_bytes(type); }
  [[nodiscard]] bool is_stored() const { return kind == Kind::stored; }
  void become_stored(StoragePtr contents);
};

// A view's offset, extents and strides, as one list to compare.
std::vector<Length> layout_of(Length offset, const std::vector<Axis>& axes);

NodePtr stored(DType type, Length length, StoragePtr contents);

}  // namespace cuarray

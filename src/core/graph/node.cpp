#include "core/graph/node.h"

#include <utility>

namespace cuarray {

// Chains of patches can be very long, so inputs that die with this node are unlinked in a loop.
Node::~Node() {
  std::vector<NodePtr> dying;
  const auto adopt_inputs = [&dying](Node& node) {
    for (NodePtr& input : node.inputs) {
      if (input.use_count() == 1 && input->inputs[0]) {
        dying.push_back(std::move(input));
      }
      input.reset();
    }
  };
  adopt_inputs(*this);
  while (!dying.empty()) {
    const NodePtr next = std::move(dying.back());
    dying.pop_back();
    adopt_inputs(*next);
  }
}

void Node::become_stored(StoragePtr contents) {
  kind = Kind::stored;
  storage = std::move(contents);
  inputs = {};
  steps = 1;
  bytes_held = storage->bytes();
  computes = false;
}

std::vector<Length> layout_of(Length offset, const std::vector<Axis>& axes) {
  std::vector<Length> layout{offset};
  for (const Axis& axis : axes) {
    layout.insert(layout.end(), {axis.extent, axis.stride});
  }
  return layout;
}

NodePtr stored(DType type, Length length, StoragePtr contents) {
  auto node = std::make_shared<Node>(Kind::stored, type, length);
  node->become_stored(std::move(contents));
  return node;
}

}  // namespace cuarray

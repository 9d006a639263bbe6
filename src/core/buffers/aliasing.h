// What a graph reads, which decides whether memory can be written in place.
#pragma once

#include "core/graph/node.h"

namespace cuarray {

// Whether a kernel could not compute the graph while it writes those bytes. One that is `in_step`
// writes each element after reading the same element.
bool is_spoilt_by_write(const Node& graph, const void* out, Length bytes, bool in_step);

// Whether the graph reads `memory`, and nothing but that one pointer reaches it any other way.
bool is_only_reader(const Node& graph, const NodePtr& memory);

}  // namespace cuarray

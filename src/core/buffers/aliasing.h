// What a graph reads, which decides whether memory can be written in place.
#pragma once

#include "core/graph/node.h"

namespace cuarray {

// Whether a kernel could not compute the graph while it writes those bytes. One that is
// `same_index` writes each element after reading the same element.
bool has_write_hazard(const Node& graph, const void* out, Length bytes, bool same_index);

// Whether the graph reads `memory`, and nothing but that one pointer reaches it any other way.
bool is_only_reader(const Node& graph, const NodePtr& memory);

}  // namespace cuarray

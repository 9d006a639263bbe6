// Computes graphs: into the back end's memory, in order or scattered.
#pragma once

#include "core/fusion/kernel.h"
#include "core/graph/node.h"

namespace cuarray {

// Turns a node into a stored one, and returns its elements.
void* force(const NodePtr& node);
// The same where staying lazy would also do: lack of memory is then no error.
bool force_if_room(const NodePtr& node);

// A kernel for all of a node's values. It is valid until anything else is computed.
Kernel kernel_for(const NodePtr& node);

// Writes a node's values to `out`, which the graph must not read.
void store(const NodePtr& values, void* out);

// A stored node in new memory, whose elements are still to be written or are those of another.
NodePtr uninitialised(DType type, Length length);
NodePtr copy_of(const NodePtr& values);

// Writes values to the 1-based positions of `out`, which neither graph may read. A position that
// is NA or out of range is skipped; others are distinct, unless the largest value is to be kept.
void scatter(const NodePtr& values, const NodePtr& positions, void* out, Length length,
             Task task = Task::scatter);

}  // namespace cuarray

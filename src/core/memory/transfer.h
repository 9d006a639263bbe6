// Moves arrays between the host and the back end.
#pragma once

#include "core/graph/node.h"
#include "core/memory/host_memory.h"
#include "core/runtime/counters.h"

namespace cuarray {

NodePtr upload(DType type, const void* data, Length length);
// The same for one block of a stream, which is copied while the one before is computed.
NodePtr upload_block(DType type, const StridedHostMemory& data, Length length);

// Starts computing what download() will fetch, and returns it. Floats become doubles.
NodePtr ready_for_download(const NodePtr& node);

// Fetches elements first, ..., first + count - 1 as the node's own type. It needs no memory from
// the pool: a lazy node is computed piece by piece.
void download(const NodePtr& node, Length first, Length count, void* out,
              Event event = Event::download);

}  // namespace cuarray

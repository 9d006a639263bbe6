// Mutable memory in an engine whose nodes never change.
//
// A buffer's memory is a stored node, and whatever reads the buffer holds that node. A write goes
// into the memory if nothing else holds it. Otherwise the buffer first gets a new node: over the
// same memory if the write is small, with the old node turned into a patch, or else over a copy.
#pragma once

#include <functional>

#include "core/buffers/types.h"
#include "core/graph/indexing.h"

namespace cuarray {

// A run of elements in some memory. It is valid while its owner keeps the node where it is.
struct Buffer {
  NodePtr* memory;
  BufferType type;
  // How many elements the memory has.
  Length capacity;
  Length offset;
  Length length;

  [[nodiscard]] Length bytes() const { return length * element_size(type); }
  // Throws a shape fault if the part is out of bounds.
  [[nodiscard]] Buffer part(Length first, Length count) const;
};

// Its contents are not set.
NodePtr new_memory(BufferType type, Length count);

// The present contents, which no later write changes.
BufferValues contents(const Buffer& buffer);
// The same, valid only until the next write, but at no cost to that write.
BufferValues borrowed(const Buffer& buffer);
// A second node over some of a node's memory, which is blind to who else holds it.
NodePtr alias(const NodePtr& x, Length first, Length count);

const void* address(const Buffer& buffer);

// Hands `work` the buffer's address, at which no earlier result can see a write. Unless `updates`,
// it must set every element, and may find any values there.
void mutate(const Buffer& buffer, bool updates, const std::function<void(void*)>& work);

// `values`, or a copy if a kernel could not read them while it writes those bytes. One that is
// `same_index` writes each element after reading the same element.
NodePtr copy_if_aliased(const NodePtr& values, const void* out, Length bytes, bool same_index);

// Copies the buffer's bytes from host memory.
void upload_into(const Buffer& buffer, const void* host);

// These recycle the values, and check that they fit before they write any.
void write(const Buffer& buffer, const BufferValues& values);
void write(const Buffer& buffer, Selection selection, const BufferValues& values);

}  // namespace cuarray

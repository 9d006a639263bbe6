#include "core/buffers/buffer.h"

#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/buffers/aliasing.h"
#include "core/fusion/evaluate.h"
#include "core/graph/assign.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

Length entry_bytes(const Buffer& buffer) {
  return static_cast<Length>(element_bytes(memory_type(buffer.type)));
}

// The entries of memory that hold a buffer's elements.
Span entries_of(const Buffer& buffer) {
  const Length first = buffer.offset * element_size(buffer.type) / entry_bytes(buffer);
  const Length end = memory_length(buffer.type, buffer.offset + buffer.length);
  return {(*buffer.memory)->length, first, end - first};
}

NodePtr positions_of(const Span& span) {
  return view(sequence(span.extent), span.start, {{span.count, 1}});
}

NodePtr operate_with(Op op, const NodePtr& x, Length number) {
  return operate(op, x, constant(DType::float64, static_cast<double>(number), x->length));
}

bool has_room_for(const Node& copy) {
  return memory_use().live + copy.bytes() <= memory_capacity();
}

// `work` gets the start of the memory, and writes only at `touched`. It computes `source`, if
// any, which would restore a whole copy of the memory if it had to read a patch.
void mutate_memory(NodePtr& memory, const NodePtr& touched, bool keeps_any, const NodePtr& source,
                   const std::function<void(void*)>& work) {
  force(memory);
  if (memory.use_count() > 1) {
    // The readers may all be dead.
    collect_if_affordable();
  }
  if (memory.use_count() > 1 && !is_worth_patching(*memory, touched->length) &&
      !has_room_for(*memory)) {
    trim_memory();
  }
  if (memory.use_count() == 1) {
    memory->patched = 0;
  } else if (is_worth_patching(*memory, touched->length)) {
    if (source && source->bytes_held > 0) {
      force(source);
    }
    memory = take_over_storage(memory, touched);
  } else {
    NodePtr moved = keeps_any ? copy_of(memory) : uninitialised(memory->type, memory->length);
    work(force(moved));
    memory = std::move(moved);
    return;
  }
  work(force(memory));
}

void mutate_range(const Buffer& buffer, bool updates, const NodePtr& source,
                  const std::function<void(void*)>& work) {
  if (buffer.length > 0) {
    mutate_memory(*buffer.memory, positions_of(entries_of(buffer)),
                  updates || buffer.length < buffer.capacity, source, [&](void* start) {
                    work(static_cast<char*>(start) + buffer.offset * element_size(buffer.type));
                  });
  }
}

// With no room for a second copy, an expression that alone reads the memory is computed over it,
// and becomes the buffer's node.
bool write_over_own_input(NodePtr& memory, const NodePtr& values) {
  if (memory.use_count() == 1 || has_room_for(*memory) || values->is_stored()) {
    return false;
  }
  trim_memory();
  if (has_room_for(*memory) || !is_only_reader(*values, memory) ||
      has_write_hazard(*values, force(memory), static_cast<Length>(memory->bytes()), true)) {
    return false;
  }
  store(values, force(memory));
  values->become_stored(memory->storage);
  memory = values;
  return true;
}

// Elements that share a word take turns, one lane to a kernel, each of which rewrites whole words.
void scatter_lanes(const Buffer& buffer, const NodePtr& positions, const BufferValues& values) {
  NodePtr& memory = *buffer.memory;
  const Length lanes = lanes_of(buffer.type);
  const NodePtr offsets = operate_with(Op::subtract, positions, 1);
  const NodePtr words = operate_with(Op::add, operate_with(Op::quotient, offsets, lanes), 1);
  const NodePtr lane_of = operate_with(Op::modulo, offsets, lanes);
  const NodePtr nowhere = constant(DType::float64, scalar::na<double>(), words->length);
  // All is prepared first, since a node over the memory must be over the memory that is written.
  mutate_memory(memory, words, true, nullptr, [](void* /*start*/) {});
  const NodePtr present = alias(memory, 0, memory->length);
  // Staying lazy keeps nothing alive that the buffer does not.
  present->bytes_held = 0;
  for (Length lane = 0; lane < lanes; ++lane) {
    scatter(with_lane(gather(present, words), lane, values),
            select(operate_with(Op::equal, lane_of, lane), words, nowhere), force(present),
            present->length);
  }
}

// The positions are distinct or NA, and count the elements of the whole memory.
void scatter_elements(const Buffer& buffer, NodePtr positions, BufferValues values) {
  NodePtr& memory = *buffer.memory;
  // Either may read the memory, and is then computed before it changes.
  for (NodePtr* input : {&positions, &values.raw}) {
    *input = copy_if_aliased(*input, force(memory), static_cast<Length>(memory->bytes()), false);
  }
  if (lanes_of(buffer.type) > 1) {
    scatter_lanes(buffer, positions, values);
    return;
  }
  if (is_64_bit(buffer.type)) {
    const Length count = positions->length;
    const NodePtr before = operate_with(Op::multiply, operate_with(Op::subtract, positions, 1), 2);
    positions =
        operate(Op::add, view(before, 0, {{2, 0}, {count, 1}}), recycle(sequence(2), 2 * count));
  }
  const NodePtr entries = pack(values);
  const Length length = memory->length;
  mutate_memory(memory, positions, true, nullptr,
                [&](void* start) { scatter(entries, positions, start, length); });
}

// The offset from the buffer's start of a selection that is one ascending run, or else -1.
Length start_of_run(const Selection& selection) {
  Length start = 0;
  Length stride = 1;
  bool whole_so_far = true;
  for (const Subscript& subscript : selection) {
    if (subscript.positions || (subscript.count > 1 && (subscript.step != 1 || !whole_so_far))) {
      return -1;
    }
    start += subscript.start * stride;
    stride *= subscript.extent;
    whole_so_far = whole_so_far && subscript.count == subscript.extent;
  }
  return start;
}

}  // namespace

Buffer Buffer::part(Length first, Length count) const {
  if (first < 0 || count < 0 || first > length || count > length - first) {
    throw Error(Fault::shape, "out of bounds: " + std::to_string(count) + " elements at offset " +
                                  std::to_string(first) + ", in a buffer of " +
                                  std::to_string(length));
  }
  return {memory, type, capacity, offset + first, count};
}

NodePtr new_memory(BufferType type, Length count) {
  const Length length = memory_length(type, count);
  return uninitialised(memory_type(type), length);
}

BufferValues contents(const Buffer& buffer) {
  return unpack(*buffer.memory, buffer.type, buffer.offset, buffer.length);
}

NodePtr alias(const NodePtr& x, Length first, Length count) {
  force(x);
  const std::size_t size = element_bytes(x->type);
  return stored(x->type, count, std::make_shared<Storage>(x->storage, first * size, count * size));
}

BufferValues borrowed(const Buffer& buffer) {
  const Span entries = entries_of(buffer);
  return unpack(alias(*buffer.memory, entries.start, entries.count), buffer.type,
                buffer.offset % lanes_of(buffer.type), buffer.length);
}

const void* address(const Buffer& buffer) {
  return static_cast<char*>(force(*buffer.memory)) + buffer.offset * element_size(buffer.type);
}

void mutate(const Buffer& buffer, bool updates, const std::function<void(void*)>& work) {
  mutate_range(buffer, updates, nullptr, work);
}

NodePtr copy_if_aliased(const NodePtr& values, const void* out, Length bytes, bool same_index) {
  return has_write_hazard(*values, out, bytes, same_index) ? copy_of(values) : values;
}

void upload_into(const Buffer& buffer, const void* host) {
  mutate(buffer, false, [&](void* out) {
    record_event(Event::upload, buffer.bytes(),
                 [&] { backend().upload(out, host, buffer.bytes()); });
  });
}

void write(const Buffer& buffer, const BufferValues& values) {
  if (buffer.length == 0) {
    return;
  }
  const BufferValues all{recycle(checked_cast(values, buffer.type).raw, buffer.length),
                         buffer.type};
  const Length lanes = lanes_of(buffer.type);
  const Length end = buffer.offset + buffer.length;
  if (buffer.offset % lanes != 0 || (end % lanes != 0 && end != buffer.capacity)) {
    scatter_elements(buffer, positions_of({buffer.capacity, buffer.offset, buffer.length}), all);
    return;
  }
  const NodePtr entries = pack(all);
  if (buffer.length == buffer.capacity && write_over_own_input(*buffer.memory, entries)) {
    return;
  }
  mutate_range(buffer, false, entries, [&](void* out) {
    if (!entries->is_stored() || entries->storage->data() != out) {
      store(copy_if_aliased(entries, out, static_cast<Length>(entries->bytes()), true), out);
    }
  });
}

void write(const Buffer& buffer, Selection selection, const BufferValues& values) {
  const Length count = selected_count(selection);
  if (count == 0) {
    return;
  }
  if (const Length start = start_of_run(selection); start >= 0) {
    write(buffer.part(start, count), values);
    return;
  }
  const BufferValues all{recycle(checked_cast(values, buffer.type).raw, count), buffer.type};
  const NodePtr positions = distinct_positions(std::move(selection));
  scatter_elements(buffer,
                   buffer.offset == 0 ? positions : operate_with(Op::add, positions, buffer.offset),
                   all);
}

}  // namespace cuarray

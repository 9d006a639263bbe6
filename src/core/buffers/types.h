// The element types of buffers. The engine has no type for most of the integers, so their memory
// is a node of 32-bit words, which a kernel unpacks as it reads.
//
// Between memory and values stands the raw form, which has one exact entry for each element: an
// int up to 32 bits, the bits of a double for 64, and the value itself for all other types.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/graph/node.h"

namespace cuarray {

enum class BufferType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  cfloat,
  complex,
};

const char* buffer_type_name(BufferType type);
BufferType buffer_type_named(std::string_view name);
Length element_size(BufferType type);
// The element type that holds an array's values as they are.
BufferType buffer_type_of(DType type);

inline bool is_packed(BufferType type) {
  return type < BufferType::float32 && type != BufferType::int32;
}
inline bool is_64_bit(BufferType type) {
  return type == BufferType::int64 || type == BufferType::uint64;
}
// How many elements share one entry of their memory.
Length lanes_of(BufferType type);

DType memory_type(BufferType type);
Length memory_length(BufferType type, Length count);

struct BufferValues {
  NodePtr raw;
  BufferType type;
};

// `count` elements, from element `first` of the memory.
BufferValues unpack(const NodePtr& memory, BufferType type, Length first, Length count);
// The memory for these elements. Any lanes that are left over hold no particular value.
NodePtr pack(const BufferValues& elements);
// Words whose lane, counted from 0, has been replaced by elements of 8 or 16 bits.
NodePtr with_lane(const NodePtr& words, Length lane, const BufferValues& elements);

// Integers where R's can hold the type, and otherwise doubles.
NodePtr widened(const BufferValues& elements);
// Whether a node is integers or widened ones, which are not worth storing as doubles.
bool is_narrow(const Node& node);

// Whether some value is so large that doubles no longer hold each whole number near it.
bool may_be_rounded(const NodePtr& numbers);

// Throws an argument fault if a value does not fit the new type.
BufferValues checked_cast(const BufferValues& elements, BufferType type);

}  // namespace cuarray

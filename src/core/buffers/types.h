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

enum class Element : std::uint8_t {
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

const char* element_name(Element type);
Element element_named(std::string_view name);
Length element_size(Element type);
// The element type that holds an array's values as they are.
Element element_of(DType type);

inline bool is_packed(Element type) { return type < Element::float32 && type != Element::int32; }
inline bool is_64_bit(Element type) { return type == Element::int64 || type == Element::uint64; }
// How many elements share one entry of their memory.
Length lanes_of(Element type);

DType memory_type(Element type);
Length memory_length(Element type, Length count);

struct Elements {
  NodePtr raw;
  Element type;
};

// `count` elements, from element `first` of the memory.
Elements unpack(const NodePtr& memory, Element type, Length first, Length count);
// The memory for these elements. Any lanes that are left over hold no particular value.
NodePtr pack(const Elements& elements);
// Words whose lane, counted from 0, has been replaced by elements of 8 or 16 bits.
NodePtr with_lane(const NodePtr& words, Length lane, const Elements& elements);

// Integers where R's can hold the type, and otherwise doubles.
NodePtr widened(const Elements& elements);
// Whether a node is integers or widened ones, which are not worth storing as doubles.
bool is_narrow(const Node& node);

// Whether some value is so large that doubles no longer hold each whole number near it.
bool may_be_rounded(const NodePtr& numbers);

// Throws an argument fault if a value does not fit the new type.
Elements recoded(const Elements& elements, Element type);

}  // namespace cuarray

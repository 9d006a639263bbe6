#include "core/buffers/types.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"

namespace cuarray {
namespace {

constexpr Length kWordBytes = sizeof(int);

struct Row {
  const char* name;
  Length bytes;
  DType memory;
  // An integer type holds the whole numbers strictly between these. NA takes the place of the
  // lowest int32 and int64, as it does in R and in bit64.
  double below;
  double above;
  const char* holds;
};

constexpr std::array<Row, 12> kRows{{
    {"int8", 1, DType::integer, -129, 128, "whole numbers from -128 to 127"},
    {"uint8", 1, DType::integer, -1, 256, "whole numbers from 0 to 255"},
    {"int16", 2, DType::integer, -32769, 32768, "whole numbers from -32768 to 32767"},
    {"uint16", 2, DType::integer, -1, 65536, "whole numbers from 0 to 65535"},
    {"int32", 4, DType::integer, -0x1p31, 0x1p31, "NA and whole numbers of size below 2^31"},
    {"uint32", 4, DType::integer, -1, 0x1p32, "whole numbers from 0 to 2^32 - 1"},
    {"int64", 8, DType::integer, -0x1p63, 0x1p63, "NA and whole numbers of size below 2^63"},
    {"uint64", 8, DType::integer, -1, 0x1p64, "whole numbers from 0 to 2^64 - 1"},
    {"float", 4, DType::float32, 0, 0, "floats, up to 3.4e38"},
    {"double", 8, DType::float64, 0, 0, "doubles, which are exact up to 2^53"},
    {"cfloat", 8, DType::cfloat, 0, 0, "complex floats, up to 3.4e38"},
    {"complex", 16, DType::complex, 0, 0, "complex numbers, which are exact up to 2^53"},
}};

const Row& row_of(BufferType type) { return kRows.at(static_cast<std::size_t>(type)); }

NodePtr operate_with(Op op, const NodePtr& x, double number) {
  return operate(op, x, constant(x->type, number, x->length));
}

// Unpacking is as cheap as reading, so the graph's bounds must not store its result to save work.
NodePtr mark_as_load(NodePtr node) {
  node->computes = std::any_of(node->inputs.begin(), node->inputs.end(),
                               [](const NodePtr& input) { return input && input->computes; });
  return node;
}

// A view that is one of several with no element in common, so that none repeats another's work.
NodePtr disjoint_view(const NodePtr& x, Length offset, const std::vector<Axis>& axes) {
  x->times_viewed = 0;
  return view(x, offset, axes);
}

// Each entry of x `lanes` times, and the lane's number beside it.
NodePtr by_lanes(Op op, const NodePtr& x, Length lanes, Length length) {
  x->times_viewed = 0;
  return operate(op, view(x, 0, {{lanes, 0}, {x->length, 1}}, length),
                 view(sequence(lanes), 0, {{lanes, 1}, {x->length, 0}}, length));
}

Op push_of(BufferType type) { return lanes_of(type) == 4 ? Op::push_8 : Op::push_16; }

// Gives null if every value must fit.
NodePtr fits_mask(const BufferValues& from, const NodePtr& values, BufferType type) {
  const Row& row = row_of(type);
  const auto present = [](const NodePtr& x) { return operate(Op::invert, operate(Op::is_na, x)); };
  if (is_64_bit(from.type) && is_64_bit(type)) {
    // The two have in common whatever leaves the top bit clear.
    const NodePtr as_signed = operate(Op::signed_value, from.raw);
    return operate(Op::both, present(as_signed), operate_with(Op::at_least, as_signed, 0));
  }
  if (is_single(row.memory)) {
    const bool shrinks = !is_single(values->type) && !is_integral(values->type);
    return shrinks ? operate(Op::equal, operate(Op::is_finite, values),
                             operate(Op::is_finite, convert(values, row.memory)))
                   : nullptr;
  }
  if (!is_integral(row.memory)) {
    return is_64_bit(from.type) ? operate(Op::either, operate(Op::is_na, values),
                                          operate_with(Op::less, operate(Op::abs, values), 0x1p53))
                                : nullptr;
  }
  const bool has_na = type == BufferType::int32 || type == BufferType::int64;
  if (has_na && is_integral(values->type)) {
    return nullptr;
  }
  const NodePtr x = convert(values, DType::float64);
  const NodePtr inside = operate(Op::both, operate_with(Op::greater, x, row.below),
                                 operate_with(Op::less, x, row.above));
  const NodePtr whole = operate(Op::both, present(x), operate(Op::equal, x, operate(Op::trunc, x)));
  const NodePtr fits = operate(Op::both, inside, whole);
  const NodePtr is_na = operate(Op::unequal, operate(Op::is_na, x), operate(Op::is_nan, x));
  return has_na ? operate(Op::either, fits, is_na) : fits;
}

[[noreturn]] void refuse(const std::string& what, BufferType type) {
  throw Error(Fault::argument, what + " does not fit a gpuBuffer of type \"" +
                                   buffer_type_name(type) + "\", which holds " +
                                   row_of(type).holds);
}

std::string describe_element(const NodePtr& values, Length offset) {
  if (is_complex(values->type)) {
    return "a value";
  }
  const auto value = element_at(convert(values, DType::float64), offset).as<double>();
  std::ostringstream text;
  text << "the value " << std::setprecision(15);
  if (std::isnan(value)) {
    text << (scalar::is_na(value) ? "NA" : "NaN");
  } else if (std::isinf(value)) {
    text << (value < 0 ? "-Inf" : "Inf");
  } else {
    text << value;
  }
  return text.str();
}

}  // namespace

const char* buffer_type_name(BufferType type) { return row_of(type).name; }

BufferType buffer_type_named(std::string_view name) {
  const auto* found =
      std::find_if(kRows.begin(), kRows.end(), [name](const Row& row) { return row.name == name; });
  if (found == kRows.end()) {
    throw Error(Fault::argument, "no gpuBuffer has the type '" + std::string(name) + "'");
  }
  return static_cast<BufferType>(found - kRows.begin());
}

Length element_size(BufferType type) { return row_of(type).bytes; }

BufferType buffer_type_of(DType type) {
  return is_integral(type) ? BufferType::int32 : buffer_type_named(type_name(type));
}

Length lanes_of(BufferType type) { return std::max<Length>(kWordBytes / element_size(type), 1); }

DType memory_type(BufferType type) { return row_of(type).memory; }

Length memory_length(BufferType type, Length count) {
  return is_packed(type) ? ceil_div(count * element_size(type), kWordBytes) : count;
}

BufferValues unpack(const NodePtr& memory, BufferType type, Length first, Length count) {
  if (is_64_bit(type)) {
    const auto half = [&](Length lane) { return view(memory, 2 * first + lane, {{count, 2}}); };
    return {mark_as_load(operate(Op::join_words, half(0), half(1))), type};
  }
  NodePtr all = memory;
  if (lanes_of(type) > 1) {
    constexpr std::array kFields{Op::int8_in, Op::uint8_in, Op::int16_in, Op::uint16_in};
    const Op field = kFields.at(static_cast<std::size_t>(type));
    // Unpacked from the word that has the first element, so that a small view is little work.
    const Length skipped = first / lanes_of(type);
    first %= lanes_of(type);
    const NodePtr words = view(memory, skipped, {{memory_length(type, first + count), 1}});
    all = mark_as_load(by_lanes(field, words, lanes_of(type), first + count));
  }
  return {view(all, first, {{count, 1}}), type};
}

NodePtr pack(const BufferValues& elements) {
  const NodePtr& raw = elements.raw;
  const Length lanes = lanes_of(elements.type);
  const Length count = memory_length(elements.type, raw->length);
  if (is_64_bit(elements.type)) {
    return by_lanes(Op::word_in, raw, 2, count);
  }
  if (lanes == 1) {
    return raw;
  }
  raw->times_viewed = 0;
  const NodePtr padded = recycle(raw, count * lanes);
  NodePtr words = disjoint_view(padded, lanes - 1, {{count, lanes}});
  for (Length lane = lanes - 1; lane-- > 0;) {
    words = operate(push_of(elements.type), words, disjoint_view(padded, lane, {{count, lanes}}));
  }
  return words;
}

NodePtr with_lane(const NodePtr& words, Length lane, const BufferValues& elements) {
  const auto bits = static_cast<double>(8 * element_size(elements.type));
  const double below = bits * static_cast<double>(lane);
  const NodePtr on_top = operate_with(Op::rotate, words, 32 - bits - below);
  return operate_with(Op::rotate, operate(push_of(elements.type), on_top, elements.raw), below);
}

NodePtr widened(const BufferValues& elements) {
  const NodePtr& raw = elements.raw;
  if (elements.type == BufferType::uint32) {
    return mark_as_load(operate(Op::unsigned_value, raw));
  }
  if (is_64_bit(elements.type)) {
    const bool is_signed = elements.type == BufferType::int64;
    return mark_as_load(operate(is_signed ? Op::signed_value : Op::unsigned_value, raw));
  }
  return raw;
}

bool is_narrow(const Node& node) {
  const Node* source = &node;
  while (source->kind == Kind::view) {
    source = source->inputs[0].get();
  }
  return !node.computes && (is_integral(node.type) || source->kind == Kind::apply);
}

bool may_be_rounded(const NodePtr& numbers) {
  return reduce_all(operate(Op::abs, numbers), Reducer::Maximum, true).as<double>() >= 0x1p53;
}

BufferValues checked_cast(const BufferValues& elements, BufferType type) {
  const NodePtr values = widened(elements);
  if (is_complex(values->type) && !is_complex(memory_type(type))) {
    refuse("a complex value", type);
  }
  const NodePtr fits =
      elements.type == type || values->length == 0 ? nullptr : fits_mask(elements, values, type);
  if (fits && reduce_all(fits, Reducer::All, false).as<double>() == 0) {
    const auto position = reduce_all(fits, Reducer::WhichMinimum, false).as<double>();
    refuse(describe_element(values, static_cast<Length>(position) - 1), type);
  }
  if (is_64_bit(type) && is_64_bit(elements.type)) {
    return {elements.raw, type};
  }
  if (is_64_bit(type) || type == BufferType::uint32) {
    const NodePtr bits = operate(Op::integer_bits, convert(values, DType::float64));
    return {is_64_bit(type) ? bits : operate_with(Op::word_in, bits, 1), type};
  }
  return {convert(values, memory_type(type)), type};
}

}  // namespace cuarray

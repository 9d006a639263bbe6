// A fused kernel as the back ends receive it: straight-line code for one element, its arguments,
// and what to do with the values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/dtype.h"
#include "core/graph/operation.h"

namespace cuarray {

// Instruction k defines register k. `a` to `d` are registers, except that `b` is the slot
// of an argument where noted.
enum class Code : std::uint8_t {
  position,      // the 0-based position being computed
  argument,      // argument b
  load,          // element a of the array in argument b
  apply,         // op(a, b)
  distribution,  // formula(a, b, c) with the flags in d
  draw,          // formula(b, c) at offset a, with the key in the bits of the double d
  convert,       // a as this instruction's type
  select,        // a ? b : c, and NA if a is NA
  quotient,      // offset a over the divisor in argument b
  multiply_add,  // a * b + c, on offsets
  within,        // 0 <= a < b, on offsets
  to_offset,     // R's position a as an offset below b, or else -1
  to_position,   // offset a as R's position
};

using Register = std::int16_t;
constexpr Register kNoRegister = -1;

struct Instruction {
  Code code;
  DType type;
  Register a = kNoRegister;
  Register b = kNoRegister;
  Register c = kNoRegister;
  Op op = Op::add;
  Formula formula = 0;
  Register d = kNoRegister;

  [[nodiscard]] bool takes_argument() const {
    return code == Code::argument || code == Code::load || code == Code::quotient;
  }
};

enum class Task : std::uint8_t {
  store,            // out[k] = value at position first + k
  store_tiles,      // the same, visiting a matrix of `rows` rows in squares
  scatter,          // out[target] = value, unless target is -1
  scatter_largest,  // the same, keeping the largest; values are doubles and not negative
  reduce,
};

// The values form an [inner, length, outer] array, which is reduced over its middle dimension.
struct Reduction {
  Reducer reducer = Reducer::Sum;
  bool skip_missing = false;
  Length inner = 1;
  Length length = 0;
  Length outer = 1;

  [[nodiscard]] Length outputs() const { return inner * outer; }
};

// A user's kernel, which takes the values of several registers and writes its own results.
struct Program {
  static constexpr int kMaxInputs = 256;

  std::string_view source;
  // Whether a product and a sum may be rounded as one.
  bool allows_fma;
  std::vector<Register> inputs;
  // inst/kernels/program/basics.h describes these.
  std::vector<unsigned long long> words;
};

struct Kernel {
  std::vector<Instruction> code;
  std::vector<Scalar> arguments;
  Register value = kNoRegister;
  Register target = kNoRegister;
  // Whether some offset may not fit in 32 bits.
  bool wide = false;
  const Program* program = nullptr;

  Task task = Task::store;
  Length first = 0;
  Length count = 0;
  Length rows = 0;
  Reduction reduction;
  void* out = nullptr;

  // Equal for kernels that can share compiled code. Sizes and scalars are no part of it.
  [[nodiscard]] std::string structure() const;
  [[nodiscard]] DType value_type() const { return code[value].type; }
};

}  // namespace cuarray

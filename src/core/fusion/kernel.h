// A fused kernel as the back ends receive it: straight-line code for one element, its arguments,
// and what to do with the values.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/dtype.h"
#include "core/graph/operation.h"
#include "engine/instructions.h"

namespace cuarray {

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
  // For + - * and / of doubles, whether one operand is a constant that is not NaN.
  bool has_number = false;

  [[nodiscard]] bool takes_argument() const {
    return code == Code::argument || code == Code::load || code == Code::quotient;
  }
  [[nodiscard]] std::array<Register, 4> operands() const {
    return {a, takes_argument() ? kNoRegister : b, c, d};
  }
};

// The values form an [inner, length, outer] array, which is reduced over its middle dimension.
struct Reduction {
  Reducer reducer = Reducer::Sum;
  bool skip_missing = false;
  Length inner = 1;
  Length length = 0;
  Length outer = 1;
  // If not 0, a GPU shares each result among just so many threads, which fixes its rounding.
  int lanes = 0;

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
  // The length of long columns that it recycles across a matrix, if it does.
  Length recycled_rows = 0;
  Reduction reduction;
  void* out = nullptr;

  // Equal for kernels that can share compiled code. Sizes and scalars are no part of it.
  [[nodiscard]] std::string structure() const;
  [[nodiscard]] DType value_type() const { return code[value].type; }
};

bool has_code(const Kernel& kernel, Code code);

}  // namespace cuarray

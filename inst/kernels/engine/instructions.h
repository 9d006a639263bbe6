// The instructions of a fused kernel, and the form in which the GPU's interpreter reads them.
#ifndef CUARRAY_KERNELS_ENGINE_INSTRUCTIONS_H
#define CUARRAY_KERNELS_ENGINE_INSTRUCTIONS_H

namespace cuarray {

// Instruction k defines register k. `a` to `d` are registers, except that `b` is the slot
// of an argument where noted.
enum class Code : unsigned char {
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

// `index` is for offsets inside a kernel; no array has it.
enum class DType : unsigned char { logical, integer, float32, float64, cfloat, complex, index };

enum class Task : unsigned char {
  store,            // out[k] = value at position first + k
  store_tiles,      // the same, visiting a matrix of `rows` rows in squares
  scatter,          // out[target] = value, unless target is -1
  scatter_largest,  // the same, keeping the largest; values are doubles and not negative
  reduce,
};

namespace bytecode {

// Bytecode is its steps and then its arguments. Those and a thread's registers are made of words,
// of which a complex number or a divisor takes two.
using Word = unsigned long long;

// A thread has this many elements, and does each step for as many of them as there is room for.
constexpr int kElements = 4;
// Registers are in shared memory if they fit there, and otherwise on the stack, up to this many.
constexpr int kWordsOnStack = 96;
// Bytecode of up to this many words travels with the launch.
constexpr int kWordsInLaunch = 192;

// A register's first word, or if negative the complement of an argument's place in the bytecode.
using Operand = short;

struct alignas(Word) Step {
  struct alignas(Word) Kind {
    Code code;
    DType type;
    DType operand_type;
    // In the table of operations, distributions or draws.
    unsigned char row;
  } kind;
  Operand out, a, b, c, d;
};
constexpr int kWordsInStep = sizeof(Step) / sizeof(Word);

struct Bytecode {
  Word words[kWordsInLaunch];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no std::array.
  // All the words, if there are more.
  const Word* in_memory;
  int size;
  int steps;
  // How many of a thread's elements have registers in shared memory. It may be 0.
  int width;
  Task task;
  DType type;
  Operand value;
  Operand target;
};

}  // namespace bytecode
}  // namespace cuarray

#endif

// The kernels of one slice of a map, which a few threads run in turn on arrays of their own.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/fusion/kernel.h"

namespace cuarray {

struct SliceProgram {
  // The first three are given by the caller. The threads copy a carried one, and replace it by an
  // output after each round. All slices read the same constant.
  enum class Role : std::uint8_t { carried, input, constant, own };

  struct Array {
    Role role;
    DType type;
    Length length;
  };

  struct Place {
    int array;
    Length offset;
  };

  struct Pass {
    Kernel kernel;
    Place out;
    // By their slots, the arguments that are arrays, and those that are keys which vary.
    std::map<Register, Place> reads;
    std::vector<Register> keys;
  };

  // The threads for each slice.
  int team;
  // The carried ones come first, and then the inputs.
  std::vector<Array> arrays;
  std::vector<Pass> passes;
  // Arrays. The last says whether the slice kept to its record, and counts in every round.
  std::vector<int> outputs;
  // The output that replaces each carried array.
  std::vector<int> carried;
};

struct SliceCall {
  struct Given {
    const void* data;
    Length slice_stride;
    Length element_stride;
  };

  // For each array that is not the threads' own, in order.
  std::vector<Given> given;
  // Each has a row for each slice.
  std::vector<void*> outputs;
  Length slices;
  Length rounds;
  // What is added to the keys that vary, and how much more in each further round.
  std::uint64_t key_shift;
  std::uint64_t key_step;
};

class SliceExecutable {
 public:
  virtual ~SliceExecutable() = default;
  // If it is not, the work is done in another way, which takes about `seconds` longer.
  virtual bool is_ready(double seconds) = 0;
  virtual void launch(const SliceCall& call) = 0;
};

}  // namespace cuarray

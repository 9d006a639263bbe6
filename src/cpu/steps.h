// The CPU's form of each instruction: a loop over one block of elements.
#pragma once

#include "core/fusion/kernel.h"

namespace cuarray::cpu {

struct Block {
  void* out;
  const void* a;
  // A register, or the Scalar of an instruction that takes an argument.
  const void* b;
  const void* c;
  const void* d;
  Length count;
};

using Step = void (*)(const Block& block);

// The loop for instruction `index`. Position has none.
Step step_for(const Kernel& kernel, std::size_t index);
Step distribution_step(Formula formula);
Step draw_step(Formula formula);

}  // namespace cuarray::cpu

// Writes a slice program as CUDA source. Its sizes go into the text, and its values do not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/fusion/slice_program.h"

namespace cuarray::cuda {

// Slices share a block of this size if each has one thread.
constexpr int kSlicesInBlock = 128;

struct SliceSource {
  // Defines `run_slices`.
  std::string text;
  // The end of its arguments. Those before are the members of a SliceCall, in order.
  std::vector<std::uint64_t> values;
};

SliceSource generate_source(const SliceProgram& program);

}  // namespace cuarray::cuda

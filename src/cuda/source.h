// Writes a kernel as CUDA source. Only its structure goes into the text, never a user's values.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/fusion/kernel.h"

namespace cuarray::cuda {

// Defines `first_pass`, and for a reduction also `second_pass`.
std::string generate_source(const Kernel& kernel);

const char* c_type(DType type);
// An instruction's value, given the `name` of each register. Its argument is `in.a<slot>`.
std::string expression(const Instruction& step, const std::function<std::string(Register)>& name);

// How many elements a thread computes at a time.
int unroll_for(const Kernel& kernel);

// How many words of pack_arguments() an instruction takes.
int argument_words(const Instruction& step);

// The bytes of the generated Arguments structure.
std::vector<std::uint64_t> pack_arguments(const Kernel& kernel);

}  // namespace cuarray::cuda

// Questions about the native call stack, which grows downwards.
#pragma once

#include <cstdint>

namespace cuarray::r {

inline std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

// Whether compiled code of another package, called by R, is running at `position` or above it.
bool other_package_runs_above(std::uintptr_t position);

}  // namespace cuarray::r

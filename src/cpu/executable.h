// A kernel structure as a list of loops, and the ways in which its values are written.
#pragma once

#include <memory>

#include "core/runtime/backend.h"

namespace cuarray::cpu {

std::unique_ptr<Executable> make_executable(const Kernel& kernel);

}  // namespace cuarray::cpu

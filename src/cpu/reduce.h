// Reductions on the CPU. The order of additions depends on the shape alone, not on the threads.
#pragma once

#include <vector>

#include "core/fusion/kernel.h"
#include "cpu/steps.h"

namespace cuarray::cpu {

void run_reduction(const Kernel& kernel, const std::vector<Step>& steps);

}  // namespace cuarray::cpu

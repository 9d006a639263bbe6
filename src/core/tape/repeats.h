// Common subexpressions on the tape.
#pragma once

#include <vector>

namespace cuarray::tape {

// For each step of the innermost section, the first that is sure to give the same values. Both are
// counted from the section's start.
std::vector<int> first_equal_steps();

}  // namespace cuarray::tape

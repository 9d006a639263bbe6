// BLAS routines that write into a buffer.
#pragma once

#include <string_view>

#include "core/buffers/backend.h"
#include "core/buffers/buffer.h"

namespace cuarray {

BlasRoutine blas_routine_named(std::string_view name);

// `call` has the options and the shapes, which must conform. The operands are real or null, and
// may overlap `out`, which holds doubles.
void run_blas(BlasCall call, NodePtr a, NodePtr b, const Buffer& out);

}  // namespace cuarray

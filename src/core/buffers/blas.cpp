#include "core/buffers/blas.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

bool is_general_product(BlasRoutine routine) {
  return routine == BlasRoutine::gemv || routine == BlasRoutine::gbmv ||
         routine == BlasRoutine::gemm;
}

// Whether the result does not depend on what `out` held.
bool replaces_output(const BlasCall& call) {
  const bool sets_all = is_general_product(call.routine) || call.routine == BlasRoutine::symm;
  return call.routine == BlasRoutine::trmm || (sets_all && call.beta == 0);
}

// A sum of no terms is zero, but gemv would return without scaling its output.
void scale_output(const Buffer& out, double beta) {
  const NodePtr factor = constant(DType::float64, beta, out.length);
  write(out, {beta == 0 ? factor : operate(Op::multiply, factor, borrowed(out).raw), out.type});
}

}  // namespace

BlasRoutine blas_routine_named(std::string_view name) {
#define CUARRAY_NAME(id) #id,
  constexpr std::array kNames{CUARRAY_BLAS_ROUTINES(CUARRAY_NAME)};
#undef CUARRAY_NAME
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) {
    throw Error(Fault::argument, "no BLAS routine is named '" + std::string(name) + "'");
  }
  return static_cast<BlasRoutine>(found - kNames.begin());
}

void run_blas(BlasCall call, NodePtr a, NodePtr b, const Buffer& out) {
  if (is_general_product(call.routine) && call.depth() == 0) {
    scale_output(out, call.beta);
    return;
  }
  // An operand that is the buffer's own node is read from where it is now, whatever becomes of it.
  for (NodePtr* operand : {&a, &b}) {
    if (*operand) {
      *operand = alias(convert(*operand, DType::float64), 0, (*operand)->length);
    }
  }
  mutate(out, !replaces_output(call), [&](void* data) {
    const auto place = [&](NodePtr& operand, BlasMatrix& matrix, bool may_be_out) {
      if (operand) {
        operand = copy_if_aliased(operand, data, out.bytes(), may_be_out);
        matrix.data = static_cast<double*>(force(operand));
      }
    };
    place(a, call.a, call.routine == BlasRoutine::axpy);
    place(b, call.b, call.routine == BlasRoutine::trmm);
    call.out.data = static_cast<double*>(data);
    record_event(Event::kernel, out.bytes(), [&] { backend().run_blas(call); });
  });
}

}  // namespace cuarray

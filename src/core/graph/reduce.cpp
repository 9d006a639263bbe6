#include "core/graph/reduce.h"

#include <cstring>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

void reduce_into(const NodePtr& x, Reduction reduction, void* out) {
  reduction.reducer = reducer_for(reduction.reducer, x->type);
  const NodePtr values = convert(x, info(reduction.reducer).type);
  Kernel kernel = kernel_for(values);
  kernel.task = Task::reduce;
  kernel.reduction = reduction;
  kernel.wide = kernel.wide || position_type(2 * reduction.outputs()) != DType::integer;
  kernel.out = out;
  launch(kernel);
}

Scalar read_mailbox() {
  backend().wait();
  return *static_cast<const Scalar*>(backend().mailbox());
}

}  // namespace

DType reduction_type(Reducer reducer, DType input) {
  return is_complex(input) ? DType::complex : info(reducer).type;
}

NodePtr reduce(const NodePtr& x, Reduction reduction) {
  if (tape::is_recorded(x)) {
    return tape::record_reduce(x, reduction);
  }
  const DType type = reduction_type(reduction.reducer, x->type);
  StoragePtr out = allocate(type, reduction.outputs());
  if (reduction.outputs() > 0) {
    reduce_into(x, reduction, out->data());
  }
  return stored(type, reduction.outputs(), std::move(out));
}

Scalar reduce_all(const NodePtr& x, Reducer reducer, bool skip_missing) {
  // The tape's guard is then on the one number.
  if (tape::is_recorded(x)) {
    return element_at(reduce(x, {reducer, skip_missing, 1, x->length, 1}), 0);
  }
  reduce_into(x, {reducer, skip_missing, 1, x->length, 1}, backend().mailbox());
  return read_mailbox();
}

Scalar element_at(const NodePtr& x, Length offset) {
  if (tape::is_recorded(x) && x->length > 1) {
    return element_at(view(x, offset, {{1, 1}}), 0);
  }
  const NodePtr values = convert(x, double_precision(x->type));
  Kernel kernel = kernel_for(values);
  kernel.task = Task::store;
  kernel.first = offset;
  kernel.count = 1;
  kernel.out = backend().mailbox();
  launch(kernel);
  return read_mailbox();
}

NodePtr nonzero_positions(const NodePtr& mask) {
  if (tape::is_recorded(mask)) {
    return tape::record_nonzero(mask);
  }
  const auto* flags = static_cast<const int*>(force(mask));
  const NodePtr nonzero = operate(Op::either, operate(Op::is_na, mask), mask);
  const auto count = static_cast<Length>(reduce_all(nonzero, Reducer::Sum, false).as<double>());
  const DType type = position_type(mask->length);
  StoragePtr out = allocate(type, count);
  if (count > 0) {
    record_event(Event::kernel, out->bytes(),
                 [&] { backend().find_nonzero(flags, mask->length, out->data()); });
  }
  return stored(type, count, std::move(out));
}

}  // namespace cuarray

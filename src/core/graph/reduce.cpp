#include "core/graph/reduce.h"

#include <cstring>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

DType accumulated_type(const Node& x) {
  return is_complex(x.type) ? DType::complex : DType::float64;
}

Reducer complex_form(Reducer reducer) {
  switch (reducer) {
    case Reducer::Sum:
      return Reducer::ComplexSum;
    case Reducer::Mean:
      return Reducer::ComplexMean;
    case Reducer::Product:
      return Reducer::ComplexProduct;
    default:
      throw Error(Fault::argument,
                  std::string("invalid 'type' (complex) of argument to ") + info(reducer).name);
  }
}

void reduce_into(const NodePtr& x, Reduction reduction, void* out) {
  if (is_complex(x->type)) {
    reduction.reducer = complex_form(reduction.reducer);
  }
  const NodePtr values = convert(x, accumulated_type(*x));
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

NodePtr reduce(const NodePtr& x, Reduction reduction) {
  const DType type = accumulated_type(*x);
  StoragePtr out = allocate(type, reduction.outputs());
  if (reduction.outputs() > 0) {
    reduce_into(x, reduction, out->data());
  }
  return stored(type, reduction.outputs(), std::move(out));
}

Scalar reduce_all(const NodePtr& x, Reducer reducer, bool skip_missing) {
  reduce_into(x, {reducer, skip_missing, 1, x->length, 1}, backend().mailbox());
  return read_mailbox();
}

Scalar element_at(const NodePtr& x, Length offset) {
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
  const auto* flags = static_cast<const int*>(force(mask));
  const NodePtr nonzero = operate(Op::either, operate(Op::is_na, mask), mask);
  const auto count = static_cast<Length>(reduce_all(nonzero, Reducer::Sum, false).as<double>());
  const DType type = position_type(mask->length);
  StoragePtr out = allocate(type, count);
  if (count > 0) {
    record(Event::kernel, out->bytes(),
           [&] { backend().find_nonzero(flags, mask->length, out->data()); });
  }
  return stored(type, count, std::move(out));
}

}  // namespace cuarray

// Routines that make arrays, convert them and bring them back.
#include <algorithm>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/buffers/types.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/memory/transfer.h"
#include "core/runtime/runtime.h"
#include "core/tape/tape.h"
#include "r/buffer.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

CUARRAY_EXPORT_PLAIN(is_operand);

CUARRAY_EXPORT_PLAIN(is_resident);

bool any_exact_integers(SEXP list) {
  const std::vector<SEXP> values = elements_of(list);
  return std::any_of(values.begin(), values.end(), [](SEXP x) {
    return is_buffer(x) ? is_64_bit(source_of(x).type) : holds_exact_integers(x);
  });
}
CUARRAY_EXPORT_PLAIN(any_exact_integers);

// A function's result for 64-bit integers is still such integers, if it is whole numbers.
SEXP keep_exact(SEXP x) {
  SEXP own = is_operand(x) && XLENGTH(x) > 0 && !is_recorded(x) ? find_own_vector(x) : nullptr;
  if (own != nullptr && operand_type(x) == DType::float64 && !holds_exact_integers(x)) {
    const NodePtr values = operand(x);
    const NodePtr fractions = operate(Op::unequal, values, operate(Op::trunc, values));
    array_of(own).holds_exact_integers =
        reduce_all(fractions, Reducer::Any, true).as<double>() == 0 && !may_be_rounded(values);
  }
  return x;
}
CUARRAY_EXPORT(keep_exact);

double few_elements() { return kFewElements; }
CUARRAY_EXPORT_PLAIN(few_elements);

std::string type_of(SEXP x) { return type_name(operand_type(x)); }
CUARRAY_EXPORT_PLAIN(type_of);

SEXP to_device(SEXP x, const std::string& type) {
  const NodePtr values = convert(resident(x), type_named(type));
  if (find_own_vector(x) == nullptr) {
    // Lets go of the uploaded values if they were of a wider type.
    force(values);
  }
  return new_array_with(values, [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, x); });
}
CUARRAY_EXPORT(to_device);

// Some rows of a plain matrix with `all_rows`, which go to the device with no copy on the host.
SEXP rows_to_device(SEXP x, Length all_rows, Length first, Length rows, SEXP attributes) {
  if (first < 0 || rows < 1 || first + rows > all_rows || all_rows > XLENGTH(x)) {
    throw Error(Fault::shape, "a block lies outside its matrix");
  }
  const DType type = operand_type(x);
  const std::size_t size = element_bytes(type);
  const Length length = XLENGTH(x) / all_rows * rows;
  const StridedHostMemory runs{static_cast<const char*>(host_data(x)) + first * size,
                               (rows == all_rows ? length : rows) * size, all_rows * size};
  return new_array(upload_block(type, runs, length), attributes);
}
CUARRAY_EXPORT(rows_to_device);

SEXP cast(SEXP x, const std::string& type, SEXP attributes) {
  return new_array(convert(operand(x), type_named(type)), attributes);
}
CUARRAY_EXPORT(cast);

SEXP with_attributes(SEXP x, SEXP attributes) {
  return rearranged(x, new_array(operand(x), attributes));
}
CUARRAY_EXPORT(with_attributes);

SEXP sequence_array(double length) {
  return new_array(sequence(checked_length(length)), R_NilValue);
}
CUARRAY_EXPORT(sequence_array);

// A new array may stay lazy, but one that could never be stored is refused at once.
void require_storable(SEXP x) {
  const auto bytes = static_cast<double>(operand(x)->bytes());
  if (bytes <= static_cast<double>(backend().capacity())) {
    return;
  }
  // What other programs hold now may be free by the time that it is needed.
  const std::vector<DeviceInfo> devices = backend().devices();
  const double total = devices.at(devices.size() > 1 ? settings().device : 0).memory_bytes;
  if (bytes > total) {
    throw Error(Fault::memory, "cannot make an array of " + describe_bytes(bytes) + ": the " +
                                   backend().name() + " back end has " + describe_bytes(total));
  }
}
CUARRAY_EXPORT(require_storable);

// A plain vector with x's values and its attributes other than the class.
SEXP to_host(SEXP x, bool for_labels) {
  const auto dress = [x](SEXP out) {
    SHALLOW_DUPLICATE_ATTRIB(out, x);
    without_class(out);
  };
  return downloaded(resident(x), dress, for_labels ? Event::labels : Event::download);
}
CUARRAY_EXPORT(to_host);

void evaluate(SEXP x) {
  if (is_resident(x)) {
    enter_engine();
    const tape::Pause pause;
    force(resident(x));
    backend().wait();
  }
}
CUARRAY_EXPORT_PLAIN(evaluate);

// The same with no waiting.
void start_computing(SEXP x) {
  const tape::Pause pause;
  force(resident(x));
}
CUARRAY_EXPORT(start_computing);

}  // namespace
}  // namespace cuarray::r

// Routines that make, read and write buffers. R has checked their arguments' classes and shapes.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/buffers/blas.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/memory/transfer.h"
#include "core/runtime/runtime.h"
#include "r/altrep.h"
#include "r/buffer.h"
#include "r/operands.h"
#include "r/results.h"
#include "r/subscripts.h"

namespace cuarray::r {
namespace {

// Host data is converted in pieces, so that the device never has all of it in a wider type.
constexpr Length kPieceLength = Length{1} << 22;

void fill_from_host(const Buffer& buffer, SEXP data) {
  const DType from = operand_type(data);
  const BufferType type =
      Rf_inherits(data, "integer64") != FALSE ? BufferType::int64 : buffer_type_of(from);
  const auto* values = static_cast<const char*>(host_data(data));
  if (type == buffer.type) {
    upload_into(buffer, values);
    return;
  }
  for (Length done = 0; done < buffer.length; done += kPieceLength) {
    const Length count = std::min(kPieceLength, buffer.length - done);
    write(buffer.part(done, count),
          {upload(from, values + done * element_bytes(from), count), type});
  }
}

// Arithmetic in doubles may have rounded what it gives to a 64-bit buffer. Plain numbers are meant.
BufferValues source_for(SEXP buffer, SEXP value) {
  const BufferValues values = source_of(value);
  if (find_own_vector(value) != nullptr && values.type == BufferType::float64 &&
      is_64_bit(buffer_of(buffer).type) && may_be_rounded(values.raw)) {
    throw Error(Fault::argument,
                "an array of doubles of size 2^53 or more does not fit 64-bit integers exactly: "
                "compute with as_host() of the buffers, which gives integer64");
  }
  return values;
}

// With NULL for `data`, the contents are not set.
SEXP make_buffer(SEXP data, const std::string& type, Length rows, Length columns) {
  const Rcpp::Shield<SEXP> made(new_buffer(buffer_type_named(type), {rows, columns}));
  if (data == R_NilValue) {
    return made;
  }
  const Buffer buffer = buffer_of(made);
  if (!is_buffer(data) && find_own_vector(data) == nullptr && XLENGTH(data) == buffer.length) {
    fill_from_host(buffer, data);
  } else {
    write(buffer, source_for(made, data));
  }
  return made;
}
CUARRAY_EXPORT(make_buffer);

SEXP make_view(SEXP buffer, Length rows, Length columns, Length offset) {
  return new_view(buffer, {rows, columns}, offset);
}
CUARRAY_EXPORT(make_view);

std::string buffer_type(SEXP buffer) { return buffer_type_name(buffer_of(buffer).type); }
CUARRAY_EXPORT(buffer_type);

double buffer_offset(SEXP buffer) { return static_cast<double>(buffer_of(buffer).offset); }
CUARRAY_EXPORT(buffer_offset);

bool holds_doubles(SEXP x) { return is_buffer(x) && buffer_of(x).type == BufferType::float64; }

// The usual argument of an RCUDA function is checked in one call. Any other gives NULL.
SEXP dim_if_doubles(SEXP x) {
  if (!holds_doubles(x)) {
    return R_NilValue;
  }
  return with_r([extents = extents_of(x)] { return new_dim(extents); });
}
CUARRAY_EXPORT(dim_if_doubles);

SEXP as_matrix(const NodePtr& values, Extents extents) {
  return new_array_with(values, [&](SEXP result) { set_dim(result, extents); });
}

SEXP as_numbers(const BufferValues& elements, Extents extents) {
  SEXP result = as_matrix(numbers_of(elements), extents);
  array_of(result).holds_exact_integers = is_64_bit(elements.type);
  return result;
}

SEXP buffer_contents(SEXP x) { return as_numbers(contents(buffer_of(x)), extents_of(x)); }
CUARRAY_EXPORT(buffer_contents);

SEXP borrow_buffer(SEXP x) { return as_numbers(source_of(x), extents_of(x)); }
CUARRAY_EXPORT(borrow_buffer);

// The same with no refusal of large 64-bit integers.
SEXP borrow_rounded(SEXP x) { return as_matrix(widened(source_of(x)), extents_of(x)); }
CUARRAY_EXPORT(borrow_rounded);

// 64-bit integers come in the bits of doubles.
SEXP borrow_raw(SEXP x) { return as_matrix(source_of(x).raw, extents_of(x)); }
CUARRAY_EXPORT(borrow_raw);

// What is borrowed after this may be written to.
void open_buffer(SEXP x) { make_exclusive(buffer_of(x)); }
CUARRAY_EXPORT(open_buffer);

void write_buffer(SEXP x, SEXP value) {
  const BufferValues values = source_for(x, value);
  write(buffer_of(x), values);
}
CUARRAY_EXPORT(write_buffer);

void write_picks(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP value) {
  const BufferValues values = source_for(x, value);
  const Selection selection = selection_of(picks, extents);
  write(buffer_of(x), selection, values);
}
CUARRAY_EXPORT(write_picks);

// `shapes` has the rows and columns of a, b and out. `options` follows the order of BlasCall.
SEXP blas(const std::string& name, SEXP a, SEXP b, SEXP out, const std::vector<double>& shapes,
          const std::vector<double>& options) {
  const auto matrix = [&](std::size_t k) {
    return BlasMatrix{nullptr, static_cast<Length>(shapes.at(2 * k)),
                      static_cast<Length>(shapes.at(2 * k + 1))};
  };
  const auto flag = [&](std::size_t k) { return options.at(k) != 0; };
  const auto width = [&](std::size_t k) { return static_cast<Length>(options.at(k)); };
  const auto values = [](SEXP x) { return x == R_NilValue ? nullptr : numbers_of(source_of(x)); };
  const BlasCall call{blas_routine_named(name),
                      options.at(0),
                      options.at(1),
                      flag(2),
                      flag(3),
                      flag(4),
                      flag(5),
                      flag(6),
                      width(7),
                      width(8),
                      matrix(0),
                      matrix(1),
                      matrix(2)};
  NodePtr first = values(a);
  NodePtr second = values(b);
  run_blas(call, std::move(first), std::move(second), buffer_of(out));
  return out;
}
CUARRAY_EXPORT(blas);

// axpy is so brief that checks in R would show in its time. Gives false if they are needed.
bool quick_axpy(SEXP x, SEXP y, SEXP alpha) {
  const bool plain_alpha = TYPEOF(alpha) == REALSXP && ALTREP(alpha) == 0 &&
                           Rf_isObject(alpha) == FALSE && XLENGTH(alpha) == 1;
  if (!plain_alpha || !holds_doubles(x) || !holds_doubles(y) || extents_of(x) != extents_of(y)) {
    return false;
  }
  const Extents extents = extents_of(y);
  BlasCall call;
  call.alpha = REAL_ELT(alpha, 0);
  call.out = {nullptr, extents[0], extents[1]};
  NodePtr added = source_of(x).raw;
  run_blas(call, std::move(added), nullptr, buffer_of(y));
  return true;
}
CUARRAY_EXPORT(quick_axpy);

void await_buffer(SEXP x) {
  force(*buffer_of(x).memory);
  backend().wait();
}
CUARRAY_EXPORT(await_buffer);

}  // namespace
}  // namespace cuarray::r

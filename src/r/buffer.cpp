#include "r/buffer.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "r/altrep.h"
#include "r/cell.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

constexpr int kPlainFormat = 1;
constexpr int kRichFormat = 2;

[[noreturn]] void refuse_damaged() {
  throw Error(Fault::argument, "the gpuBuffer is damaged, or was saved by a newer cuarray");
}

Length count_in(SEXP x) {
  const bool is_number = (TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP) && XLENGTH(x) == 1;
  const double count = is_number ? Rf_asReal(x) : -1;
  if (!(count >= 0 && count <= static_cast<double>(kLongestArray))) {
    refuse_damaged();
  }
  return static_cast<Length>(count);
}

SEXP state_of(SEXP cell) {
  SEXP state = read_cell(cell);
  if (state == R_NilValue) {
    throw Error(Fault::argument, "the gpuBuffer's 'ptr' is dead: it points to no memory");
  }
  const Length entries = TYPEOF(state) == VECSXP ? XLENGTH(state) : 0;
  if ((entries != 2 && entries != 4) ||
      count_in(VECTOR_ELT(state, 0)) != (entries == 2 ? kPlainFormat : kRichFormat)) {
    refuse_damaged();
  }
  return state;
}

bool is_view(SEXP state) {
  return XLENGTH(state) == 4 && TYPEOF(VECTOR_ELT(state, 1)) == EXTPTRSXP;
}

// An array that was read from a file is not yet on the device. One that was saved has a host copy,
// which a write would leave behind. Either is replaced.
NodePtr& memory_in(SEXP state) {
  SEXP values = VECTOR_ELT(state, 1);
  if (!is_operand(values)) {
    refuse_damaged();
  }
  SEXP own = find_own_vector(values);
  if (own == nullptr || array_of(own).host() != nullptr || array_of(own).elements_read > 0) {
    SET_VECTOR_ELT(state, 1, new_array(resident(values), R_NilValue));
    own = find_own_vector(VECTOR_ELT(state, 1));
  }
  return array_of(own).private_node();
}

Buffer whole_buffer(SEXP state) {
  NodePtr& memory = memory_in(state);
  BufferType type = buffer_type_of(memory->type);
  Length count = memory->length;
  if (XLENGTH(state) == 4) {
    SEXP name = VECTOR_ELT(state, 2);
    if (TYPEOF(name) != STRSXP || XLENGTH(name) != 1) {
      refuse_damaged();
    }
    type = buffer_type_named(CHAR(STRING_ELT(name, 0)));
    count = count_in(VECTOR_ELT(state, 3));
  }
  if (memory->type != memory_type(type) || memory->length != memory_length(type, count)) {
    refuse_damaged();
  }
  return {&memory, type, count, 0, count};
}

SEXP slot(SEXP x, const char* name) { return Rf_getAttrib(x, Rf_install(name)); }

// The cell that holds the memory.
SEXP root_cell(SEXP buffer) {
  SEXP state = state_of(slot(buffer, "ptr"));
  return is_view(state) ? VECTOR_ELT(state, 1) : slot(buffer, "ptr");
}
CUARRAY_EXPORT_PLAIN(root_cell);

Length count_of(Extents extents) {
  if (std::min(extents[0], extents[1]) < 0 || std::max(extents[0], extents[1]) > scalar::kMaxInt) {
    throw Error(Fault::shape, "a buffer cannot be " + std::to_string(extents[0]) + " x " +
                                  std::to_string(extents[1]) + ": each is from 0 to 2^31 - 1");
  }
  return checked_length(static_cast<double>(extents[0]) * static_cast<double>(extents[1]));
}

// A list of the format and `held`, and for the rich format of `third` and `count` too.
template <class Third>
SEXP new_state(int format, SEXP held, Third third, Length count) {
  return with_r([&] {
    SEXP state = PROTECT(Rf_allocVector(VECSXP, format == kPlainFormat ? 2 : 4));
    SET_VECTOR_ELT(state, 0, Rf_ScalarInteger(format));
    SET_VECTOR_ELT(state, 1, held);
    if (format == kRichFormat) {
      SET_VECTOR_ELT(state, 2, third());
      SET_VECTOR_ELT(state, 3, Rf_ScalarReal(static_cast<double>(count)));
    }
    UNPROTECT(1);
    return state;
  });
}

// What new("gpuBuffer", ...) gives, in a small part of the time.
SEXP buffer_over(SEXP state, Extents extents) {
  const Rcpp::Shield<SEXP> kept(state);
  const Rcpp::Shield<SEXP> cell(new_cell(state));
  return with_r([&] {
    SEXP x = PROTECT(Rf_allocS4Object());
    Rf_setAttrib(x, Rf_install("ptr"), cell);
    Rf_setAttrib(x, Rf_install("m"), PROTECT(Rf_ScalarInteger(static_cast<int>(extents[0]))));
    Rf_setAttrib(x, Rf_install("n"), PROTECT(Rf_ScalarInteger(static_cast<int>(extents[1]))));
    SEXP name = PROTECT(Rf_mkString("gpuBuffer"));
    Rf_setAttrib(name, R_PackageSymbol, PROTECT(Rf_mkString("cuarray")));
    Rf_classgets(x, name);
    UNPROTECT(5);
    return x;
  });
}

}  // namespace

bool is_buffer(SEXP x) {
  if (TYPEOF(x) != S4SXP) {
    return false;
  }
  // Rf_inherits() is slow on an S4 object, so it is left to subclasses.
  SEXP name = Rf_getAttrib(x, R_ClassSymbol);
  return (Rf_length(name) == 1 && std::strcmp(CHAR(STRING_ELT(name, 0)), "gpuBuffer") == 0) ||
         Rf_inherits(x, "gpuBuffer") != FALSE;
}

Extents extents_of(SEXP buffer) {
  return {count_in(slot(buffer, "m")), count_in(slot(buffer, "n"))};
}

Buffer buffer_of(SEXP x) {
  if (!is_buffer(x)) {
    throw Error(Fault::argument, std::string("a gpuBuffer is needed, not an object of type \"") +
                                     Rf_type2char(TYPEOF(x)) + "\"");
  }
  SEXP state = state_of(slot(x, "ptr"));
  Buffer buffer = whole_buffer(state_of(root_cell(x)));
  if (is_view(state)) {
    buffer = buffer.part(count_in(VECTOR_ELT(state, 2)), count_in(VECTOR_ELT(state, 3)));
  }
  const Extents extents = extents_of(x);
  if (count_of(extents) != buffer.length) {
    throw Error(Fault::shape, "a buffer of " + std::to_string(buffer.length) +
                                  " elements cannot be " + std::to_string(extents[0]) + " x " +
                                  std::to_string(extents[1]));
  }
  return buffer;
}

SEXP new_buffer(BufferType type, Extents extents) {
  const Length count = count_of(extents);
  const Rcpp::Shield<SEXP> values(new_array(new_memory(type, count), R_NilValue));
  const auto name = [type] { return Rf_mkString(buffer_type_name(type)); };
  return buffer_over(new_state(is_packed(type) ? kRichFormat : kPlainFormat, values, name, count),
                     extents);
}

SEXP new_view(SEXP buffer, Extents extents, Length offset) {
  const Buffer part = buffer_of(buffer).part(offset, count_of(extents));
  const auto start = [&part] { return Rf_ScalarReal(static_cast<double>(part.offset)); };
  return buffer_over(new_state(kRichFormat, root_cell(buffer), start, part.length), extents);
}

void make_exclusive(const Buffer& buffer) {
  const Buffer whole{buffer.memory, buffer.type, buffer.capacity, 0, buffer.capacity};
  mutate(whole, true, [](void* /*start*/) {});
}

BufferValues source_of(SEXP x) {
  if (is_buffer(x)) {
    return borrowed(buffer_of(x));
  }
  const NodePtr values = operand(x);
  return {values,
          Rf_inherits(x, "integer64") != FALSE ? BufferType::int64 : buffer_type_of(values->type)};
}

NodePtr numbers_of(const BufferValues& elements) {
  NodePtr numbers = widened(elements);
  if (is_64_bit(elements.type) && may_be_rounded(numbers)) {
    throw Error(Fault::argument,
                "this would round 64-bit integers of size 2^53 or more: as_host(x) gives them "
                "exactly, and as.double(x) rounds them");
  }
  return numbers;
}

}  // namespace cuarray::r

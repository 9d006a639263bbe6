// Compiled packages call these by name, so a released one keeps its name, its signature and its
// meaning for good. A change is a new routine, with a new version in its name.
#include "r/client.h"

#include <R_ext/Rdynload.h>

#include <cstdint>
#include <string>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"
#include "r/buffer.h"

namespace cuarray::r {
namespace {

using Size = std::int64_t;

template <class Work>
auto in_engine(Work work) {
  return guarded([&] {
    enter_engine();
    return work();
  });
}

void fill_with(const Buffer& buffer, const void* element) {
  NodePtr memory = new_memory(buffer.type, 1);
  const Buffer one{&memory, buffer.type, 1, 0, 1};
  upload_into(one, element);
  write(buffer, borrowed(one));
}

SEXP create(const char* type, Size rows, Size columns) {
  return in_engine([&]() -> SEXP {
    const Rcpp::Shield<SEXP> made(new_buffer(buffer_type_named(type), {rows, columns}));
    write(buffer_of(made), {constant(DType::integer, 0, 1), BufferType::int32});
    return made;
  });
}

// Shares a buffer, which must have that type, and converts anything else as gpu_buffer() does.
SEXP convert_to(SEXP x, const char* type) {
  return in_engine([&] {
    if (!is_buffer(x)) {
      const Rcpp::Shield<SEXP> arguments(with_r([&] {
        SEXP list = PROTECT(Rf_allocVector(VECSXP, 2));
        SET_VECTOR_ELT(list, 0, x);
        SET_VECTOR_ELT(list, 1, Rf_mkString(type));
        UNPROTECT(1);
        return list;
      }));
      return call_package("buffer_for_client", arguments);
    }
    if (const BufferType found = buffer_of(x).type; found != buffer_type_named(type)) {
      throw Error(Fault::argument, std::string("a gpuBuffer of type \"") + type +
                                       "\" is needed, not one of type \"" +
                                       buffer_type_name(found) + "\"");
    }
    return x;
  });
}

SEXP to_r(SEXP x) {
  return in_engine([&] { return call_package("as_host", x); });
}

Size extent(SEXP x, int dimension) {
  return guarded([&] { return extents_of(x).at(dimension); });
}

SEXP view_of(SEXP x, Size rows, Size columns, Size offset) {
  return in_engine([&] { return new_view(x, {rows, columns}, offset); });
}

SEXP copy(SEXP x) {
  return in_engine([&] { return call_package("gpu_copy", x); });
}

Size offset_of(SEXP x, Size row, Size column) {
  return guarded([&] {
    const Extents extents = extents_of(x);
    if (row < 0 || row >= extents[0] || column < 0 || column >= extents[1]) {
      throw Error(Fault::shape, "out of bounds: element (" + std::to_string(row) + ", " +
                                    std::to_string(column) + ") of a matrix of " +
                                    std::to_string(extents[0]) + " x " +
                                    std::to_string(extents[1]));
    }
    return row + column * extents[0];
  });
}

void read_into(SEXP x, Size first, Size count, void* host) {
  in_engine([&] {
    const Buffer part = buffer_of(x).part(first, count);
    if (count > 0) {
      const void* from = address(part);
      record_event(Event::download, part.bytes(),
                   [&] { backend().download(host, from, part.bytes()); });
    }
  });
}

void write_from(SEXP x, Size first, Size count, const void* host) {
  in_engine([&] {
    upload_into(buffer_of(x).part(first, count), host);
    // A small copy from pinned memory may not have begun.
    backend().wait();
  });
}

void fill(SEXP x, const void* element) {
  in_engine([&] { fill_with(buffer_of(x), element); });
}

const void* readable(SEXP x) {
  return in_engine([&] { return address(buffer_of(x)); });
}

void* writable(SEXP x) {
  return in_engine([&] {
    const Buffer buffer = buffer_of(x);
    make_exclusive(buffer);
    return const_cast<void*>(address(buffer));
  });
}

void* stream() {
  return in_engine([] { return backend().stream(); });
}

void synchronize() {
  in_engine([] { backend().wait(); });
}

template <class Function>
void offer(const char* name, Function* function) {
  // The compiler takes this type for any function's, and so does not warn.
  const auto untyped = reinterpret_cast<void (*)()>(function);
  R_RegisterCCallable("cuarray", name, reinterpret_cast<DL_FUNC>(untyped));
}

}  // namespace

void register_client_routines() {
  offer("v1_create", create);
  offer("v1_from_r", convert_to);
  offer("v1_to_r", to_r);
  offer("v1_extent", extent);
  offer("v1_view", view_of);
  offer("v1_copy", copy);
  offer("v1_offset", offset_of);
  offer("v1_read", read_into);
  offer("v1_write", write_from);
  offer("v1_fill", fill);
  offer("v1_readable", readable);
  offer("v1_writable", writable);
  offer("v1_stream", stream);
  offer("v1_synchronize", synchronize);
}

}  // namespace cuarray::r

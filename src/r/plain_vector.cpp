// Each large vector that R allocates itself costs a full collection, which takes longer than the
// download. So a large one is an ALTREP vector over memory of ours, and the pool decides when to
// collect. R reads and writes it in place, and copies and saves it as any other.
#include "r/plain_vector.h"

#include <R_ext/Altrep.h>

#include <cstdlib>
#include <utility>

#include "core/memory/host_memory.h"
#include "core/memory/pool.h"
#include "r/altrep.h"

namespace cuarray::r {
namespace {

constexpr std::size_t kSmallestOwnBytes = std::size_t{64} << 20;

R_altrep_class_t logical_class;
R_altrep_class_t integer_class;
R_altrep_class_t double_class;
R_altrep_class_t complex_class;

// The elements follow this, in a block that `data1` points to.
struct alignas(16) Header {
  std::size_t bytes;
  Length length;
};

// While a vector is being made, a block of its size that the collector frees is kept for it:
// touching fresh pages costs as much as the transfer.
struct Request {
  std::size_t bytes = 0;
  void* block = nullptr;
} request;

struct RequestScope {
  explicit RequestScope(std::size_t bytes) : outer(std::exchange(request, {bytes, nullptr})) {}
  RequestScope(const RequestScope&) = delete;
  RequestScope& operator=(const RequestScope&) = delete;
  ~RequestScope() { std::free(std::exchange(request, outer).block); }

  Request outer;
};

void free_block(SEXP pointer) {
  if (void* block = R_ExternalPtrAddr(pointer)) {
    const std::size_t bytes = static_cast<Header*>(block)->bytes;
    memory_use().host -= bytes;
    std::free(bytes == request.bytes ? std::exchange(request.block, block) : block);
    R_ClearExternalPtr(pointer);
  }
}

Header* header_of(SEXP x) { return static_cast<Header*>(R_ExternalPtrAddr(R_altrep_data1(x))); }

template <class T>
T element(SEXP x, R_xlen_t offset) {
  return reinterpret_cast<const T*>(header_of(x) + 1)[offset];
}

R_altrep_class_t class_for(DType type) {
  switch (type) {
    case DType::logical:
      return logical_class;
    case DType::integer:
      return integer_class;
    case DType::float64:
      return double_class;
    case DType::complex:
      return complex_class;
    case DType::float32:
    case DType::cfloat:
    case DType::index:
      break;
  }
  unexpected_type(type, "a host vector");
}

}  // namespace

void register_plain_vectors(DllInfo* dll) {
  logical_class = R_make_altlogical_class("host_logical", "cuarray", dll);
  integer_class = R_make_altinteger_class("host_integer", "cuarray", dll);
  double_class = R_make_altreal_class("host_double", "cuarray", dll);
  complex_class = R_make_altcomplex_class("host_complex", "cuarray", dll);
  for (const R_altrep_class_t each : {logical_class, integer_class, double_class, complex_class}) {
    R_set_altrep_Length_method(each, [](SEXP x) -> R_xlen_t { return header_of(x)->length; });
    R_set_altvec_Dataptr_method(
        each, [](SEXP x, Rboolean /*writable*/) -> void* { return header_of(x) + 1; });
    R_set_altvec_Dataptr_or_null_method(each,
                                        [](SEXP x) -> const void* { return header_of(x) + 1; });
  }
  R_set_altlogical_Elt_method(logical_class, element<int>);
  R_set_altinteger_Elt_method(integer_class, element<int>);
  R_set_altreal_Elt_method(double_class, element<double>);
  R_set_altcomplex_Elt_method(complex_class, element<Rcomplex>);
}

SEXP new_plain_vector(DType type, Length length) {
  const std::size_t bytes = length * element_bytes(type);
  if (bytes < kSmallestOwnBytes) {
    return with_r([&] { return Rf_allocVector(vector_type(type), length); });
  }
  const R_altrep_class_t altrep_class = class_for(type);
  const RequestScope scope(sizeof(Header) + bytes);
  relieve_host_pressure(bytes);
  if (request.block == nullptr && bytes < physical_memory()) {
    request.block = allocate_host(request.bytes);
  }
  if (request.block == nullptr) {
    throw_host_out_of_memory(bytes);
  }
  *static_cast<Header*>(request.block) = {request.bytes, length};
  return with_r([&] {
    // From here on a finalizer frees whatever it finds.
    const std::size_t taken = std::exchange(request.bytes, 0);
    SEXP pointer = PROTECT(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
    R_RegisterCFinalizerEx(pointer, free_block, FALSE);
    R_SetExternalPtrAddr(pointer, std::exchange(request.block, nullptr));
    memory_use().host += taken;
    SEXP vector = R_new_altrep(altrep_class, pointer, R_NilValue);
    UNPROTECT(1);
    return vector;
  });
}

}  // namespace cuarray::r

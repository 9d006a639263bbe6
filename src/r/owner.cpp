#include "r/owner.h"

#include <Rversion.h>

#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

#if R_VERSION < R_Version(4, 6, 0)
#include <R_ext/Rallocators.h>
#endif

namespace cuarray::r {
namespace {

// It stands before the memory that R is given.
struct alignas(std::max_align_t) Header {
  Array* array;
  Header* next_dead;
};

Header* dead = nullptr;

// Gives the place for an array that is to die with the pointer, or null if R has no such means.
Header* attach_header([[maybe_unused]] SEXP pointer) {
#if R_VERSION < R_Version(4, 6, 0)
  const auto allocate = [](R_allocator_t* own, std::size_t bytes) -> void* {
    own->data = std::malloc(sizeof(Header) + bytes);
    return own->data != nullptr ? new (own->data) Header{} + 1 : nullptr;
  };
  const auto release = [](R_allocator_t* /*own*/, void* memory) {
    Header* header = static_cast<Header*>(memory) - 1;
    header->next_dead = std::exchange(dead, header);
  };
  R_allocator_t allocator{allocate, release, nullptr, nullptr};
  R_SetExternalPtrProtected(pointer, Rf_allocVector3(RAWSXP, 1, &allocator));
  return static_cast<Header*>(allocator.data);
#else
  return nullptr;
#endif
}

void finalise(SEXP pointer) {
  delete static_cast<Array*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
  delete_dead_arrays();
}

}  // namespace

SEXP new_owner(const NodePtr& node, bool is_prompt) {
  SEXP pointer = PROTECT(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
  Header* header = is_prompt ? nullptr : attach_header(pointer);
  if (header == nullptr) {
    R_RegisterCFinalizerEx(pointer, finalise, FALSE);
  }
  auto* array = new (std::nothrow) Array(node);
  if (array == nullptr) {
    Rf_error("the host is out of memory");
  }
  if (header != nullptr) {
    header->array = array;
  }
  R_SetExternalPtrAddr(pointer, array);
  UNPROTECT(1);
  return pointer;
}

void delete_dead_arrays() noexcept {
  while (dead != nullptr) {
    Header* header = std::exchange(dead, dead->next_dead);
    delete header->array;
    std::free(header);
  }
}

}  // namespace cuarray::r

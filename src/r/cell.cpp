#include "r/cell.h"

#include <R_ext/Altrep.h>

#include "core/base/error.h"

namespace cuarray::r {
namespace {

R_altrep_class_t holder_class;

void require_cell(SEXP cell) {
  if (TYPEOF(cell) != EXTPTRSXP) {
    throw Error(Fault::argument, "the object has no valid 'ptr'");
  }
}

}  // namespace

SEXP new_cell(SEXP state) {
  return with_r([&] {
    SEXP cell = PROTECT(R_MakeExternalPtr(nullptr, R_NilValue, state));
    R_SetExternalPtrAddr(cell, cell);
    // Saving loses the address, but identical() can still tell two environments apart.
    Rf_setAttrib(cell, Rf_install("identity"), PROTECT(R_NewEnv(R_EmptyEnv, FALSE, 0)));
    UNPROTECT(2);
    return cell;
  });
}
CUARRAY_EXPORT_PLAIN(new_cell);

SEXP read_cell(SEXP cell) {
  require_cell(cell);
  return R_ExternalPtrProtected(cell);
}
CUARRAY_EXPORT_PLAIN(read_cell);

bool was_restored(SEXP cell) {
  require_cell(cell);
  return R_ExternalPtrAddr(cell) == nullptr;
}
CUARRAY_EXPORT_PLAIN(was_restored);

void write_cell(SEXP cell, SEXP state) {
  require_cell(cell);
  R_SetExternalPtrProtected(cell, state);
}
CUARRAY_EXPORT_PLAIN(write_cell);

// The cell's tag is an empty raw vector with the environment as its `data1`. R saves it as a plain
// one. A weak reference would do that too, but keeps device memory for one collection longer.
SEXP cell_cache(SEXP cell) {
  require_cell(cell);
  if (SEXP tag = R_ExternalPtrTag(cell); R_altrep_inherits(tag, holder_class) == TRUE) {
    return R_altrep_data1(tag);
  }
  return with_r([&] {
    SEXP cache = PROTECT(R_NewEnv(R_EmptyEnv, FALSE, 0));
    R_SetExternalPtrTag(cell, R_new_altrep(holder_class, cache, R_NilValue));
    UNPROTECT(1);
    return cache;
  });
}
CUARRAY_EXPORT_PLAIN(cell_cache);

void register_cell_caches(DllInfo* dll) {
  holder_class = R_make_altraw_class("sparse_cache", "cuarray", dll);
  R_set_altrep_Length_method(holder_class, [](SEXP /*x*/) -> R_xlen_t { return 0; });
  R_set_altvec_Dataptr_method(holder_class,
                              [](SEXP x, Rboolean /*writable*/) -> void* { return x; });
}

}  // namespace cuarray::r
